/** What `bench.ts` measures. The model's turns are scripted. */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import type { Script, Turn } from "../../lib/core/models/script.ts";
import type { ReviewSummary } from "../../lib/review/core/job.ts";
import { deriveFindingId } from "../../lib/review/core/findings/ids.ts";
import type { Progress } from "../../lib/review/core/pushes/progress.ts";
import { agentFile, call, scripted, type Workbench } from "../../lib/testing/workbench.ts";

export interface Trial {
  /** The command to measure. */
  args: string[];
  /** Throws unless the command, which printed `stdout`, did all of the work. */
  check(stdout: string): void;
}

export interface Workload {
  name: string;
  unit: string;
  /** The usual size. It is also measured at ten times this. */
  size: number;
  /** Sets a workspace up, which is not measured. */
  prepare(w: Workbench, size: number): Trial | Promise<Trial>;
}

function times<T>(count: number, make: (i: number) => T): T[] {
  return Array.from({ length: count }, (_, i) => make(i));
}

/** No two lines are alike. */
function source(file: number, lines: number, callee = "compute"): string {
  return times(lines, (line) => `export const value${file}_${line} = ${callee}(${line});\n`).join("");
}

function saying(pattern: RegExp): Trial["check"] {
  return (stdout) => assert.ok(pattern.test(stdout), `the output does not say ${pattern}`);
}

/** Runs the binary that is measured, since a journal replays only on the engine that recorded it. */
async function runFirst(w: Workbench, args: string[]): Promise<void> {
  const { code, stderr } = await w.spawn(args).done;
  assert.equal(code, 0, stderr);
}

const JOURNAL = "../run.jsonl";
const READ_LINES = 250;
const LINE_CHARS = 1024;
const READS_PER_TURN = 10;

/**
 * A run that records about `mib` MiB. Each Read starts one line further on, so no two results are alike.
 * With `hasChildren`, each turn of reads is made by a child of its own.
 */
function largeRecording(w: Workbench, mib: number, hasChildren: boolean): Trial {
  const turns = Math.ceil(mib * 2 ** 20 / (READ_LINES * LINE_CHARS * READS_PER_TURN));
  const line = (i: number): string => `${String(i).padEnd(LINE_CHARS - 8, " if (a < b) return c;")}\n`;
  w.write({ "large.txt": times(turns * READS_PER_TURN + READ_LINES, line).join("") });
  const read = (i: number) => ({ Read: { file_path: "large.txt", offset: i + 1, limit: READ_LINES } });
  const reading = times(turns, (turn) => ({ tools: times(READS_PER_TURN, (i) => read(turn * READS_PER_TURN + i)) }));
  const spawn = call("Agent", { subagent_type: "general-purpose", description: "Read", prompt: "Read." });
  const children = Object.fromEntries(reading.map((turn, i) => [`0.${i + 1}`, [turn, "Read."]]));
  const script = hasChildren
    ? { main: [...times(turns, () => spawn), "All is read."], ...children }
    : { main: [...reading, "All is read."] };
  return {
    args: ["-p", "Read.", ...w.script(script), "--record", JOURNAL],
    check: () => assert.ok(Deno.statSync(w.path(JOURNAL)).size > 0.95 * mib * 2 ** 20, "the journal is too small"),
  };
}

async function recordLargeJournal(w: Workbench, mib: number, hasChildren: boolean): Promise<void> {
  const { args, check } = largeRecording(w, mib, hasChildren);
  await runFirst(w, args);
  check("");
}

function verdict(...findings: object[]): Turn[] {
  return [call("StructuredOutput", { approve: true, findings })];
}

const APPROVES: Script = { "diff-reviewer": verdict() };
const FILE_LINES = 40;
const NEW_FILE_LINES = 500;
const FINDINGS_PER_FILE = 20;
const FILES_PER_FINDING = 10;

