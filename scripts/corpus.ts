/**
 * Writes `testdata/corpus/`: simulated journals that the current engine must follow. While `ENGINE` stands, it refuses
 * to replace a corpus that no longer verifies.
 */
import { brotliCompressSync } from "node:zlib";
import { ENGINE } from "../lib/core/version.ts";
import { CORPUS, corpusManifest, corpusProblem } from "../lib/testing/corpus.ts";
import { simulate } from "../lib/testing/simulation/simulate.ts";
import { digestWording } from "../lib/testing/wording_digest.ts";

const SEEDS_TRIED = 400;
const MAX_JOURNAL_CHARS = 400_000;

const problem = corpusManifest()?.engine === ENGINE && await corpusProblem();
if (problem) {
  console.error(`${problem}\nRaise ENGINE in lib/core/version.ts first.`);
  Deno.exit(1);
}

// A seed is kept if it shows a step, a status or an ending that no earlier one did.
const seen = new Set<string>();
const journals: string[] = [];
for (let seed = 0; seed < SEEDS_TRIED; seed++) {
  const { journal, result, performed } = await simulate(seed);
  const traits = [
    result.terminal_reason,
    ...result.agents.map(({ agent_type, status }) => agent_type === "main" ? status : agent_type),
    ...performed.map(({ key, outcome }) => `${key.replace(/^.*:|call\d+|#\d+/g, "")} ${Object.keys(outcome)[0]}`),
  ];
  if (journal.length > MAX_JOURNAL_CHARS || traits.every((trait) => seen.has(trait))) continue;
  for (const trait of traits) seen.add(trait);
  journals.push(journal);
}
await Deno.mkdir(CORPUS, { recursive: true });
await Deno.writeFile(`${CORPUS}/journals.json.br`, brotliCompressSync(JSON.stringify(journals)));
const manifest = { engine: ENGINE, wording: digestWording() };
await Deno.writeTextFile(`${CORPUS}/manifest.json`, `${JSON.stringify(manifest, null, 2)}\n`);
console.log(`${journals.length} journals of engine ${ENGINE}.`);
