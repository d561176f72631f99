import { renderRulesAnswer } from "../rules_output.ts";
import { repositoryRoot } from "../../host/files.ts";
import { JOB_KINDS } from "../../job_kinds.ts";
import { Decider } from "../../rules/decider.ts";
import { checkCall } from "../../rules/check_call.ts";
import type { Io } from "../io.ts";
import { pickAnswerExitCode, type RulesAnswer, type RulesFormat } from "../../rules/core/answer.ts";
import { readOptionFlags, readSourceFlags, type SharedFlags } from "../flags.ts";

export type RulesFlags = SharedFlags & { format: RulesFormat };

export async function check(io: Io, call: string, flags: RulesFlags & { as?: string[] }): Promise<number> {
  const decider = await loadDecider(flags, io);
  const chain = (flags.as ?? []).flatMap((names) => names.split(/[,>]/)).map((name) => name.trim());
  return await print(await checkCall(call, chain, decider), "check", decider.settings.root, flags, io);
}

export async function diff(io: Io, base: string, flags: RulesFlags): Promise<number> {
  const { diffRules } = await import("../../rules/diff.ts");
  const [sources, options] = [readSourceFlags(flags, io), readOptionFlags(flags, "text")];
  const answer = await diffRules(base, { sources, options, env: io.env, jobKinds: JOB_KINDS });
  return await print(answer, "diff", repositoryRoot(sources.cwd) ?? sources.cwd, flags, io);
}

export async function audit(io: Io, recordings: string[], flags: RulesFlags): Promise<number> {
  const { auditRecordings } = await import("../../rules/audit.ts");
  const decider = await loadDecider(flags, io);
  return await print(
    await auditRecordings(recordings, io.cwd, io.env, decider),
    "audit",
    decider.settings.root,
    flags,
    io,
  );
}

function loadDecider(flags: RulesFlags, io: Io): Promise<Decider> {
  return Decider.load(readSourceFlags(flags, io), readOptionFlags(flags, "text"), io.env, JOB_KINDS);
}

/** Prints an answer with the paths in its reasons taken from `root`, and gives its exit code. */
async function print(
  answer: RulesAnswer,
  command: string,
  root: string,
  { format }: RulesFlags,
  io: Io,
): Promise<number> {
  const rows = answer.rows.map((row) => ({
    ...row,
    reason: root === "/" ? row.reason : row.reason.replaceAll(`${root}/`, ""),
  }));
  io.out(await renderRulesAnswer({ ...answer, rows }, format, command));
  return pickAnswerExitCode(answer);
}
