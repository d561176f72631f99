import type { Fields } from "../core/data.ts";
import type { Request } from "../core/runs/effects.ts";
import type { Message } from "../core/models/messages.ts";

/** A request, and how many messages it had when it was made. */
interface Sent {
  request: Request<"model" | "reuse">;
  length: number;
}

/**
 * Stores each model request as what differs from the same agent's last, so that a journal grows linearly. `kept` counts
 * the messages that the two share, and `messages` has the rest.
 */
export class RequestPacker {
  private readonly last = new Map<string, Sent>();

  pack(request: Request): Fields {
    if (request.kind !== "model" && request.kind !== "reuse") return { ...request };
    const { kind, agent, messages, ...settings } = request;
    const previous = this.last.get(agent.id);
    this.last.set(agent.id, { request, length: messages.length });
    if (!previous) return { kind, agent, ...settings, messages: [...messages] };

    const before: Fields & typeof request = { ...previous.request };
    const kept = countKept(previous, messages);
    // Traces and logs skip the requests of `--reuse`, so no setting may be stored only there.
    const packed: Fields = kind === "reuse" || before.kind === "reuse" ? { kind, agent, ...settings } : { kind };
    const after: Fields = settings;
    for (const key of Object.keys({ ...before, ...settings })) {
      const value = after[key];
      if (!["kind", "agent", "messages"].includes(key) && value !== before[key]) packed[key] = value ?? null;
    }
    return { ...packed, kept, messages: messages.slice(kept) };
  }

  /** Lets go of the messages of an agent's last request. Returns how many of them `conversation` starts with. */
  dropMessages(agent: string, conversation: readonly Message[]): number {
    const previous = this.last.get(agent);
    this.restoreMessages(agent, []);
    return previous ? countKept(previous, conversation) : 0;
  }

  /** Takes `messages` for those of an agent's last request. */
  restoreMessages(agent: string, messages: Message[]): void {
    const previous = this.last.get(agent);
    if (previous) this.last.set(agent, { request: { ...previous.request, messages }, length: messages.length });
  }
}

function countKept({ request, length }: Sent, messages: readonly Message[]): number {
  let kept = request.messages === messages ? length : 0;
  while (kept < length && request.messages[kept] === messages[kept]) kept++;
  return kept;
}
