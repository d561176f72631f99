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
/** The prefix that ends in a message, and the one that it was worked out from. */
const prefixes = new WeakMap<Message, { before: string; after: string }>();
const thoughtless = new WeakMap<Message, Message>();

export function prepareHistory({ provider, model, system, tools, messages: stored }: ModelRequest): SendableHistory {
  const fit = (id: string, message: Message): boolean =>
    (message.state && !readOwnState(message, provider, API) ? PLAIN_ID : VALID_ID).test(id);
  let prefix = fingerprintPrefix([model, system, getOrInsert(fingerprints, tools, () => fingerprintPrefix(tools))]);
  const messages: Message[] = [];
  for (const message of replaceCallIds(stored, fit)) {
    const sent = readOwnState(message, provider, API)?.prefix === prefix ? message : dropThinking(message);
    if (!sent.content.length) continue;
    prefix = extendPrefix(prefix, sent);
    messages.push(sent);
  }
  const state = { provider, api: API, data: { prefix } };
  return { messages, sign: (reply) => reply.content.some(isThinking) ? { ...reply, state } : reply };
}

function dropThinking(message: Message): Message {
  return getOrInsert(thoughtless, message, () => {
    const content = message.content.filter((block) => !isThinking(block));
    return content.length < message.content.length ? { ...message, content } : message;
  });
}

function extendPrefix(before: string, message: Message): string {
  const known = prefixes.get(message);
  if (known?.before === before) return known.after;
  const after = fingerprintPrefix([before, message.role, fingerprintPrefix(message.content)]);
  prefixes.set(message, { before, after });
  return after;
}
