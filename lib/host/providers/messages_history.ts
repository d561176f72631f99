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

const API = "messages";
const VALID_ID = /^[\w-]+$/;

export interface SendableHistory {
  messages: Message[];
  /** Gives the reply to these messages the state that lets its thinking go back. */
  sign(reply: Reply): Reply;
}

// Messages and lists of tools never change and are sent on every turn, so each is worked on once.
const fingerprints = new WeakMap<object, string>();
const thoughtless = new WeakMap<Message, Message>();

export function prepareHistory({ provider, model, system, tools, messages: stored }: ModelRequest): SendableHistory {
  const fit = (id: string, message: Message): boolean =>
    (message.state && !readOwnState(message, provider, API) ? PLAIN_ID : VALID_ID).test(id);
  let prefix = fingerprintPrefix([model, system, fingerprintOnce(tools)]);
  const messages = replaceCallIds(stored, fit).flatMap((message) => {
    const sent = readOwnState(message, provider, API)?.prefix === prefix ? message : dropThinking(message);
    if (!sent.content.length) return [];
    prefix = fingerprintPrefix([prefix, sent.role, fingerprintOnce(sent.content)]);
    return sent;
  });
  const state = { provider, api: API, data: { prefix } };
  return { messages, sign: (reply) => reply.content.some(isThinking) ? { ...reply, state } : reply };
}

function dropThinking(message: Message): Message {
  return getOrInsert(thoughtless, message, () => {
    const content = message.content.filter((block) => !isThinking(block));
    return content.length < message.content.length ? { ...message, content } : message;
  });
}

function fingerprintOnce(value: object): string {
  return getOrInsert(fingerprints, value, () => fingerprintPrefix(value));
}