/** Leaves every line of `count` files edited since `main`. */
function editFiles(w: Workbench, count: number): void {
  for (let i = 0; i < count; i++) w.write({ [`src/${i}.ts`]: source(i, FILE_LINES) });
  w.commit();
  for (let i = 0; i < count; i++) w.write({ [`src/${i}.ts`]: source(i, FILE_LINES, "derive") });
}

/** A review that must send `sent` files to its reviewer, and end with `findings` findings. */
function review(w: Workbench, expected: { sent: number; findings: number }, ...flags: string[]): Trial {
  return {
    args: ["review", "--base", "main", "--output-format", "stream-json", ...w.script(APPROVES), ...flags],
    check(stdout): void {
      const { events, result } = scripted({ code: 0, stdout, stderr: "" });
      const briefs = JSON.stringify(events.filter(({ type }) => type === "user"));
      const { findings } = result.review as ReviewSummary;
      assert.deepEqual({ sent: new Set(briefs.match(/diff --git \S+/g)).size, findings: findings.length }, expected);
    },
  };
}

/** About 2,000 tokens that only a summary can remove, since eliding takes tool results alone. */
const REMARK = "This part of the file is in order. ".repeat(230);
/** Fewer turns than this with a `REMARK` fill the window of 200,000 tokens. */
const MAX_TURNS_PER_COMPACTION = 100;

function listJournalWorkloads(label: string, hasChildren: boolean): Workload[] {
  return [{
    name: `record, ${label}`,
    unit: "MiB",
    size: 60,
    prepare: (w, size) => largeRecording(w, size, hasChildren),
  }, {
    name: `replay, ${label}`,
    unit: "MiB",
    size: 60,
    async prepare(w, size) {
      await recordLargeJournal(w, size, hasChildren);
      return { args: ["replay", JOURNAL], check: saying(/^All is read\.$/m) };
    },
  }, {
    name: `report, ${label}`,
    unit: "MiB",
    size: 60,
    async prepare(w, size) {
      await recordLargeJournal(w, size, hasChildren);
      return {
        args: ["report", JOURNAL, "-o", "../run.html"],
        check(): void {
          // As bytes, since the page is longer than a string may be.
          assert.ok(readFileSync(w.path("../run.html")).includes("All is read."), "the report lacks the last message");
          Deno.removeSync(w.path("../run.html"));
        },
      };
    },
  }];
}

