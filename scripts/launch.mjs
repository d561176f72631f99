// Starts deputy from Node, for the npm package and for the Action.
import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { constants } from "node:os";
import process from "node:process";

/** @typedef {{ program: string, args: string[], env: Record<string, string> }} Command */

export const DENO_RUN = ["run", "--quiet", "--allow-all", "--v8-flags=--min-semi-space-size=2,--max-semi-space-size=2"];

/**
 * The native binary of the `deno` package that the module at `url` would import. It is found even when install scripts
 * were skipped. Deno's own launcher drops signals.
 * @param {string} url
 * @returns {string}
 */
export function findDeno(url) {
  return createRequire(url)("deno/install_api.cjs").runInstall();
}

/**
 * Runs a program with this process's arguments after `args`. It passes on signals, and exits as the program does.
 * @param {() => Command | Promise<Command>} findCommand
 */
export async function launch(findCommand) {
  const { program, args, env } = await Promise.resolve().then(findCommand).catch(fail);
  const child = spawn(program, [...args, ...process.argv.slice(2)], {
    stdio: "inherit",
    env: { ...process.env, ...env, DENO_NO_UPDATE_CHECK: "1" },
  });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal));
  child.on("error", fail);
  const killer = child.pid && killWithLauncher(child.pid);
  child.on("exit", (code, signal) => {
    killer.kill("SIGKILL");
    process.exit(code ?? 128 + constants.signals[signal]);
  });
}

/** @param {Error} error */
function fail(error) {
  console.error(`deputy: the launcher cannot start: ${error.message}`);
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
