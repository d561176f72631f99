import type { Fields } from "../core/data.ts";
import type { Request } from "../core/runs/effects.ts";

/**
 * Stores each model request as what differs from the same agent's last, so that a journal grows linearly. `kept` counts
 * the messages that the two share, and `messages` has the rest.
 */
export class RequestPacker {
  private readonly last = new Map<string, { request: Request<"model" | "reuse">; length: number }>();

  pack(request: Request): Fields {
    if (request.kind !== "model" && request.kind !== "reuse") return { ...request };
    const { kind, agent, messages, ...settings } = request;
    const previous = this.last.get(agent.id);
    this.last.set(agent.id, { request, length: messages.length });
    if (!previous) return { kind, agent, ...settings, messages: [...messages] };

    const before: Fields & typeof request = { ...previous.request };
    let kept = before.messages === messages ? previous.length : 0;
    while (kept < previous.length && before.messages[kept] === messages[kept]) kept++;
    // Traces and logs skip the requests of `--reuse`, so no setting may be stored only there.
    const packed: Fields = kind === "reuse" || before.kind === "reuse" ? { kind, agent, ...settings } : { kind };
    const after: Fields = settings;
    for (const key of Object.keys({ ...before, ...settings })) {
      const value = after[key];
      if (!["kind", "agent", "messages"].includes(key) && value !== before[key]) packed[key] = value ?? null;
    }
    return { ...packed, kept, messages: messages.slice(kept) };
  }
}
