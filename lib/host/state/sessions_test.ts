import assert from "node:assert/strict";
import { BYPASS, isAlive, runProcess, sessionFolder } from "../../testing/host_probes.ts";
import { call, scripted, until, Workbench } from "../../testing/workbench.ts";
import { claimSession, findJournal } from "./sessions.ts";

const onLinux = { ignore: Deno.build.os !== "linux" };
const idOf = (digit) => "00000000-0000-4000-8000-000000000000".replaceAll("0", digit);
const ID = idOf("a");
const DONE = { main: ["Done."] };

Deno.test("process: a live session cannot be resumed, and a killed one by one process only", onLinux, async () => {
  using bench = new Workbench();
  const { child, done } = bench.spawn(bench.runArgs(
    {
      main: [
        call("Bash", { command: "echo $$ >> first; exec sleep 300" }),
        call("Bash", { command: "echo ran >> second; until [ -e go ]; do sleep 0.05; done" }),
        "Done.",
      ],
    },
    BYPASS,
    "--session-id",
    ID,
  ));
  await until(() => bench.has("first") && bench.read("first"));
  const early = await bench.cli(["resume", ID]);
  child.kill("SIGKILL");
  await done;
  assert.equal(early.code, 2);
  assert.match(early.stderr, /in use/);

  const rivals = [bench.spawn(["resume", ID]).done, bench.spawn(["resume", ID]).done];
  const loser = await Promise.race(rivals);
  await until(() => bench.has("second"));
  const leftover = isAlive(bench.read("first"));
  bench.write({ go: "" });
  const winner = (await Promise.all(rivals)).find((ran) => ran !== loser);
  assert.deepEqual([loser.code, winner.code, leftover, bench.read("second")], [2, 0, false, "ran\n"]);
  assert.match(bench.read(`${sessionFolder(bench, ID)}/1.jsonl`), /"lost":true/);
  assert.equal((await bench.cli(["replay", `${sessionFolder(bench, ID)}/1.jsonl`])).code, 0);
});

Deno.test("a journal whose last line was torn is resumed, and then replays", async () => {
  using bench = new Workbench();
  await bench.run({ main: [call("Glob", { pattern: "*" }), "Done."] }, "--record", "run.jsonl");
  const whole = bench.read("run.jsonl");
  bench.write({ "run.jsonl": whole.slice(0, whole.indexOf("No files found")) });
  assert.equal((await bench.cli(["resume", "run.jsonl"])).code, 0);
  assert.equal(scripted(await bench.cli(["replay", "run.jsonl"])).result.result, "Done.");
});

Deno.test("process: two runs in one folder get an owner-only journal each", async () => {
  using bench = new Workbench();
  const runs = await Promise.all([runProcess(bench, DONE), runProcess(bench, DONE)]);
  const folders = new Set(runs.map(({ result }) => sessionFolder(bench, result.session_id)));
  const modes = [...folders].flatMap((dir) => [dir, `${dir}/1.jsonl`]).map((path) => Deno.statSync(path).mode & 0o777);
  assert.deepEqual(modes, [0o700, 0o600, 0o700, 0o600]);
  assert.equal(bench.sh("ls -A"), "");
});

Deno.test("--record replaces an old journal, as owner-only, but no other file and no live journal", async () => {
  using bench = new Workbench();
  bench.write({ "notes.txt": "mine", "run.jsonl": "" });
  assert.equal((await bench.run(DONE, "--record", "notes.txt")).code, 2);
  assert.equal(bench.read("notes.txt"), "mine");

  const command = "touch ready; until [ -e go ]; do sleep 0.05; done";
  const live = bench.run({ main: [call("Bash", { command }), "Done."] }, BYPASS, "--record", "run.jsonl");
  await until(() => bench.has("ready"));
  const rival = await bench.run(DONE, "--record", "run.jsonl");
  bench.write({ go: "" });
  assert.deepEqual([rival.code, (await live).code, (await bench.run(DONE, "--record", "run.jsonl")).code], [2, 0, 0]);
  assert.equal(Deno.statSync(bench.path("run.jsonl")).mode & 0o777, 0o600);
});

