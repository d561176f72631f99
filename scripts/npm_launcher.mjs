#!/usr/bin/env node
// The `deputy` of the npm package: runs the bundle on the package's own Deno, with the package's own ripgrep.
import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { constants } from "node:os";
import process from "node:process";
import { fileURLToPath } from "node:url";

/** @param {Error} error */
function fail(error) {
  console.error(`deputy: the npm package cannot start: ${error.message}`);
  process.exit(2);
}

/**
 * SIGKILL cannot be passed on. So a shell waits on a pipe from this process, and kills the run when the pipe closes.
 * @param {number} pid
 */
function killWithLauncher(pid) {
  const script = `trap '' HUP INT TERM; read -r _; kill -KILL ${pid}`;
  return spawn("/bin/sh", ["-c", script], { stdio: ["pipe", "ignore", "ignore"], env: {} }).on("error", () => {});
}

try {
  // This finds the native binary even when install scripts were skipped. Deno's own launcher drops signals.
  const deno = createRequire(import.meta.url)("deno/install_api.cjs").runInstall();
  const ripgrep = process.env.DEPUTY_RIPGREP || (await import("@vscode/ripgrep")).rgPath;
  const bundle = fileURLToPath(new URL("../dist/npm/deputy.js", import.meta.url));
  // The project under review may have a deno.json or a lock file, and they are not deputy's.
  const flags = [
    "--quiet",
    "--allow-all",
    "--no-config",
    "--no-lock",
    "--v8-flags=--min-semi-space-size=2,--max-semi-space-size=2",
  ];
  const child = spawn(deno, ["run", ...flags, bundle, ...process.argv.slice(2)], {
    stdio: "inherit",
    env: { ...process.env, DEPUTY_RIPGREP: ripgrep, DENO_NO_UPDATE_CHECK: "1" },
  });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal));
  child.on("error", fail);
  const killer = child.pid && killWithLauncher(child.pid);
  child.on("exit", (code, signal) => {
    killer.kill("SIGKILL");
    process.exit(code ?? 128 + constants.signals[signal]);
  });
} catch (error) {
  fail(error);
}
