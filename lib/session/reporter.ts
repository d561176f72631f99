import { dropFileContent } from "../core/hooks/tool_response.ts";
import type { Reply } from "../core/models/provider.ts";
import { describeAgentProgress } from "../core/runs/agent_state.ts";
import type { Fields } from "../core/data.ts";
import type { EffectPort } from "../core/runs/effects.ts";
import type { Denial, Notice, Result, SystemEvent } from "../core/runs/events.ts";
import { type Block, isToolUse, type ToolResult } from "../core/models/messages.ts";
import { printsEvents } from "../core/runs/options.ts";
import { makeConversationId, makeEventStamp } from "../core/runs/stamp.ts";
import type { Start } from "../core/runs/start.ts";
import { say } from "../core/text/wording.ts";
import type { Agent } from "./agent.ts";
import type { Ledger } from "./ledger.ts";

/** Turns what happens in a session into `stream-json` events and notices. */
export class Reporter {
  private serial = 0;
  private conversationId?: string;
  private readonly warned = new Set<string>();
  private readonly toolUses = new Map<Agent, number>();

  constructor(
    private readonly start: Pick<Start, "sessionId" | "run" | "options">,
    private readonly recorder: Pick<EffectPort, "note">,
    private readonly ledger: Ledger,
  ) {}

  /** The ids of the next event. */
  nextStamp(): ReturnType<typeof makeEventStamp> {
    return { ...makeEventStamp(this.start, ++this.serial), session_id: this.sessionId };
  }

  /** The id that events and hooks get, which `/clear` changes. */
  get sessionId(): string {
    return this.conversationId ?? this.start.sessionId;
  }

  /** `promptId` is the sender's id for its `/clear`. */
  reset(promptId?: string): void {
    const stamp = this.nextStamp();
    this.conversationId = makeConversationId(stamp.uuid);
    const about = { new_conversation_id: this.conversationId, ...promptId && { user_message_uuid: promptId } };
    this.recorder.note({ type: "event", event: { type: "conversation_reset", trigger: "clear", ...about, ...stamp } });
  }

  system(subtype: SystemEvent["subtype"], fields: Fields): void {
    this.recorder.note({ type: "event", event: { type: "system", subtype, ...fields, ...this.nextStamp() } });
  }

  /** One event for each block. */
  assistant(agent: Agent, { id, model, content, usage }: Reply): void {
    const envelope = { id, type: "message", role: "assistant", model } as const;
    for (const block of content) this.message(agent, { ...envelope, content: [block], stop_reason: null, usage });
    this.toolUses.set(agent, this.countToolUses(agent) + content.filter(isToolUse).length);
  }

  /** How many tool calls an agent has made in this run. */
  countToolUses(agent: Agent): number {
    return this.toolUses.get(agent) ?? 0;
  }

  user(agent: Agent, content: Block[]): void {
    this.message(agent, { role: "user", content });
  }

  /** The data repeats the result in another form, so a run that prints no events never builds it. */
  toolResult(agent: Agent, result: ToolResult, buildData: () => unknown): void {
    this.message(
      agent,
      { role: "user", content: [result] },
      printsEvents(this.start.options) ? { tool_use_result: dropFileContent(buildData()) } : {},
    );
  }

  /** The result of one prompt of a streamed run. Its ids go last, where a journal's reader puts them back. */
  result({ session_id, uuid, ...result }: Result): void {
    this.recorder.note({ type: "event", event: { ...result, session_id, uuid } });
  }

  /** Lists a denial in the result, and reports it now. */
  denial(denial: Denial): void {
    const { tool_name, tool_use_id, agent_id, reason, rule } = denial;
    this.ledger.denials.push(denial);
    this.system("permission_denied", { tool_name, tool_use_id, agent_id, message: reason, ...rule && { rule } });
    this.warn(`agent ${agent_id} was denied ${tool_name}: ${reason}`);
  }

  /** Lists a host that the sandbox refused in the result, and reports it now. */
  refusedHost(host: string): void {
    this.ledger.refusedHosts.add(host);
    this.warn(say("hostRefused", { host }));
  }

  progress(kind: "started" | "turn" | "settled", agent: Agent): void {
    this.notice({ kind, agent: describeAgentProgress(agent.id, agent.state, this.ledger.getAccount(agent).cost) });
  }

  /** Says each thing once. */
  warn(text: string): void {
    if (!this.warned.has(text)) this.notice({ kind: "warning", text });
    this.warned.add(text);
  }

  notice(notice: Notice): void {
    this.recorder.note({ type: "notice", notice });
  }

  private message(
    agent: Agent,
    message: { role: "user" | "assistant"; content: Block[] } & Fields,
    extra: Fields = {},
  ): void {
    const event = {
      type: message.role,
      message,
      ...extra,
      parent_tool_use_id: agent.state.activation?.callId ?? null,
      agent_id: agent.id,
      ...agent.parent && { subagent_type: agent.profile.type },
      ...this.nextStamp(),
    };
    this.recorder.note({ type: "event", event });
  }
}
