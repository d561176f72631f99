import { describeFault } from "../core/runs/failure.ts";
import {
  type Command,
  type CommandCall,
  type CommandGrant,
  type Skill,
  TYPED_COMMAND_STEP,
} from "../core/commands/command.ts";
import { buildCommandGrant, findSkillApproval, withGrant } from "../core/commands/grant.ts";
import { skillNamed, someNames } from "../core/commands/names.ts";
import { expandCommandBody, type Template, type Variables } from "../core/commands/template.ts";
import type { Fields } from "../core/data.ts";
import { modelRefusal } from "../core/models/lists.ts";
import type { ToolUse } from "../core/models/messages.ts";
import type { Route } from "../core/models/route.ts";
import { ruleAgainstModel } from "../core/agents/agent_rules.ts";
import { ruleText } from "../core/permissions/rule.ts";
import type { ToolOutcome } from "../core/runs/effects.ts";
import { say } from "../core/text/wording.ts";
import { toolError } from "../core/agents/call.ts";
import { WEB_TOOLS } from "../core/tools/table.ts";
import { absolute } from "../core/tools/target.ts";
import type { RunningAgent } from "./agent.ts";
import type { Run } from "./run.ts";
import type { PendingCall } from "./tools/pipeline.ts";

export type CommandParts = Pick<Run, "start" | "tree" | "effects" | "reporter" | "toolbox" | "pipeline">;

