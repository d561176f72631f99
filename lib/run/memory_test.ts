import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { call, Workbench } from "../testing/workbench.ts";

/** The runtime ends a process that needs more. It is enough for deputy's code, and less than the results take. */
const HEAP_MIB = 48;
const READS = 140;
const READ_LINES = 250;
const JOURNAL = "../run.jsonl";

function times(count, make) {
  return Array.from({ length: count }, (_, i) => make(i));
}

/** No two results are alike. Each has 250 KiB, of characters that take two bytes in memory. */
function read(i) {
  return call("Read", { file_path: "large.txt", offset: i + 1, limit: READ_LINES });
}

Deno.test("a run whose results outgrow the heap is recorded and read, and a child of it is continued", async () => {
  using w = new Workbench();
  w.write({ "large.txt": times(READS + READ_LINES, (i) => `${`${i} →`.padEnd(1000, " word")}\n`).join("") });
  // The main agent makes half of the reads, and a child each of the others.
  const spawn = call("Agent", { subagent_type: "general-purpose", description: "Read", prompt: "Read." });
  const main = times(READS / 2, (i) => ({ tools: [...read(i).tools, ...spawn.tools] }));
  const children = times(READS / 2, (i) => [`0.${i + 1}`, [read(READS / 2 + i), "Read.", "Still here."]]);
  const last = `0.${READS / 2}`;
  const script = w.script({
    main: [...main, call("SendMessage", { to: last, message: "Again." }), "Waiting.", "Done."],
    ...Object.fromEntries(children),
  });
  const run = async (...args) => {
    const env = { ...w.env, DENO_V8_FLAGS: `--max-old-space-size=${HEAP_MIB}` };
    const { code, stdout, stderr } = await w.spawn(args, { env }).done;
    assert.equal(code, 0, `${args[0]}: ${stderr.slice(-2000)}`);
    return stdout;
  };

  const answer = await run("-p", "Read.", ...script, "--record", JOURNAL);
  assert.ok(Deno.statSync(w.path(JOURNAL)).size > READS * READ_LINES * 1000);
  assert.equal(await run("replay", JOURNAL, "--current"), answer);
  assert.match(await run("tasks", "show", JOURNAL, last), /Again\.[^]*Still here\./);
  await run("report", JOURNAL, "-o", "../run.html");
  assert.ok(readFileSync(w.path("../run.html")).includes("Still here."));
});
