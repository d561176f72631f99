/** The corpus: simulated journals of the current engine. It fails when the session changes and `ENGINE` does not. */
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { brotliDecompressSync } from "node:zlib";
import { getErrorMessage } from "../core/bad_input.ts";
import { verify } from "../journal/verify.ts";
import { openMemoryJournal, openPort } from "./simulation/memory_journal.ts";
import { digestWording } from "./wording_digest.ts";

export const CORPUS: string = fileURLToPath(new URL("../../testdata/corpus", import.meta.url));

export function corpusManifest(): { engine: number; wording: string } | undefined {
  const path = `${CORPUS}/manifest.json`;
  return existsSync(path) ? JSON.parse(Deno.readTextFileSync(path)) : undefined;
}

export function corpusJournals(): string[] {
  return JSON.parse(brotliDecompressSync(Deno.readFileSync(`${CORPUS}/journals.json.br`)).toString());
}

/** How today's session departs from the corpus, if it does. */
export async function corpusProblem(journals = corpusJournals()): Promise<string | undefined> {
  if (corpusManifest()?.wording !== digestWording()) return "A phrase, a prompt or a tool has changed.";
  try {
    for (const journal of journals.map(openMemoryJournal)) await verify(journal, await openPort(journal.start));
    return undefined;
  } catch (error) {
    return getErrorMessage(error);
  }
}
