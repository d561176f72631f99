import assert from "node:assert/strict";
import { ENGINE } from "../core/version.ts";
import { corpusJournals, corpusManifest, corpusProblem } from "./corpus.ts";

Deno.test("the session follows every journal of its engine's corpus", async () => {
  assert.equal(corpusManifest().engine, ENGINE, "ENGINE was raised: run deno task corpus");
  assert.equal(await corpusProblem(), undefined, "the session has changed: raise ENGINE, then run deno task corpus");
});

Deno.test("the corpus notices a session that would ask something else", async () => {
  const journals = corpusJournals().map((text) => text.replaceAll("Working directory", "Folder"));
  assert.match(await corpusProblem(journals), /diverged/);
});
