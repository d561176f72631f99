import assert from "node:assert/strict";
import { bwrapArgs, planMounts } from "./mounts.ts";

const EMPTY = { workspace: "/w", writable: ["/w"], readOnly: [], hidden: [], readable: [], pinned: [] };
const folder = (path) => ({ path, isFolder: true });
const mounts = (layout) =>
  planMounts({ ...EMPTY, ...layout }).filter(({ path }) => !["/", "/dev", "/proc"].includes(path))
    .map(({ kind, path }) => `${kind} ${path}`);

Deno.test("the folders above a protected path are pinned first, and what is in it needs no mount", () => {
  assert.deepEqual(mounts({ readOnly: ["/w/a/b/c", "/w/a/b/c/d", "/etc"] }), [
    "pin /w/a/b",
    "pin /w/a",
    "write /w",
    "read /w/a/b/c",
  ]);
});

Deno.test("only the workspace can be written below a read-only path", () => {
  const layout = {
    workspace: "/w/.claude/t",
    writable: ["/w", "/w/.claude/t", "/w/.claude/a"],
    readOnly: ["/w/.claude"],
  };
  assert.deepEqual(mounts(layout), ["write /w", "read /w/.claude", "write /w/.claude/t"]);
});

Deno.test("the nearest of a hidden and a readable path decides", () => {
  const hidden = [folder("/h"), folder("/h/a/b"), { path: "/w/f", isFolder: false }];
  assert.deepEqual(mounts({ hidden, readable: ["/h/a"] }), [
    "screen /h",
    "write /w",
    "read /h/a",
    "hideFile /w/f",
    "hideFolder /h/a/b",
  ]);
});

Deno.test("of the real /tmp, only what is shown is mounted", () => {
  const tmp = { folder: "/s", shown: ["/tmp/a"] };
  assert.deepEqual(mounts({ workspace: "/tmp/a/w", writable: ["/tmp/a/w"], hidden: [folder("/tmp/b/c")], tmp }), [
    "tmp /tmp",
    "read /tmp/a",
    "write /tmp/a/w",
  ]);
});

Deno.test("only a bridged command shares the network that it starts in", () => {
  assert.deepEqual([false, true].map((bridged) => bwrapArgs([], { bridged }).includes("--unshare-net")), [true, false]);
});
