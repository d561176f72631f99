import { addUsage, promptTokens } from "../core/models/usage.ts";
import type { Reply } from "../core/runs/effects.ts";
import type { Failure } from "../core/runs/history.ts";
import type { WireTool } from "../core/tools/specs.ts";
import { builtInTool } from "../core/tools/table.ts";
import type { Agent } from "./agent.ts";
import { bytesOf } from "./conversation.ts";
import { providerFailure } from "./model_client.ts";
import type { Run } from "./run.ts";

/** deputy's own tools are plain English, at no fewer than two bytes a token. */
const BUILT_IN_TOKENS_PER_BYTE = 0.5;

/** Gets an agent's next response, and keeps its prompt within the model's context window. */
export class Turns {
  private readonly fixedBytes = new WeakMap<readonly WireTool[], number>();

  constructor(private readonly run: Pick<Run, "toolbox" | "model">) {}

  /**
   * Undefined when the agent was interrupted. `readInbox` brings the conversation up to date before a request that a
   * kill cut off is made again.
   */
  async take(agent: Agent, readInbox: () => void): Promise<{ reply: Reply } | Failure | undefined> {
    const { toolbox, model } = this.run;
    const { conversation, profile: { route } } = agent;
    const refusal = model.refusalOf(route);
    if (refusal) return refusal;
    const tools = toolbox.wireToolsOf(agent);
    const fixedBytes = this.fixedBytesOf(agent, tools);
    conversation.makeRoom(model.factsOf(route).contextWindow, route.maxTokens, fixedBytes);

    const fixed = { route, system: agent.state.system!, tools, turn: agent.state.turns + 1 };
    while (true) {
      const maxPromptTokens = conversation.maxPromptTokens(fixedBytes);
      const answer = await model.send(agent, { ...fixed, messages: conversation.messages, maxPromptTokens });
      if ("cancelled" in answer) return undefined;
      if ("reply" in answer) {
        const tokens = promptTokens(addUsage(answer.reply.usage));
        if (tokens) conversation.setMeasure(tokens, fixedBytes);
        return answer;
      }
      if ("lost" in answer) readInbox();
      else if (!answer.failure.tooLong || !conversation.elideHalf()) return providerFailure(answer.failure);
    }
  }

  /** No fewer than the tokens of an agent's system prompt and tools. */
  private fixedBytesOf(agent: Agent, tools: readonly WireTool[]): number {
    if (!this.fixedBytes.has(tools)) {
      // The description of ToolSearch lists the names of other people's tools.
      const weight = ({ name }: WireTool): number =>
        builtInTool(name) && name !== "ToolSearch" ? BUILT_IN_TOKENS_PER_BYTE : 1;
      const bytes = tools.reduce((sum, tool) => sum + bytesOf(tool) * weight(tool), bytesOf(agent.state.system));
      this.fixedBytes.set(tools, Math.ceil(bytes));
    }
    return this.fixedBytes.get(tools)!;
  }
}
