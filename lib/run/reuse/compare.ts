/** What counts when two model requests are compared. */
import { type Fields, getOrInsert } from "../../core/data.ts";
import { isText, type Message } from "../../core/models/messages.ts";
import type { ModelRequest } from "../../core/models/provider.ts";
import { isThinking } from "../../core/models/thinking.ts";
import type { Secrets } from "../../core/secrets/redactor.ts";
import { makeMover, type Move } from "../../core/text/move_paths.ts";
import type { Places } from "./places.ts";
import { digestText } from "../../core/text/digest.ts";

/** The digests of a request's parts. */
export interface Digests {
  /** In the order of `HEAD_NAMES`. */
  head: string[];
  messages: string[];
  whole: string;
}

export const HEAD_NAMES = ["model or its settings", "system prompt", "list of tools"];

/** Puts placeholders for the paths of each of `places`, and hides today's secrets, which a journal may not have known. */
export function makeMask(secrets: Secrets, ...places: Places[]): Move {
  const move = makeMover(places.flatMap((one) => [...one].map(([name, path]) => [path, name] as const)));
  return (value) => secrets.redactAll(move(value));
}

/** All that counts of a request, for showing a difference. */
export function reduceRequest(request: ModelRequest, mask: Move): Fields {
  const { system, tools, messages } = request;
  return mask({ ...pickSettings(request), system, tools, messages: messages.map(reduceMessage) });
}

/** Digests the requests of one run. */
export class Digester {
  /** By agent, since its mask is its own. Messages and lists of tools never change, and are sent on every turn. */
  private readonly known = new Map<string, WeakMap<object, string>>();

  /** `earlier` has the digests of messages that come before those in `request`. */
  digest(request: ModelRequest, mask: Move, earlier: readonly string[] = []): Digests {
    const known = getOrInsert(this.known, request.agent.id, () => new WeakMap<object, string>());
    const tools = getOrInsert(known, request.tools, () => hash(mask(request.tools)));
    const head = [hash(pickSettings(request)), hash(mask(request.system)), tools];
    const added = request.messages.map((one) => getOrInsert(known, one, () => hash(mask(reduceMessage(one)))));
    const messages = [...earlier, ...added];
    return { head, messages, whole: hash([head, messages]) };
  }
}

/** How many messages two requests begin with alike. */
export function countSharedMessages(a: Digests, b: Digests): number {
  const at = a.messages.findIndex((digest, i) => digest !== b.messages[i]);
  return at < 0 ? a.messages.length : at;
}

function pickSettings({ provider, model, effort, thinking, thinkingChoice, toolChoice }: ModelRequest): Fields {
  return { provider, model, effort, thinking, thinkingChoice, toolChoice };
}

/**
 * A message's `state` is left out with its thinking, which it carries or signs. Texts in a row count as one, since a
 * cache mark cuts a prompt at a place that depends on the prompts of other agents.
 */
function reduceMessage({ role, content }: Message): Fields {
  const blocks: Fields[] = [];
  for (const block of content.filter((block) => !isThinking(block))) {
    const last = blocks.at(-1);
    if (isText(block) && last?.type === "text") last.text += block.text;
    else blocks.push({ ...block, cache_control: undefined });
  }
  return { role, content: blocks };
}

function hash(value: unknown): string {
  return digestText(JSON.stringify(value) ?? "");
}
