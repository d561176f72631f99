import { asFields, type Fields } from "../core/data.ts";
import type { ModelRequest } from "../core/models/provider.ts";
import type { Line } from "../core/runs/history.ts";
import { parseAgentId } from "./format.ts";

/** A model request whose `messages` follow the first `kept` messages of the same agent's last. */
export interface StoredRequest extends ModelRequest {
  kept: number;
}

/** Gives back the model requests that `RequestPacker` stored, from a journal of any engine. It holds no messages. */
export class RequestUnpacker {
  private readonly last = new Map<string, Fields>();
  private readonly requestCounts = new Map<string, number>();
  /** The agents that have counted a request of their own since the last delivery. */
  private readonly asking = new Set<string>();
  /** For each agent, whether its last request on the side was for a `hook` or a `search`. */
  private readonly lastAside = new Map<string, string>();

  /** Takes each line in order. Returns the request, if the line holds one. */
  unpack(line: Line): StoredRequest | undefined {
    if (line.type === "got") this.asking.clear();
    if (line.type === "agent" && line.state.requests !== undefined) {
      if (line.state.requests > (this.requestCounts.get(line.agent) ?? 0)) this.asking.add(line.agent);
      this.requestCounts.set(line.agent, line.state.requests);
    }
    if (line.type !== "ask" || (line.request.kind !== "model" && line.request.kind !== "reuse")) return undefined;
    const { kept = 0, messages, ...changed } = line.request;
    const caller = parseAgentId(line.key);
    const id = String(asFields(changed.agent).id ?? this.inferSender(caller, messages));
    if (id === caller) this.asking.delete(caller);
    else this.lastAside.set(caller, id);

    const entries = Object.entries({ ...this.last.get(id), ...changed });
    const settings = Object.fromEntries(entries.filter(([, value]) => value !== null));
    this.last.set(id, settings);
    return { ...settings, kept, messages } as StoredRequest;
  }

  /** A later request does not name its sender, and those of `prompt` hooks and searches have their caller's key. */
  private inferSender(caller: string, messages: unknown): string {
    if (this.asking.has(caller) || !this.lastAside.size) return caller;
    const text = JSON.stringify(messages);
    if (text === "[]") return this.lastAside.get(caller) ?? caller;
    return text.includes("hook_event_name") ? "hook" : "search";
  }
}
