/** The corpus: simulated journals of the current engine. It fails when the session changes and `ENGINE` does not. */
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { brotliDecompressSync } from "node:zlib";
import { messageOf } from "../core/bad_input.ts";
import { PHRASES } from "../core/text/wording.ts";
import { TOOLS } from "../core/tools/table.ts";
import { verify } from "../journal/verify.ts";
import { journalOf, openPort } from "./simulation/memory_journal.ts";

export const CORPUS: string = resolve(import.meta.dirname!, "../../testdata/corpus");

export function corpusManifest(): { engine: number; wording: string } | undefined {
  const path = `${CORPUS}/manifest.json`;
  return existsSync(path) ? JSON.parse(Deno.readTextFileSync(path)) : undefined;
}

/** Covers the phrases and tools that no journal of the corpus happens to show. */
export function wordingDigest(): string {
  return createHash("sha256").update(JSON.stringify([PHRASES, TOOLS])).digest("hex");
}

export function corpusJournals(): string[] {
  return JSON.parse(brotliDecompressSync(Deno.readFileSync(`${CORPUS}/journals.json.br`)).toString());
}

/** How today's session departs from the corpus, if it does. */
export async function corpusProblem(journals = corpusJournals()): Promise<string | undefined> {
  if (corpusManifest()?.wording !== wordingDigest()) return "A phrase or a tool has changed.";
  try {
    for (const journal of journals.map(journalOf)) await verify(journal, await openPort(journal.start));
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}
