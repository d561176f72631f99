import assert from "node:assert/strict";
import { agentFile, call, Workbench } from "../testing/workbench.ts";

const spawn = call("Agent", { prompt: "Do it.", subagent_type: "worker" });
const write = (file_path) => call("Write", { file_path, content: "x" });
const hooks = (event, command) => ({ hooks: { [event]: [{ hooks: [{ command }] }] } });

function project(w, settings, fields = "") {
  w.write(agentFile("worker", `isolation: worktree\n${fields}`), {
    ".claude/settings.json": settings,
    "private/key": "HIDDEN",
  });
  w.commit();
}

Deno.test("a project's hook checks the child's worktree, not the parent's tree", async () => {
  using w = new Workbench();
  project(w, hooks("SubagentStop", "test ! -e bad || exit 2"));
  const script = { main: [spawn, "Done."], worker: [write("bad"), ...Array(9).fill("Finished.")] };
  assert.equal((await w.run(script, "--permission-mode", "acceptEdits", "--require-agent", "worker")).code, 3);
});

Deno.test("a child whose worktree is gone can be continued past a SubagentStart hook", async () => {
  using w = new Workbench();
  project(w, hooks("SubagentStart", "true"));
  const main = [spawn, call("SendMessage", { to: "0.1", message: "More." }), "Waiting.", "Done."];
  assert.equal((await w.run({ main, worker: ["One.", "Two."] })).result.agents[1].turns, 2);
});

Deno.test("an absolute deny rule covers a worktree's copy", async () => {
  using w = new Workbench();
  project(w, { permissions: { deny: [`Read(/${w.work}/private/**)`] } });
  const worker = [
    call("Read", { file_path: "private/key" }),
    call("Grep", { pattern: "HID+EN", output_mode: "content" }),
    "No.",
  ];
  const run = await w.run({ main: [spawn, "Done."], worker });
  assert.deepEqual(run.replies("0.1").map(({ isError }) => isError), [true, false]);
  assert.doesNotMatch(run.stdout, /HIDDEN/);
});

Deno.test("an isolated child can write its memory, and nothing else of the parent's", async () => {
  using w = new Workbench();
  project(w, {}, "memory: project");
  const paths = [".claude/agent-memory/worker/MEMORY.md", "leak"];
  await w.run({ main: [spawn, "Done."], worker: [...paths.map((path) => write(w.path(path))), "Done."] });
  assert.deepEqual(paths.map((path) => w.has(path)), [true, false]);
});
