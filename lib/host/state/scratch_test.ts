import assert from "node:assert/strict";
import { basename } from "node:path";
import { BYPASS, runProcess } from "../../testing/host_probes.ts";
import { call, until, Workbench } from "../../testing/workbench.ts";
import { makeScratchDir, namesIn, remove } from "../files.ts";
import { removeAbandonedScratchDirs } from "./scratch.ts";

Deno.test("only deputy's folders with no live owner are removed, and no work in them", () => {
  using bench = new Workbench();
  const others = ["deputy-123abc", "deputy-notes", "target"];
  const dead = ["deputy-123abc.scratch", "deputy-proxy-123abc.scratch", "deputy-session-123abc.scratch"];
  const withWork = "deputy-session-456def.scratch";
  for (const name of [...others, ...dead, withWork]) bench.write({ [`${name}/a/b`]: "x" });
  bench.write({ [`${withWork}/patches/1.patch`]: "x", [`${withWork}/moved/a/.mcp.json`]: "x" });
  bench.sh("ln -s target deputy-456def.scratch");
  const live = makeScratchDir("deputy-", { dir: bench.work });
  const kept = makeScratchDir("deputy-session-", { dir: bench.work, isKept: true });

  removeAbandonedScratchDirs([bench.work]);
  const left = [...others, withWork, "deputy-456def.scratch", basename(live), basename(kept)];
  assert.deepEqual(namesIn(bench.work), left.sort());
  assert.deepEqual([namesIn(bench.path(withWork)), bench.has("target/a/b")], [["moved", "patches"], true]);
  remove(live);
});

Deno.test("a folder is left to a watchdog that still has a script to run in it", () => {
  using bench = new Workbench();
  bench.write({ "deputy-123abc.scratch/watchdog.pid": String(Deno.pid), "deputy-456def.scratch/watchdog.pid": "0" });
  removeAbandonedScratchDirs([bench.work]);
  assert.deepEqual(namesIn(bench.work), Deno.build.os === "linux" ? ["deputy-123abc.scratch"] : []);
});

Deno.test("process: a run leaves a live run's folders alone, and removes a killed run's", async () => {
  using bench = new Workbench();
  bench.write({ "CLAUDE.md": "Be careful.", "../tmp/.keep": "" });
  bench.commit();
  bench.env.TMPDIR = bench.path("../tmp");
  const folders = () => namesIn(bench.env.TMPDIR).filter((name) => name.startsWith("deputy-"));
  const main = [call("Bash", { command: "touch started; sleep 60" })];
  const { child, done } = bench.spawn(
    bench.runArgs({ main }, BYPASS, "--config-ref", "HEAD", "--no-session-persistence"),
  );
  await until(() => bench.has("started"));
  await runProcess(bench, { main: ["Done."] });
  assert.equal(folders().length, 2);
  child.kill("SIGKILL");
  await done;
  await runProcess(bench, { main: ["Done."] });
  assert.deepEqual(folders(), []);
});
