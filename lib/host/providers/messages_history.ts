/**
 * What the Messages API takes back of a conversation. It signs each thinking block for its prefix (the system prompt,
 * the tools and the messages before it), and refuses the block once that changes. So a response's state is a
 * fingerprint of the prefix that it answered, and its thinking is sent only after the same prefix.
 */
import { getOrInsert } from "../../core/data.ts";
import { type Message, readOwnState } from "../../core/models/messages.ts";
import type { ModelRequest, Reply } from "../../core/models/provider.ts";
import { fingerprintPrefix, isThinking } from "../../core/models/thinking.ts";
import { PLAIN_ID, replaceCallIds } from "./call_ids.ts";
import { ConversationScan } from "../../core/models/conversation_scan.ts";

const API = "messages";
const VALID_ID = /^[\w-]+$/;

export interface SendableHistory {
  messages: Message[];
  /** Gives the reply to these messages the state that lets its thinking go back. */
  sign(reply: Reply): Reply;
}

/** A list of tools never changes, and is sent on every turn. */
const fingerprints = new WeakMap<object, string>();
/** Each message as it is sent, if anything of it is, and the prefix that ends in it. */
const prepared = new ConversationScan<{ sent?: Message; prefix: string }>();

export function prepareHistory({ provider, model, system, tools, messages: stored }: ModelRequest): SendableHistory {
  const fit = (id: string, message: Message): boolean =>
    (message.state && !readOwnState(message, provider, API) ? PLAIN_ID : VALID_ID).test(id);
  const start = fingerprintPrefix([model, system, getOrInsert(fingerprints, tools, () => fingerprintPrefix(tools))]);
  const steps = prepared.run(stored, (given, previous, { prefix } = { prefix: start }) => {
    // A call's result is in the next message.
    const message = replaceCallIds(previous ? [previous, given] : [given], fit).at(-1)!;
    const sent = readOwnState(message, provider, API)?.prefix === prefix ? message : dropThinking(message);
    if (!sent.content.length) return { prefix };
    return { sent, prefix: fingerprintPrefix([prefix, sent.role, fingerprintPrefix(sent.content)]) };
  }, `${provider} ${start}`);
  const state = { provider, api: API, data: { prefix: steps.at(-1)?.prefix ?? start } };
  return {
    messages: steps.map(({ sent }) => sent).filter((sent) => sent !== undefined),
    sign: (reply) => reply.content.some(isThinking) ? { ...reply, state } : reply,
  };
}

function dropThinking(message: Message): Message {
  const content = message.content.filter((block) => !isThinking(block));
  return content.length < message.content.length ? { ...message, content } : message;
}
