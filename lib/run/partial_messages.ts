/** `--include-partial-messages`. Its events go from the provider to the listener, past the session and its journal. */
import { PartialReply } from "../core/models/partial_reply.ts";
import type { ModelRequest } from "../core/models/provider.ts";
import type { Listener } from "../core/runs/events.ts";
import type { Line } from "../core/runs/history.ts";
import type { Secrets } from "../core/secrets/redactor.ts";

export class PartialMessages {
  /** The tool call that began each agent's latest activation. */
  private readonly callIds = new Map<string, string | null>();

  constructor(
    private sessionId: string,
    private readonly secrets: Secrets,
    private readonly listener: Listener,
  ) {}

  add(line: Line): void {
    if (line.type === "event") this.sessionId = line.event.session_id;
    if (line.type === "agent" && line.state.activation) this.callIds.set(line.agent, line.state.activation.callId);
  }

  /** Only an agent's turn is shown. A summary or a `prompt` hook's answer is no message of the conversation. */
  readonly watch = ({ agent, toolChoice }: ModelRequest): PartialReply | undefined => {
    const callId = this.callIds.get(agent.id);
    if (callId === undefined || toolChoice === "none") return undefined;
    const origin = { parent_tool_use_id: callId, agent_id: agent.id, session_id: this.sessionId };
    return new PartialReply(
      this.secrets,
      (event) => this.listener.event?.({ type: "stream_event", event, ...origin, uuid: crypto.randomUUID() }),
    );
  };
}
