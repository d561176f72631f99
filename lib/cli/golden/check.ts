import { createTwoFilesPatch } from "npm:diff@10.0.1";
import { join } from "node:path";
import { messageOf } from "../../core/bad_input.ts";
import { exists, readText, writeOutput } from "../../host/files.ts";
import { folderOf, latestJournal } from "../../host/state/sessions.ts";
import { Inspection, readJournal } from "../../run/inspect.ts";
import { inspectReplay } from "../../run/replay.ts";
import type { Io } from "../io.ts";
import { main } from "../program.ts";
import { printable } from "../text.ts";
import { entriesOf, transcriptText } from "../transcript.ts";
import { type GoldenCase, type Plan, RECORDING } from "./cases.ts";
import { Sandbox } from "./sandbox.ts";

const SESSION = "00000000-0000-4000-8000-000000000000";
const MOST_EXPECTED_BYTES = 64 * 2 ** 20;

/** Runs a case and compares its transcript, or with `update` writes it. Returns why it failed, if it did. */
export async function checkCase(one: GoldenCase, update: boolean, io: Io): Promise<string | undefined> {
  const path = join(one.dir, "expected.txt");
  const sandbox = new Sandbox(io.env, one.plan?.env ?? {});
  try {
    const raw = one.plan ? await runScripted(one, one.plan, sandbox) : await runRecorded(one, sandbox);
    // Editors strip blanks from the ends of lines, so transcripts have none.
    const actual = printable(raw).replace(/[ \t]+$/gm, "");
    if (update) return void writeOutput(path, actual);
    if (!exists(path)) return "there is no expected.txt; deputy test --update writes it";
    const expected = readText(path, path, MOST_EXPECTED_BYTES).replaceAll("\r\n", "\n");
    if (expected.trimEnd() === actual.trimEnd()) return undefined;
    const patch = createTwoFilesPatch("expected", "actual", expected, actual, undefined, undefined, { context: 2 });
    return patch.replace(/^=+\n/, "").trimEnd();
  } catch (error) {
    return messageOf(error);
  } finally {
    sandbox.dispose();
  }
}

async function runRecorded({ dir, project }: GoldenCase, { env }: Sandbox): Promise<string> {
  const journal = readJournal(join(dir, RECORDING));
  const inspection = await inspectReplay(journal, { current: true, cwd: project }, { env, listener: {} });
  return `exit ${inspection.gate.result!.exit_code}\n${describe(inspection)}`.replaceAll(journal.start.root, "$ROOT");
}

async function runScripted(one: GoldenCase, plan: Plan, sandbox: Sandbox): Promise<string> {
  await sandbox.fill(one, plan);
  const before = sandbox.snapshot();
  const sections: string[] = [];
  for (const { args, script = "script.yaml" } of [{ args: plan.args }, ...plan.later]) {
    sections.push(await runCommand(args, join(one.dir, script), sandbox));
  }
  const after = sandbox.snapshot();
  const changes = [...new Set([...before.keys(), ...after.keys()])].sort().filter((path) =>
    before.get(path) !== after.get(path)
  )
    .map((path) => `${!before.has(path) ? "added" : after.has(path) ? "changed" : "removed"} ${path}\n`);
  if (changes.length) sections.push(`== files\n${changes.join("")}`);
  return sections.join("\n")
    .replaceAll(sandbox.work, "$ROOT")
    .replaceAll(sandbox.home, "$HOME")
    .replaceAll(one.dir, "$CASE")
    .replaceAll(SESSION, "$SESSION");
}

/** Runs one command line for real. If it made a journal, that must replay to the same output. */
async function runCommand(given: string[], script: string, sandbox: Sandbox): Promise<string> {
  const args = given.map((arg) => arg.replaceAll("$SESSION", SESSION).replaceAll("$ROOT", sandbox.work));
  const startsSession = args[0] === "run" || args[0] === "review" || args[0]!.startsWith("-");
  if (startsSession || (args[0] === "tasks" && args[1] === "send")) args.push("--script", script);
  if (startsSession && !args.some((arg) => /^(-r$|--resume\b)/.test(arg))) args.push("--session-id", SESSION);
  const folder = folderOf(SESSION, sandbox.env);
  const earlier = latestJournal(folder);
  const live = sandbox.io();
  const code = await main(args, live);
  const words = given.map((arg) => /^[\w$=.,:/-]+$/.test(arg) ? arg : JSON.stringify(arg));
  const heading = `$ deputy ${words.join(" ")}\nexit ${code}\n`;
  const journal = latestJournal(folder);
  if (!journal || journal === earlier) return heading + live.stdout + live.stderr;

  const again = sandbox.io();
  if (await main(["replay", journal], again) !== code || again.stdout !== live.stdout) {
    throw new Error(`the run does not replay:\n${again.stderr}`);
  }
  return heading + describe(await new Inspection(readJournal(journal)).toEnd());
}

/** A run without its times, costs and system prompts, agent by agent, so that neither timing nor rewording shows. */
function describe({ gate, session, journal }: Inspection): string {
  const { subtype, result, errors = [], agents, permission_denials: denials } = gate.result!;
  const outcome = [
    `${subtype}${result === undefined ? "" : `: ${result}`}`,
    ...errors.map((error) => `error: ${error}`),
  ];
  const transcripts = session.agents().filter(({ id }) => agents.some((row) => row.agent_id === id)).map(
    ({ id, type, model, status, tools, history, system }) => {
      const known = journal.start.earlier.find((agent) => agent.id === id)?.history.length ?? 0;
      const denied = denials.filter((denial) => denial.agent_id === id).map(({ tool_name }) => tool_name).sort();
      const deniedLine = denied.length ? `denied: ${denied.join(", ")}\n` : "";
      const facts = system ? `model:  ${model}\ntools:  ${tools.join(", ") || "none"}\n${deniedLine}` : "";
      return `\n== ${id} ${type}: ${status}\n${facts}${transcriptText(entriesOf(history.slice(known)))}`;
    },
  );
  return `${outcome.join("\n")}\n${transcripts.join("")}`;
}