/** A search or a comparison. At the end of a line, its exit code 1 is an answer and no failure. */
const ANSWERS_WITH_1 = /^([ef]?grep|rg|diff|test|\[|git (diff|grep))\s[^&]*$/;

/** What the main agent is told for a prompt that names a command. The commands of earlier prompts stop applying. */
export async function expandPrompt(
  run: CommandParts,
  main: RunningAgent,
  { name, args, piped }: CommandCall,
): Promise<ToolOutcome> {
  const { config } = run.start;
  const skill = config.skills.find(({ names }) => names[0] === name);
  if (!skill) return noSuchSkill(config.skills, name);
  if (main.activation.state.commands) main.activation.setCommands(undefined);
  const caller = {
    id: `command_${run.start.run}_${main.state.turns}`,
    step: TYPED_COMMAND_STEP,
    isApproved: true,
    piped,
  };
  const outcome = await new Expansion(run, main, { ...skill, name }, caller).expand(args);
  return outcome.isError ? toolError(say("commandFailed", { name, reason: outcome.text })) : outcome;
}

/** The handler of `Skill`. */
export async function runSkill(
  run: CommandParts,
  agent: RunningAgent,
  input: Fields,
  call: PendingCall,
): Promise<ToolOutcome> {
  const { skills, policy } = run.start.config;
  const skill = skillNamed(skills, String(input.skill));
  if (!skill) return noSuchSkill(skills, String(input.skill));
  const name = skill.names[0]!;
  const caller = { id: call.use.id, step: call.step, isApproved: !!findSkillApproval(policy.allow, name) };
  return await new Expansion(run, agent, { ...skill, name }, caller).expand(String(input.args ?? "").trim());
}

function noSuchSkill(skills: readonly Skill[], name: string): ToolOutcome {
  return toolError(say("noSuchSkill", { name, skills: someNames(skills.filter(({ invocable }) => invocable)) }));
}

/** The prompt or the `Skill` call that runs a command. */
interface Caller extends Pick<CommandCall, "piped"> {
  /** The id of the call, and its name in journal keys. */
  id: string;
  step: string;
  /** The command's `allowed-tools` count. */
  isApproved: boolean;
}

/** One use of a command. Its shell lines, files and subagent run as the agent's tool calls, under the same rules and hooks. */
class Expansion {
  private calls = 0;

  constructor(
    private readonly run: CommandParts,
    private readonly agent: RunningAgent,
    private readonly skill: Skill & { name: string },
    private readonly caller: Caller,
  ) {}

  async expand(args: string): Promise<ToolOutcome> {
    const { agent, caller } = this;
    const activation = agent.activation;
    const command = await this.load();
    if ("text" in command) return command;
    const variables = this.listVariables(command);
    const template = expandCommandBody(command, args, variables);
    if ("error" in template) return toolError(template.error);

    const grant = buildCommandGrant(command, caller.isApproved, variables);
    const before = activation.state.commands;
    const scope = withGrant(before, grant, agent.profile.route, this.run.start.config.models);
    const refusal = grant.model && !command.agent && scope.route && this.findModelRefusal(scope.route);
    if (refusal) return toolError(refusal);
    activation.setCommands(scope);
    if (grant.allow.some(({ tool }) => WEB_TOOLS.includes(tool))) this.run.toolbox.followRules();
    const filled = await this.fill(template);
    if (filled.isError || command.agent) activation.setCommands(before);
    return filled.isError || !command.agent ? filled : await this.delegate(command.agent, filled.text, grant);
  }

  /** Why the agent may not move to a command's model, if so. A forked command's is judged when its child starts. */
  private findModelRefusal(route: Route): string | undefined {
    const { agent, run: { start: { config } } } = this;
    if (route.model === agent.profile.route.model) return undefined;
    const rule = agent.parent && ruleAgainstModel(route.model, config);
    const cause = rule ? `${rule.origin}: ${ruleText(rule)}` : modelRefusal(route, config.models);
    return cause && say("commandModelBarred", { name: this.skill.name, model: route.model, cause });
  }

  private async load(): Promise<Command | ToolOutcome> {
    const { name, digest } = this.skill;
    const request = { kind: "command", name, digest } as const;
    const outcome = await this.run.effects.perform(this.agent, `${this.caller.step}.load`, request);
    if (!("command" in outcome)) return toolError(describeFault(outcome));
    for (const warning of outcome.warnings) this.run.reporter.warn(warning);
    return outcome.command;
  }

  private listVariables({ pluginDir }: Command): Variables {
    const { cwd, sessionId } = this.run.start;
    return {
      CLAUDE_SKILL_DIR: this.skill.dir,
      CLAUDE_PLUGIN_ROOT: pluginDir,
      CLAUDE_PROJECT_DIR: cwd,
      CLAUDE_SESSION_ID: sessionId,
    };
  }

  /** The command's text, with its shell lines' output in place and its files after it. */
  private async fill({ parts, mentions }: Template): Promise<ToolOutcome> {
    const { name, dir, isCommand } = this.skill;
    let body = "";
    for (const part of parts) {
      const outcome = typeof part === "string" ? { text: part } : await this.runShell(part.shell);
      if (outcome.isError) return outcome;
      body += outcome.text;
    }
    const files = await this.readFiles(mentions);
    const own = isCommand ? body : say("skill", { name, dir, body });
    const images = files.flatMap((file) => file.images ?? []);
    const text = [own, ...files.map((file) => file.text), this.caller.piped].filter(Boolean).join("\n\n");
    return { text, ...images.length > 0 && { images } };
  }

  private async runShell(command: string): Promise<ToolOutcome> {
    const { shellDir } = this.agent.state;
    const { text, isError } = await this.callTool("Bash", { command });
    if (this.agent.state.shellDir !== shellDir) this.agent.update({ shellDir });
    const last = command.split(/[|;\n]/).at(-1) ?? "";
    const isAnswer = ANSWERS_WITH_1.test(last.trimStart()) && /^Exit code 1$/m.test(text);
    if (isError && !isAnswer) return toolError(say("commandLineFailed", { command, cause: text }));
    return { text: text === say("noOutput") ? "" : text.trimEnd() };
  }

  /** A mention that names no file, such as `@types/node` or a person, is only text. */
  private async readFiles(mentions: string[]): Promise<ToolOutcome[]> {
    if (!mentions.length) return [];
    const { agent, run: { start, tree, effects, reporter } } = this;
    const spellings = [...new Set(mentions.flatMap((path) => [path, path.replace(/[.,;:!?)*'"]{1,8}$/, "")]))];
    const probes = spellings.map((path) => ({ path: absolute(path, tree.getWorkspace(agent), start.home) }));
    const located = await effects.perform(agent, `${this.caller.step}.mentions`, { kind: "locate", probes });
    // If they could not be located, `Read` says why for each.
    const paths = spellings.filter((_, i) => !("files" in located) || located.files[i]?.[0]?.isFile);
    const files: ToolOutcome[] = [];
    for (const path of paths) {
      const { text, isError, images } = await this.callTool("Read", { file_path: path });
      if (isError) reporter.warn(say("commandFileUnread", { name: this.skill.name, path, cause: text }));
      files.push({ text: say(isError ? "mentionUnread" : "mention", { path, text }), images });
    }
    return files;
  }

  private async delegate(type: string, prompt: string, grant: CommandGrant): Promise<ToolOutcome> {
    const { name } = this.skill;
    const input = { subagent_type: type, description: name, prompt, run_in_background: false };
    const report = await this.callTool("Agent", { ...input, ...grant.model && { model: grant.model } }, grant);
    return report.isError ? report : { text: say("commandForked", { name, report: report.text }) };
  }

  private callTool(tool: string, input: Fields, grant?: CommandGrant): Promise<ToolOutcome> {
    const { id, step } = this.caller;
    const number = ++this.calls;
    // A subagent's events point at the call that the model made.
    const use: ToolUse = { type: "tool_use", id: grant ? id : `${id}_${number}`, name: tool, input };
    return this.run.pipeline.runCall(this.agent, { use, tool, step: `${step}.${number}`, grant });
  }
}
