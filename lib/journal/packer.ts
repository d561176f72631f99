import type { Fields } from "../core/data.ts";
import type { Request } from "../core/effects.ts";

/** Stores each model request as what it adds to the same agent's last, so that a journal grows linearly. */
export class Packer {
  private readonly last = new Map<string, { key: string; request: Request<"model">; length: number }>();

  pack(key: string, request: Request): Fields {
    if (request.kind !== "model") return { ...request };
    const { system, tools, messages, ...rest } = request;
    const previous = this.last.get(request.agent.id);
    this.last.set(request.agent.id, { key, request, length: messages.length });
    if (!previous) return { ...rest, tools, system, messages: [...messages] };

    const before = previous.request;
    let kept = before.messages === messages ? previous.length : 0;
    while (kept < previous.length && before.messages[kept] === messages[kept]) kept++;
    return {
      ...rest,
      after: previous.key,
      kept,
      ...tools !== before.tools && { tools },
      ...system !== before.system && { system },
      messages: messages.slice(kept),
    };
  }
}
