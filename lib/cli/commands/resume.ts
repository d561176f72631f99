import { openJournal } from "../../run/journals.ts";
import { resumeRun } from "../../run/resume.ts";
import { jsonOrPath } from "../flags.ts";
import type { Io } from "../io.ts";
import { present } from "../present.ts";
import { Startup } from "../startup.ts";

export async function resume(io: Io, session: string, { mcpConfig = [] }: { mcpConfig?: string[] }): Promise<number> {
  const journal = openJournal(session, io.cwd, io.env);
  const { options, sessionId } = journal.start;
  const mcpConfigs = mcpConfig.map((value) => jsonOrPath(value, io));
  const startup = new Startup(io, options.timeoutSeconds, { session_id: sessionId });
  return (await present(io, options, true, (context) => resumeRun(journal, mcpConfigs, context), startup)).exit_code;
}
