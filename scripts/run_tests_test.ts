import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { ROOT } from "./shell.ts";

Deno.test("the tests' loopback permissions grant no other host", () => {
  const hosts = ["127.0.0.1:8080", "localhost", "[::1]", "192.0.2.1", "[2001:db8::1]", "example.invalid"];
  // It only asks Deno about each host, and connects to none.
  const input = `for (const host of Deno.args) console.log(Deno.permissions.querySync({ name: "net", host }).state);`;
  const { stdout, stderr } = spawnSync(Deno.execPath(), ["run", "--permission-set=loopback", "-", ...hosts], {
    cwd: ROOT,
    encoding: "utf8",
    input,
  });
  // A test is never prompted, so `prompt` means refused.
  assert.deepEqual(stdout.trim().split("\n"), ["granted", "granted", "granted", "prompt", "prompt", "prompt"], stderr);
});
