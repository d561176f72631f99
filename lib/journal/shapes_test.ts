import assert from "node:assert/strict";
import { remove } from "../host/files.ts";
import { corpusJournals } from "../testing/corpus.ts";
import { fc } from "../testing/mod.ts";
import { openMemoryJournal } from "../testing/simulation/memory_journal.ts";
import { agentFile, call, Workbench } from "../testing/workbench.ts";
import { readResumableHistory } from "./history.ts";

/** Another seed gives each value other damage. */
const SEED = Number(Deno.env.get("DEPUTY_SEED") ?? 1);
const FILE = "../bad.jsonl";
const parse = (text) => text.trimEnd().split("\n").map((line) => JSON.parse(line));
const format = (lines) => lines.map((line) => `${JSON.stringify(line)}\n`).join("");

async function recordRun(w) {
  w.write(agentFile("scout", "tools: Read"), { "a.txt": "text" });
  const hooks = { PreToolUse: [{ matcher: "Read", hooks: [{ type: "command", command: "true" }] }] };
  const script = {
    main: [call("Agent", { prompt: "Look.", subagent_type: "scout" }), call("Bash", { command: "touch b" }), "Done."],
    scout: [call("Read", { file_path: "a.txt" }), "Seen."],
  };
  await w.run(script, "--record", "../run.jsonl", "--settings", JSON.stringify({ hooks }));
  return parse(w.read("../run.jsonl"));
}

async function recordReview(w) {
  w.write(agentFile("judge"), { "a.txt": "old\n" });
  w.commit();
  w.write({ "a.txt": "new\n" });
  const findings = [{ file: "a.txt", line: 1, severity: "critical", note: "Wrong." }];
  const script = w.script({ judge: [call("StructuredOutput", { approve: false, findings })] });
  const ran = await w.cli(["review", "--base", "HEAD", "--reviewers", "judge", ...script, "--record", "../run.jsonl"]);
  assert.equal(ran.code, 1, ran.stdout + ran.stderr);
  return parse(w.read("../run.jsonl"));
}

function adoptFormat1(w, name) {
  const text = Deno.readTextFileSync(new URL(`../../testdata/format1/${name}.jsonl`, import.meta.url));
  const lines = parse(text.replaceAll("/tmp/shop-fixture", w.root));
  w.write({ [lines[0].sources.script]: { main: ["Done."] } });
  return lines;
}

const JOURNALS = {
  "a run": recordRun,
  "a killed run": async (w) => (await recordRun(w)).slice(0, -12),
  "a killed run of another engine": async (w) =>
    (await recordRun(w)).slice(0, -12).map((line, i) => i ? line : { ...line, engine: 9999 }),
  "a review": recordReview,
  "a run of format 1": (w) => adoptFormat1(w, "run-second"),
  "a review of format 1": (w) => adoptFormat1(w, "review"),
  "a killed run of format 1": (w) => adoptFormat1(w, "run-killed"),
};

/** The path to each value, from its line's index. Of values that differ only by their place in a list, one is given. */
function listPlaces(lines) {
  const places = new Map();
  const visit = (value, path, name) => {
    places.set(name, path);
    for (const [key, inner] of Object.entries(typeof value === "object" && value || {})) {
      visit(inner, [...path, key], `${name}.${Array.isArray(value) || path.at(-1) === "prices" ? "" : key}`);
    }
  };
  lines.forEach((line, i) => visit(line, [i], [line.type, line.event?.subtype, line.request?.kind].join()));
  return [...places.values()].filter((path) => path.length > 1);
}

for (const [name, makeJournal] of Object.entries(JOURNALS)) {
  Deno.test(`no damaged value in ${name} is an internal error`, async () => {
    using w = new Workbench();
    const lines = await makeJournal(w);
    const commands = [
      ["replay", FILE],
      ["report", FILE],
      ["tasks", FILE],
      ["tasks", "show", FILE, "0"],
      ["resume", FILE],
      ["-p", "More.", "--resume", FILE, ...w.script({ main: Array(9).fill("Done.") })],
    ];
    // The configuration is most of the values, and only a run that goes on makes full use of it.
    const places = listPlaces(lines).filter((path) => path[1] !== "config" || name.includes("killed"));
    const junk = fc.constantFrom(null, undefined, -1, 1e300, w.path("../junk"), [], [null], {}, true);
    const damages = fc.sample(junk, { seed: SEED, numRuns: places.length, unbiased: true });
    const failures = [];
    for (const [i, path] of places.entries()) {
      const damaged = structuredClone(lines);
      path.slice(0, -1).reduce((inner, key) => inner[key], damaged)[path.at(-1)] = damages[i];
      const command = commands[(i + SEED) % commands.length];
      w.write({ [FILE]: format(damaged) });
      const { code, stdout, stderr } = await w.cli(command);
      // A later line may be the first that cannot use the value, but no earlier one is to blame.
      const blamed = Number(/bad\.jsonl:(\d+): the journal is damaged/.exec(stderr)?.[1]);
      if (/internal error/.test(stdout + stderr) || (blamed && (code !== 2 || blamed < path[0] + 1))) {
        failures.push(`${command[0]} with ${path.join(".")} = ${JSON.stringify(damages[i])}: ${stderr}`);
      }
      remove(w.path("../home/.local"));
    }
    assert.deepEqual(failures, []);
  });
}

Deno.test("a value of the wrong type is named with its line", async () => {
  using w = new Workbench();
  const lines = await recordRun(w);
  const index = lines.findIndex(({ type }) => type === "charge");
  w.write({ [FILE]: format(lines.with(index, { ...lines[index], usage: { input_tokens: "many" } })) });
  for (const command of ["replay", "report", "resume", "tasks"]) {
    const { code, stderr } = await w.cli([command, FILE]);
    assert.equal(code, 2);
    assert.match(stderr, new RegExp(`:${index + 1}: the journal is damaged: its usage.input_tokens is missing or`));
  }
});

Deno.test("what deputy writes fits the shapes, so a killed run is not taken for damaged", async () => {
  for (const text of corpusJournals()) {
    assert.ok(
      (await readResumableHistory(openMemoryJournal(text.replace(/"checksum":-?\d+/, '"checksum":0')))).agents.length,
    );
  }
});
