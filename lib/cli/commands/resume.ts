import { openJournal } from "../../run/inspect.ts";
import { resumeRun } from "../../run/resume.ts";
import { jsonOrPath } from "../flags.ts";
import type { Io } from "../io.ts";
import { present } from "../present.ts";

export async function resume(io: Io, session: string, { mcpConfig = [] }: { mcpConfig?: string[] }): Promise<number> {
  const journal = openJournal(session, io.cwd, io.env);
  const { options } = journal.start;
  const mcpConfigs = mcpConfig.map((value) => jsonOrPath(value, io));
  return (await present(io, options, true, (around) => resumeRun(journal, mcpConfigs, around))).exit_code;
}
