import { listCuts } from "../core/models/compaction.ts";
import { isToolUse } from "../core/models/messages.ts";
import type { Reply } from "../core/models/provider.ts";
import { addUsage, promptTokens } from "../core/models/usage.ts";
import { executionFailure } from "../core/runs/failure.ts";
import type { Failure } from "../core/runs/history.ts";
import type { WireTool } from "../core/tools/specs.ts";
import { builtInTool } from "../core/tools/table.ts";
import { countPromptBytes, refusesImages } from "../core/models/images.ts";
import { say } from "../core/text/wording.ts";
import type { Agent, RunningAgent } from "./agent.ts";
import type { Compaction, TurnFrame } from "./compactor.ts";
import { providerFailure } from "./model_client.ts";
import type { Run } from "./run.ts";

/** deputy's own tools are plain English, at no fewer than two bytes a token. */
const BUILT_IN_TOKENS_PER_BYTE = 0.5;
/** The stop reasons that the agent loop acts on, apart from `tool_use`. */
const KNOWN_STOPS = [
  "end_turn",
  "stop_sequence",
  "max_tokens",
  "model_context_window_exceeded",
  "pause_turn",
  "refusal",
];

/** Gets an agent's next response, and keeps its prompt within the model's context window. */
export class Turns {
  private readonly fixedBytes = new WeakMap<readonly WireTool[], number>();

  constructor(private readonly run: Pick<Run, "fallbacks" | "toolbox" | "model" | "reporter" | "compactor">) {}

  /**
   * Undefined when the agent was interrupted. `readInbox` brings the conversation up to date before a request that a
   * kill cut off is made again.
   */
  async take(agent: RunningAgent, readInbox: () => void): Promise<{ reply: Reply } | Failure | undefined> {
    const { turns } = agent.state;
    while (true) {
      const taken = await this.takeOnRoute(agent, readInbox);
      if (!taken || "reply" in taken || taken.terminalReason !== "api_error") return taken;
      if (!this.run.fallbacks.switchAfter(agent, { status: taken.apiStatus, message: taken.message })) return taken;
      // The fallback answers the same turn.
      agent.update({ turns });
    }
  }

  private async takeOnRoute(
    agent: RunningAgent,
    readInbox: () => void,
  ): Promise<{ reply: Reply } | Failure | undefined> {
    const { toolbox, model, reporter, compactor } = this.run;
    const { conversation, profile: { route }, activation: { signal } } = agent;
    const refusal = model.checkRoute(route);
    if (refusal) return refusal;
    await toolbox.followChanges(agent);
    const tools = toolbox.getWireTools(agent);
    const fixedBytes = this.countFixedBytes(agent, tools);
    const fixed = { route, system: agent.state.system!, tools, turn: agent.state.turns + 1 };
    const frame = { ...fixed, fixedBytes };
    conversation.repairStored();
    conversation.limitImages();

    const cuts = conversation.makeRoom(model.getFacts(route).contextWindow, route.maxTokens, fixedBytes);
    let room: Compaction = "skipped";
    if (cuts.length) room = await compactor.compact(agent, frame, cuts);
    else if (conversation.stop === "model_context_window_exceeded") room = await this.shrink(agent, frame);

    let hasAskedAgain = false;
    while (room === "done" || room === "skipped") {
      const size = {
        maxPromptTokens: conversation.maxPromptTokens(fixedBytes),
        likelyPromptTokens: conversation.estimatedTokens(fixedBytes),
      };
      const answer = await model.send(agent, { ...fixed, ...size, messages: conversation.messages, signal });
      if ("cancelled" in answer) return undefined;
      if ("lost" in answer) {
        readInbox();
      } else if ("failure" in answer) {
        if (refusesImages(answer.failure) && conversation.dropImages()) {
          reporter.warn(say("imagesDropped", { id: agent.id, cause: answer.failure.message }));
          continue;
        }
        room = answer.failure.tooLong ? await this.shrink(agent, frame) : "skipped";
        if (room === "skipped") return providerFailure(answer.failure);
      } else if (isFinished(answer.reply)) {
        const tokens = promptTokens(addUsage(answer.reply.usage));
        if (tokens) conversation.setMeasure(tokens, fixedBytes);
        return answer;
      } else {
        const { stop_reason, stop_details } = answer.reply;
        const cause = stop_details?.explanation ?? say("unfinished", { stop: String(stop_reason) });
        if (hasAskedAgain) return executionFailure("unfinished_response", cause);
        hasAskedAgain = true;
        reporter.warn(say("askingAgain", { id: agent.id, cause }));
      }
    }
    return room === "cancelled" ? undefined : room;
  }

  /** Makes a prompt that did not fit smaller, by the means that loses least. */
  private async shrink(agent: RunningAgent, frame: TurnFrame): Promise<Compaction> {
    const { conversation } = agent;
    if (conversation.elideHalf()) return "done";
    const older = conversation.olderCuts();
    return await this.run.compactor.compact(agent, frame, older.length ? older : listCuts(conversation.messages));
  }

  /** An upper bound on the tokens of an agent's system prompt and tools. */
  private countFixedBytes(agent: Agent, tools: readonly WireTool[]): number {
    const known = this.fixedBytes.get(tools);
    if (known !== undefined) return known;
    // The description of ToolSearch lists the names of other people's tools.
    const weight = ({ name }: WireTool): number =>
      builtInTool(name) && name !== "ToolSearch" ? BUILT_IN_TOKENS_PER_BYTE : 1;
    const bytes = Math.ceil(
      tools.reduce((sum, tool) => sum + countPromptBytes(tool) * weight(tool), countPromptBytes(agent.state.system)),
    );
    this.fixedBytes.set(tools, bytes);
    return bytes;
  }
}

function isFinished({ stop_reason, content }: Reply): boolean {
  return stop_reason === "tool_use" ? content.some(isToolUse) : KNOWN_STOPS.includes(stop_reason ?? "");
}
