// The Action's `deputy`: runs what install.sh left in node_modules, which is a checked binary or else Deno. It passes
// on signals, and exits as that program does.
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { constants } from "node:os";
import process from "node:process";
import { fileURLToPath } from "node:url";

const DENO_RUN = ["run", "--quiet", "--allow-all", "--v8-flags=--min-semi-space-size=2,--max-semi-space-size=2"];
/** Without these, Deno downloads every package of the lock file. With them, it gets each as it is first imported. */
const LAZY = ["--unstable-npm-lazy-caching", "--unstable-lazy-dynamic-imports"];

/** @param {string} path */
const locate = (path) => fileURLToPath(new URL(path, import.meta.url));

/** @returns {{ program: string, args: string[], env: Record<string, string> }} */
function findCommand() {
  const binary = locate("node_modules/deputy");
  return existsSync(binary) ? { program: binary, args: [], env: {} } : {
    // The native binary, which is found even though install scripts were skipped. Deno's own launcher drops signals.
    program: createRequire(import.meta.url)("deno/install_api.cjs").runInstall(),
    args: [...DENO_RUN, ...LAZY, "--frozen", "--config", locate("../../deno.json"), locate("../../cli.ts")],
    // Deno checks a package only as it downloads it, so its usual folder, which a job may restore, is not trusted.
    env: { DENO_DIR: locate("node_modules/.deno-dir") },
  };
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
