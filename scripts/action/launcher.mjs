// The Action's `deputy`: runs what install.sh left in node_modules, which is a checked binary or else Deno.
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { DENO_RUN, findDeno, launch } from "../launch.mjs";

/** @param {string} path */
const locate = (path) => fileURLToPath(new URL(path, import.meta.url));
const binary = locate("node_modules/deputy");
/** Without these, Deno downloads every package of the lock file. With them, it gets each as it is first imported. */
const LAZY = ["--unstable-npm-lazy-caching", "--unstable-lazy-dynamic-imports"];

await launch(() =>
  existsSync(binary) ? { program: binary, args: [], env: {} } : {
    program: findDeno(import.meta.url),
    args: [...DENO_RUN, ...LAZY, "--frozen", "--config", locate("../../deno.json"), locate("../../cli.ts")],
    // Deno checks a package only as it downloads it, so its usual folder, which a job may restore, is not trusted.
    env: { DENO_DIR: locate("node_modules/.deno-dir") },
  }
);