export const WORKLOADS: Workload[] = [
  {
    name: "lint",
    unit: "agent files",
    size: 1000,
    prepare(w, size) {
      const body = "Check each claim against the code before you report it.\n".repeat(40);
      for (let i = 0; i < size; i++) w.write(agentFile(`agent-${i}`, "tools: [Read, Grep]\nmodel: haiku", body));
      return { args: ["lint"], check: saying(new RegExp(`${size} agents`)) };
    },
  },
  {
    name: "review, edited files",
    unit: "files",
    size: 100,
    prepare(w, size) {
      editFiles(w, size);
      return review(w, { sent: size, findings: 0 });
    },
  },
  {
    name: "review, new code",
    unit: "lines",
    size: 20_000,
    prepare(w, size) {
      w.commit();
      const files = size / NEW_FILE_LINES;
      for (let i = 0; i < files; i++) w.write({ [`src/${i}.ts`]: source(i, NEW_FILE_LINES) });
      return review(w, { sent: files, findings: 0 });
    },
  },
  {
    name: "review --previous",
    unit: "files",
    size: 100,
    async prepare(w, size) {
      editFiles(w, size);
      const findings = times(
        size / FILES_PER_FINDING,
        (i) => ({ file: `src/${i * FILES_PER_FINDING}.ts`, line: 2, severity: "minor", note: "The name is vague." }),
      );
      const script = w.script({ ...APPROVES, "0.1": verdict(...findings) });
      await runFirst(w, ["review", "--base", "main", "--out", "json=../last.json", ...script]);
      w.write({ "src/1.ts": source(1, FILE_LINES, "estimate") });
      return review(w, { sent: 1, findings: findings.length }, "--previous", "../last.json");
    },
  },
  {
    name: "review, old findings",
    unit: "findings",
    size: 800,
    async prepare(w, size) {
      const count = size / FINDINGS_PER_FILE;
      editFiles(w, count);
      const findings = times(count, (i) => ({ file: `src/${i}.ts`, line: 1, severity: "minor", note: "Vague." }));
      const script = w.script({ ...APPROVES, "0.1": verdict(...findings) });
      await runFirst(w, ["review", "--base", "main", "--out", "json=../last.json", ...script]);
      // One verdict cannot hold them all, so each stored finding is copied to further lines.
      const last: { review: { progress: Progress } } = JSON.parse(w.read("../last.json"));
      last.review.progress.findings = last.review.progress.findings.flatMap((one) =>
        times(FINDINGS_PER_FILE, (i) => ({ ...one, id: deriveFindingId(one.id, `${i}`), line: i + 1 }))
      );
      w.write({ "../last.json": last });
      w.write({ "src/1.ts": `// Moves every line.\n${w.read("src/1.ts")}` });
      return review(w, { sent: 1, findings: size }, "--previous", "../last.json");
    },
  },
  {
    name: "eval",
    unit: "cases",
    size: 10,
    prepare(w, size) {
      const cases = times(size, (i) => {
        w.write({ [`${i}/before/a.ts`]: source(i, FILE_LINES), [`${i}/after/a.ts`]: source(i, FILE_LINES, "derive") });
        const expect = [{ file: "a.ts", lines: [2, 2], note: "Calls the wrong function." }];
        return { name: `case-${i}`, before: `${i}/before`, after: `${i}/after`, expect };
      });
      w.write({ "suite.yaml": { cases } });
      const finding = { file: "a.ts", line: 2, severity: "important", note: "Calls the wrong function." };
      return {
        args: ["eval", "suite.yaml", "--format", "json", ...w.script({ "diff-reviewer": verdict(finding) })],
        check(stdout): void {
          const { recall, requests } = JSON.parse(stdout);
          assert.deepEqual({ recall, requests }, { recall: 1, requests: size });
        },
      };
    },
  },
  {
    name: "compaction",
    unit: "turns",
    size: 200,
    prepare(w, size) {
      w.write({ "a.ts": source(0, FILE_LINES) });
      // Unquoted, since reading this much quoted YAML would take longer than the session.
      const turn = (i: number): string => `- text: Turn ${i}. ${REMARK}\n  tools: [{ Read: { file_path: a.ts } }]\n`;
      w.write({ "../turns.yaml": `main:\n${times(size - 1, turn).join("")}- Done.\n` });
      const flags = ["--script", "../turns.yaml", "--model", "claude-haiku-4-5", "--output-format", "stream-json"];
      return {
        args: ["-p", "Read.", ...flags],
        check(stdout): void {
          const compactions = stdout.match(/"subtype":"compact_boundary"/g)?.length ?? 0;
          assert.ok(compactions >= size / MAX_TURNS_PER_COMPACTION, `there were only ${compactions} compactions`);
          saying(new RegExp(`"num_turns":${size},`))(stdout);
        },
      };
    },
  },
  {
    name: "replay, long session",
    unit: "turns",
    size: 200,
    async prepare(w, size) {
      w.write({ "a.ts": source(0, 20) });
      const main = [...times(size - 1, () => call("Read", { file_path: "a.ts" })), "Done."];
      await runFirst(w, w.runArgs({ main }, "--record", JOURNAL));
      return { args: ["replay", JOURNAL], check: saying(new RegExp(`"num_turns":${size},`)) };
    },
  },
  ...listJournalWorkloads("large journal", false),
  ...listJournalWorkloads("many agents", true),
  {
    name: "Bash output",
    unit: "MB",
    size: 100,
    prepare(w, size) {
      const script = { main: [call("Bash", { command: `yes a line of output | head -c ${size}000000` }), "Done."] };
      return { args: w.runArgs(script, "--allowedTools", "Bash"), check: saying(new RegExp(`${size}000000 bytes`)) };
    },
  },
];
