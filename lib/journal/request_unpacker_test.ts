import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import type { Message } from "../core/models/messages.ts";
import { journalAt } from "../run/journals.ts";
import { corpusJournals } from "../testing/corpus.ts";
import { openMemoryJournal } from "../testing/simulation/memory_journal.ts";
import { HistoryReader, keepNothing } from "./history.ts";
import { RequestUnpacker } from "./request_unpacker.ts";

Deno.test("each agent's requests come back as its conversation stood, in both formats", async () => {
  const format1 = ["run", "run-second", "run-killed", "review"].map((name) =>
    journalAt(fileURLToPath(new URL(`../../testdata/format1/${name}.jsonl`, import.meta.url)))
  );
  for (const journal of [...format1, ...corpusJournals().slice(0, 20).map(openMemoryJournal)]) {
    const [contexts, sent] = [new Map<string, Message[]>(), new Map<string, Message[]>()];
    const [reader, unpacker] = [new HistoryReader(journal, keepNothing, contexts), new RequestUnpacker()];
    for await (const entries of journal.entries()) {
      for (const { line, number } of entries) {
        reader.add(line, number);
        const request = unpacker.unpack(line);
        if (!request) continue;
        const { id } = request.agent;
        sent.set(id, [...sent.get(id)?.slice(0, request.kept) ?? [], ...request.messages]);
        if (request.toolChoice || id === "hook" || id === "search") continue;
        const { state } = reader.requireAgent(id);
        assert.deepEqual([request.system, sent.get(id)], [state.system, contexts.get(id)], `${journal.path}:${number}`);
      }
    }
    assert.ok(sent.size || !format1.includes(journal));
  }
});
