import { resolve } from "node:path";
import { BadInput } from "../../core/bad_input.ts";
import { writeOutput } from "../../host/files.ts";
import { openJournal } from "../../run/inspect.ts";
import type { Io } from "../io.ts";
import { gather } from "../report/gather.ts";
import { page } from "../report/page.ts";

export async function report(io: Io, file: string, { output }: { output?: string }): Promise<number> {
  const journal = openJournal(file, io.cwd, io.env);
  const path = output === undefined ? undefined : resolve(io.cwd, output);
  if (path === journal.path) throw new BadInput(`-o: ${output} is the recording itself`);
  const html = page(await gather(journal));
  if (path) writeOutput(path, html);
  else io.out(html);
  return 0;
}
