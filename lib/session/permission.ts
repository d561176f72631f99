import { resolve } from "node:path";
import type { Fields } from "../core/data.ts";
import { type Call, decide, probesFor } from "../core/permissions/decide.ts";
import type { Locate, Probe } from "../core/permissions/decide_shell.ts";
import type { Decision, Scope } from "../core/permissions/scope.ts";
import { removes } from "../core/tools/sanitize.ts";
import { WRITE_TOOLS } from "../core/tools/specs.ts";
import type { Agent } from "./agent.ts";
import { modeOf } from "./hooks.ts";
import type { Run } from "./run.ts";

export function scopeOf(run: Run, agent: Agent): Scope {
  const { cwd, root, home, folder } = run.start;
  const { allow, ask, deny, extraDirs } = run.config.policy;
  const { only, denied, names } = agent.tools;
  const workspace = run.workspaceOf(agent);
  const worktree = agent.isolatedAs?.worktree;
  const { memoryDir } = agent.profile;
  const canWrite = WRITE_TOOLS.some((tool) => names.includes(tool) && !removes(deny, tool));
  return {
    workspace,
    session: cwd,
    root,
    home,
    mode: modeOf(run, agent),
    allow,
    ask,
    deny: [...deny, ...denied.filter((rule) => rule.specifier !== undefined)],
    only,
    shellDir: agent.shellDir ?? workspace,
    extraDirs,
    readable: [
      ...run.config.skills.map((skill) => skill.dir),
      resolve(folder, "patches"),
      resolve(folder, "logs"),
      ...memoryDir ? [memoryDir] : [],
    ],
    memoryDir: canWrite ? memoryDir : undefined,
    fenced: worktree ? [root, worktree.mainRoot] : [],
    say: run.say,
  };
}

export interface Judgement {
  decision: Decision;
  /** The real path of a file tool's target. */
  target?: string;
}

/** Resolves the paths that a call names, then decides it. */
export async function judge(
  run: Run,
  agent: Agent,
  call: Call,
  scope: Scope,
  step: string,
  hook?: Decision,
): Promise<Judgement> {
  const keyOf = ({ path, glob }: Probe): string => `${glob ? "*" : "="}${path}`;
  const probes = [...new Map(probesFor(call, scope).map((probe) => [keyOf(probe), probe])).values()];
  const outcome = probes.length ? await run.ask(agent, `${step}.locate`, { kind: "locate", probes }) : { files: [] };
  if (!("files" in outcome)) {
    const cause = "fault" in outcome ? outcome.fault : "";
    return { decision: { behavior: "deny", reason: run.say("pathsUnresolved", { cause }) } };
  }
  const files = new Map(probes.map((probe, i) => [keyOf(probe), outcome.files[i]!]));
  const locate: Locate = (probe) => files.get(keyOf(probe))!;
  return { decision: decide(call, scope, locate, hook), target: outcome.files[0]?.[0]?.real };
}

/** Puts an `ask` to the program that embeds deputy. With nobody to ask, it is a denial. */
export async function askProgram(
  run: Run,
  agent: Agent,
  { tool, input }: Call,
  { reason }: Decision,
  step: string,
): Promise<{ refusal: string } | { updatedInput?: Fields }> {
  if (!run.config.embedded.canAsk || modeOf(run, agent) === "dontAsk") {
    return { refusal: run.say("nobodyToAsk", { reason }) };
  }
  const request = { kind: "approval", tool, input, agentId: agent.id, reason } as const;
  const outcome = await run.ask(agent, `${step}.approval`, request, agent.activation?.signal);
  if ("allowed" in outcome && outcome.allowed) return { updatedInput: outcome.updatedInput };
  const message = "fault" in outcome ? outcome.fault : "message" in outcome ? outcome.message : undefined;
  return { refusal: run.say("refusedByProgram", { message: message ?? reason }) };
}
