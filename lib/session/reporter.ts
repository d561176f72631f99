import type { Fields } from "../core/data.ts";
import type { Reply } from "../core/effects.ts";
import type { Listener, Notice, Progress, SystemEvent } from "../core/events.ts";
import type { Block } from "../core/messages.ts";
import { NANOS_PER_USD } from "../core/models/usage.ts";
import type { Start } from "../core/start.ts";
import type { Agent } from "./agent.ts";

/** Turns what happens in a session into `stream-json` events and notices. */
export class Reporter {
  private count = 0;
  private readonly warned = new Set<string>();

  constructor(private readonly start: Start, private readonly listener: Listener) {}

  /** Ids are counted, not random, so that a replay gives the same ones. */
  stamp(): { session_id: string; uuid: string } {
    const { sessionId, run } = this.start;
    const hex = (value: number, width: number): string => value.toString(16).padStart(width, "0");
    return { session_id: sessionId, uuid: sessionId.slice(0, 24) + hex(run, 4) + hex(++this.count, 8) };
  }

  system(subtype: SystemEvent["subtype"], fields: Fields): void {
    const stamp = this.stamp();
    this.listener.event?.({ type: "system", subtype, ...fields, ...stamp });
  }

  /** One event for each block. */
  assistant(agent: Agent, { id, model, content, usage }: Reply): void {
    for (const block of content) {
      this.message(agent, {
        id,
        type: "message",
        role: "assistant",
        model,
        content: [block],
        stop_reason: null,
        usage,
      });
    }
  }

  user(agent: Agent, content: Block[]): void {
    this.message(agent, { role: "user", content });
  }

  private message(agent: Agent, message: { role: "user" | "assistant"; content: Block[] } & Fields): void {
    const stamp = this.stamp();
    this.listener.event?.({
      type: message.role,
      message,
      parent_tool_use_id: agent.activation?.callId ?? null,
      agent_id: agent.id,
      ...agent.parent && { subagent_type: agent.profile.type },
      ...stamp,
    });
  }

  progress(kind: "started" | "turn" | "settled", agent: Agent): void {
    this.notice({ kind, agent: progressOf(agent) });
  }

  /** Says each thing once. */
  warn(text: string): void {
    if (!this.warned.has(text)) this.notice({ kind: "warning", text });
    this.warned.add(text);
  }

  notice(notice: Notice): void {
    this.listener.notice?.(notice);
  }
}

export function progressOf({ id, profile, activation, status, account }: Agent): Progress {
  return {
    id,
    type: profile.type,
    model: profile.route.model,
    status: activation ? "running" : status,
    turns: account?.turns ?? 0,
    costUsd: (account?.cost ?? 0) / NANOS_PER_USD,
  };
}
