import { join } from "node:path";
import type { Env } from "../../core/data.ts";
import { getSessionFolder, latestJournal } from "../../host/state/sessions.ts";
import { JOB_KINDS } from "../../job_kinds.ts";
import { journalAt, readHistory } from "../../run/journals.ts";
import { replayRun } from "../../run/replay/replay.ts";
import type { Io } from "../io.ts";
import { main } from "../program.ts";
import { type GoldenCase, type Plan, RECORDING } from "./cases.ts";
import { withPlaceholders } from "./compare.ts";
import { type CaseFacts, collectRunFacts, type CommandFacts } from "./facts.ts";
import { CaseWorkspace } from "./workspace.ts";

const SESSION = "00000000-0000-4000-8000-000000000000";

/** Gives a command the model's turns in a script file: by more arguments, by variables, or by answering requests. */
export type ServeScript = (path: string) => { args?: string[]; env?: Env; fetchFor?: Io["fetchFor"] };

const byFlag: ServeScript = (path) => ({ args: ["--script", path] });

/** Runs a case in a temporary copy of its project. */
export async function runCase(one: GoldenCase, env: Env, serve = byFlag): Promise<CaseFacts> {
  const workspace = new CaseWorkspace(env, one.plan?.env ?? {});
  try {
    return one.plan ? await runScripted(one, one.plan, workspace, serve) : await runRecorded(one, workspace);
  } finally {
    workspace.dispose();
  }
}

async function runRecorded({ dir, project }: GoldenCase, { env }: CaseWorkspace): Promise<CaseFacts> {
  const journal = journalAt(join(dir, RECORDING));
  const result = await replayRun(journal, { current: true, cwd: project }, { env, listener: {}, jobKinds: JOB_KINDS });
  const history = await readHistory(journal, (message) => message);
  const commands = [{ exitCode: result.exit_code, run: collectRunFacts(history) }];
  return withPlaceholders({ commands, fileChanges: [] }, { $ROOT: history.start.root });
}

async function runScripted(
  one: GoldenCase,
  plan: Plan,
  workspace: CaseWorkspace,
  serve: ServeScript,
): Promise<CaseFacts> {
  await workspace.fill(one, plan);
  const before = workspace.snapshot();
  const commands: CommandFacts[] = [];
  for (const { args, script = "script.yaml" } of [{ args: plan.args }, ...plan.later]) {
    commands.push(await runCommand(args, join(one.dir, script), workspace, serve));
  }
  const after = workspace.snapshot();
  const fileChanges = [...new Set([...before.keys(), ...after.keys()])].sort()
    .filter((path) => before.get(path) !== after.get(path))
    .map((path) => `${!before.has(path) ? "added" : after.has(path) ? "changed" : "removed"} ${path}`);
  const texts = { $ROOT: workspace.work, $HOME: workspace.home, $CASE: one.dir, $SESSION: SESSION };
  return withPlaceholders({ commands, fileChanges }, texts);
}

/** Runs one command line for real. If it made a journal, that must replay to the same output. */
async function runCommand(
  given: string[],
  script: string,
  workspace: CaseWorkspace,
  serve: ServeScript,
): Promise<CommandFacts> {
  const args = given.map((arg) => arg.replaceAll("$SESSION", SESSION).replaceAll("$ROOT", workspace.work));
  const startsSession = ["run", "review", "workflow"].includes(args[0] ?? "") || args[0]?.startsWith("-");
  const model = startsSession || (args[0] === "tasks" && args[1] === "send") ? serve(script) : {};
  args.push(...model.args ?? []);
  if (startsSession && !args.some((arg) => /^(-r$|--resume\b)/.test(arg))) args.push("--session-id", SESSION);
  const folder = getSessionFolder(SESSION, workspace.env);
  const earlier = latestJournal(folder);
  const live = Object.assign(workspace.io(), { env: { ...workspace.env, ...model.env }, fetchFor: model.fetchFor });
  const exitCode = await main(args, live);
  const line = given.map((arg) => /^[\w$=.,:/-]+$/.test(arg) ? arg : JSON.stringify(arg)).join(" ");
  const journal = latestJournal(folder);
  if (!journal || journal === earlier) return { line, exitCode, complaint: live.stderr };

  const again = workspace.io();
  if (await main(["replay", journal], again) !== exitCode || again.stdout !== live.stdout) {
    throw new Error(`the run does not replay:\n${again.stderr}`);
  }
  return { line, exitCode, run: collectRunFacts(await readHistory(journalAt(journal), (message) => message)) };
}