Deno.test("process: a journal on a full disk is exit 2", onLinux, async () => {
  using bench = new Workbench();
  const { code, stdout, stderr } = await bench.spawn(["-p", "Go.", ...bench.script(DONE), "--record", "/dev/full"])
    .done;
  assert.deepEqual([code, stdout], [2, ""]);
  assert.match(stderr, /\/dev\/full: the journal cannot be written: no space/);
});

Deno.test("process: a home that cannot be written costs a warning, and searches still work", async () => {
  using bench = new Workbench();
  // Unlike a mode, a file in the way stops root too.
  bench.write({ "../home/.local": "", "../home/.cache": "", "a.txt": "hit" });
  bench.env.TMPDIR = bench.root;
  const ran = await runProcess(bench, { main: [call("Grep", { pattern: "hit" }), "Done."] });
  assert.deepEqual([ran.code, ran.replies()[0].text], [0, "a.txt"]);
  const [, folder] = /kept in (\S+);/.exec(ran.stderr);
  assert.equal((await bench.cli(["replay", `${folder}/1.jsonl`])).stdout, ran.stdout);
});

Deno.test("sessions go after 30 days, unless they are live; other folders stay", async () => {
  using bench = new Workbench();
  const ages = { [idOf("1")]: 31, [idOf("2")]: 29, [idOf("3")]: 31, notes: 31 };
  await claimSession(idOf("3"), bench.env);
  for (const [id, days] of Object.entries(ages)) {
    bench.write({ [`${sessionFolder(bench, id)}/1.jsonl`]: "" });
    const then = new Date(Date.now() - days * 86_400_000);
    Deno.utimeSync(sessionFolder(bench, id), then, then);
  }
  await bench.run(DONE);
  assert.deepEqual(Object.keys(ages).map((id) => bench.has(sessionFolder(bench, id))), [false, true, true, true]);
});

Deno.test("a session is found by the start of its id, under XDG_STATE_HOME or where it was recorded", async () => {
  using bench = new Workbench();
  bench.env.XDG_STATE_HOME = bench.path("../state");
  const other = ID.replace(/^a{8}/, "aaaabbbb");
  await bench.run(DONE, "--session-id", ID);
  await bench.run(DONE, "--session-id", other, "--record", "run.jsonl");
  const find = (reference) => findJournal(reference, bench.path(reference), bench.env);
  assert.deepEqual([find("aaaaa"), find(other)], [
    bench.path(`../state/deputy/sessions/${ID}/1.jsonl`),
    bench.path("run.jsonl"),
  ]);
  assert.throws(() => find("aaaa"), /start of 2/);
  assert.throws(() => find("bbbb"), /no such session/);
});

Deno.test("process: a run that is not stored names TMPDIR when it is no folder", async () => {
  using bench = new Workbench();
  const env = { ...bench.env, TMPDIR: "/dev/null/tmp" };
  bench.write({ "turns.yaml": "main: [Done.]\n" });
  const args = ["-p", "Go.", "--script", "turns.yaml", "--no-session-persistence"];
  const { code, stderr } = await bench.spawn(args, { env }).done;
  assert.equal(code, 2, stderr);
  assert.match(stderr, /set TMPDIR to a folder that can be written/);
});

Deno.test("claiming an old session marks it as used, whatever lock files it holds", async () => {
  using bench = new Workbench();
  const folder = sessionFolder(bench, ID);
  bench.write({ [`${folder}/lock`]: "", [`${folder}/lock.1`]: "1 1" });
  Deno.utimeSync(folder, 1000, 1000);
  const { release } = await claimSession(ID, bench.env);
  assert.ok(Date.now() - Deno.statSync(folder).mtime.getTime() < 60_000);
  await assert.rejects(claimSession(ID, bench.env), /in use by another process/);
  release();
});
