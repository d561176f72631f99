#!/usr/bin/env node
// The `deputy` of the npm package: runs the bundle on the package's own Deno, with the package's own ripgrep.
import process from "node:process";
import { fileURLToPath } from "node:url";
import { DENO_RUN, findDeno, launch } from "./launch.mjs";

await launch(async () => ({
  program: findDeno(import.meta.url),
  // The project under review may have a deno.json or a lock file, and they are not deputy's.
  args: [...DENO_RUN, "--no-config", "--no-lock", fileURLToPath(new URL("../dist/npm/deputy.js", import.meta.url))],
  env: { DEPUTY_RIPGREP: process.env.DEPUTY_RIPGREP || (await import("@vscode/ripgrep")).rgPath },
}));
