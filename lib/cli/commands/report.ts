import { resolve } from "node:path";
import { BadInput } from "../../core/bad_input.ts";
import { writeOutput } from "../../host/files.ts";
import type { History } from "../../core/runs/history.ts";
import type { Ticket } from "../../core/text/text_store.ts";
import { Shelf } from "../../host/state/shelf.ts";
import { openRecording, readHistory } from "../../run/journals.ts";
import type { Io } from "../io.ts";
import { gather } from "../report/gather.ts";
import { page, renderMessage } from "../report/page.ts";

/** A page may be larger than any string, so it is written in pieces of about this size. */
const PIECE_CHARS = 2 ** 18;

export async function report(io: Io, file: string, { output }: { output?: string }): Promise<number> {
  const journal = await openRecording(file, io.cwd, io.env);
  const path = output === undefined ? undefined : resolve(io.cwd, output);
  if (path === journal.path) throw new BadInput(`-o: ${output} is the recording itself`);
  const shelf = new Shelf();
  try {
    // The journal has its agents' messages mixed, and the page has them apart.
    const history = await readHistory(journal, (message) => shelf.put(renderMessage(message)));
    await writePage(io, history, shelf, path).catch((error) => Promise.reject(journal.blame(error, 1)));
  } finally {
    shelf.close();
  }
  return 0;
}

async function writePage(io: Io, history: History<Ticket>, shelf: Shelf, path: string | undefined): Promise<void> {
  let append = false;
  for (const piece of joined(page(gather(history), shelf))) {
    if (path) writeOutput(path, piece, { append });
    else io.out(piece);
    append = true;
    await io.drained();
  }
}

function* joined(parts: Iterable<string>): Generator<string> {
  let piece = "";
  for (const part of parts) {
    piece += part;
    if (piece.length < PIECE_CHARS) continue;
    yield piece;
    piece = "";
  }
  yield piece;
}
