/**
 * Builds deputy. Every build is the same split bundle, so that a command loads only what it needs.
 *
 *   release [TARGET…]  dist/deputy-TARGET, with checksums; `deno compile` downloads each target's runtime
 *   offline            dist/deputy for Linux, on the newest Deno from conda-forge that can be its own runtime
 *   offline --check    the same, and then loads every chunk on that runtime, since one that builds may still not load
 *   npm                dist/npm/, the launcher, the bundle and the library, which take Deno and ripgrep from npm
 */
import { createHash } from "node:crypto";
import { join } from "node:path";
import {
  bundleForBinary,
  CACHE,
  COMPILE,
  DIST,
  EVAL_SUITE,
  RIPGREP_FROM_PACKAGE,
  TARGETS,
  V8_FLAGS,
} from "./build_parts.ts";
import { bundle } from "./bundle.ts";
import { offline } from "./compile_offline.ts";
import { ROOT, sh } from "./shell.ts";

async function release(targets: string[]): Promise<void> {
  const sums: string[] = [];
  for (const target of targets) {
    if (!TARGETS[target]) throw new Error(`${target} is not a target; there are ${Object.keys(TARGETS).join(", ")}`);
    const name = `deputy-${target}`;
    const entry = await bundleForBinary(target);
    await sh(Deno.execPath(), [
      ...COMPILE,
      V8_FLAGS,
      // A compiled Deno keeps that cache under a known name in the shared temporary folder, and runs what it finds there.
      "--no-code-cache",
      "--node-modules-dir=none",
      "--target",
      target,
      "--output",
      join(DIST, name),
      entry,
    ], { cwd: CACHE });
    sums.push(`${createHash("sha256").update(await Deno.readFile(join(DIST, name))).digest("hex")}  ${name}\n`);
  }
  await Deno.writeTextFile(join(DIST, "SHA256SUMS"), sums.join(""));
}

async function npm(): Promise<void> {
  const outdir = join(DIST, "npm");
  await bundle(outdir, [RIPGREP_FROM_PACKAGE, EVAL_SUITE], { hasLibrary: true });
  const launcher = await Deno.readTextFile(join(ROOT, "scripts/npm_launcher.sh"));
  await Deno.writeTextFile(join(outdir, "deputy"), launcher.replace("@V8_FLAGS@", V8_FLAGS), { mode: 0o755 });
}

const [kind, ...targets] = Deno.args;
await Deno.mkdir(CACHE, { recursive: true });
if (kind === "release") {
  await release(targets[0] === "all" ? Object.keys(TARGETS) : targets.length ? targets : [Deno.build.target]);
} else if (kind === "offline") await offline(targets.includes("--check"));
else if (kind === "npm") await npm();
else throw new Error("usage: compile.ts release [all | TARGET…] | offline [--check] | npm");
