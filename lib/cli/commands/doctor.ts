import { brief, loggable } from "../../core/text/plain.ts";
import type { Diagnosis } from "../../doctor/core/diagnosis.ts";
import { EXIT } from "../../core/runs/events.ts";
import { runDoctor } from "../../doctor/doctor.ts";
import { JOB_KINDS } from "../../job_kinds.ts";
import { readOptionFlags, readSourceFlags, type SharedFlags } from "../flags.ts";
import type { Io } from "../io.ts";

const MAX_DETAIL_CHARS = 1000;

export async function doctor(io: Io, flags: SharedFlags): Promise<number> {
  let code: number = EXIT.success;
  await runDoctor({
    sources: readSourceFlags(flags, io),
    options: readOptionFlags(flags, "text"),
    env: io.env,
    jobKinds: JOB_KINDS,
    onLine(line): void {
      if (!line.ok) code = EXIT.blocked;
      io.out(`${loggable(formatLine(line))}\n`);
    },
    onWarning: (text) => io.err(`deputy: warning: ${loggable(brief(text, MAX_DETAIL_CHARS))}\n`),
  });
  return code;
}

/** Always one line, so that a server's text cannot pass for the line of another check. */
function formatLine(line: Diagnosis): string {
  const seen = brief(`${line.subject}: ${line.detail}`, MAX_DETAIL_CHARS);
  if (line.ok) return `ok    ${seen}`;
  return `FAIL  ${seen.replace(/[.:]$/, "")}. Fix: ${brief(line.fix, MAX_DETAIL_CHARS)}`;
}
