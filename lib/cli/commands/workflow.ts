import type { Command } from "npm:commander@15.1.0";
import { resolve } from "node:path";
import { EXIT } from "../../core/runs/events.ts";
import { loggable, oneLine, safeJson } from "../../core/text/plain.ts";
import { readWorkflows } from "../../workflow/files.ts";
import { JOB_KINDS } from "../../job_kinds.ts";
import { inspectConfig } from "../../run/with_config.ts";
import { readJsonFlag } from "../../host/json_files.ts";
import { jsonOrPath, readSourceFlags } from "../flags.ts";
import { parseJson } from "../../core/documents/json.ts";
import type { Startup } from "../startup.ts";
import { startWorkflow } from "../../workflow/start.ts";
import { BadInput, MissingOperand } from "../../core/bad_input.ts";
import type { Io } from "../io.ts";
import { addPipedText, type RunFlags, runWithFlags } from "./run.ts";

type Flags = RunFlags & { args?: string };

export async function workflow(
  io: Io,
  given: string | undefined,
  text: string | undefined,
  flags: Flags,
  command: Command,
): Promise<number> {
  if (given === undefined) return await list(io, flags, command);
  if (text !== undefined && flags.args !== undefined) throw new BadInput("give the script TEXT or --args, not both");
  const script = /\/|\.[cm]?[jt]s$/.test(given) ? { path: resolve(io.cwd, given) } : { name: given };
  return await runWithFlags(io, flags, async (request, context, startup) => {
    const args = flags.args === undefined
      ? await addPipedText(text, true, io, startup) || undefined
      : await readArgs(flags.args, io, startup);
    return await startWorkflow({ ...request, script, args }, context);
  });
}

async function readArgs(value: string, io: Io, startup: Startup): Promise<unknown> {
  // A script's input may also be a list or a single value, which other flags would take for a path.
  if (/^\s*(["[]|(-?\d[\d.]*([eE][+-]?\d+)?|true|false|null)\s*$)/.test(value)) return parseJson(value, "--args").value;
  const source = jsonOrPath(value, io);
  await startup.readPipes([source]);
  return readJsonFlag("--args", source).value;
}

async function list(io: Io, flags: Flags, command: Command): Promise<number> {
  // A script that has lost its name must not pass as a run that succeeded.
  const mayHoldName = command.options.some((option) =>
    (option.variadic || option.optional) && command.getOptionValueSource(option.attributeName()) === "cli"
  );
  if (mayHoldName || flags.args !== undefined || flags.jsonSchema !== undefined) {
    throw new MissingOperand("name the workflow to run");
  }
  const jobs = await inspectConfig(readSourceFlags(flags, io), io.env, JOB_KINDS, readWorkflows);
  const rows = jobs.map(({ name, description, path, problem }) => ({ name, description, path, problem }));
  if (flags.outputFormat !== "text") io.out(safeJson(rows));
  else if (!rows.length) io.err("deputy: there is no workflow in .claude/workflows\n");
  else {
    const width = Math.max(...rows.map(({ name }) => name.length));
    for (const { name, description, problem } of rows) {
      io.out(`${loggable(`${oneLine(name).padEnd(width)}  ${oneLine(problem ?? description)}`)}\n`);
    }
  }
  return EXIT.success;
}
