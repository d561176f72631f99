/** What the builds share: their targets, flags and folders, and the ripgrep and the eval suite that they carry. */
import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { BUNDLED_FILES } from "../lib/eval/bundled_files.ts";
import { bundle, type StandIn, urlOf } from "./bundle.ts";
import { ROOT, sh } from "./shell.ts";

const RIPGREP_VERSION = "1.18.0";
/** Each target's ripgrep package. */
export const TARGETS: Record<string, string> = {
  "x86_64-unknown-linux-gnu": "linux-x64",
  "aarch64-unknown-linux-gnu": "linux-arm64",
  "x86_64-apple-darwin": "darwin-x64",
  "aarch64-apple-darwin": "darwin-arm64",
};
export const COMPILE = ["compile", "--quiet", "--no-config", "--no-check", "--allow-all"];

export const V8_FLAGS = "--v8-flags=" + [
  // A small young generation keeps peak memory down. It is collected only when full, and too quickly to share the work.
  "--min-semi-space-size=2",
  "--max-semi-space-size=2",
  "--no-minor-gc-task",
  "--no-parallel-scavenge",
  // Most code runs too seldom to repay compiling it well, so it must run longer than usual before each tier.
  "--no-ignition-reo",
  "--invocation-count-for-feedback-allocation=32",
  "--invocation-count-for-turbofan=30000",
  "--invocation-count-for-osr=5000",
  "--regexp-tier-up-ticks=50",
  "--no-regexp-peephole-optimization",
  // Handing each small batch of baseline compiling to another thread costs more system time than it saves.
  "--no-concurrent-sparkplug",
].join(",");

const RIPGREP_SOURCE = urlOf("lib/host/tools/ripgrep_source.ts");

export const DIST = join(ROOT, "dist");
export const CACHE = join(Deno.env.get("XDG_CACHE_HOME") || join(homedir(), ".cache"), "deputy-build");

async function ripgrepFor(target: string): Promise<Uint8Array> {
  const name = `@vscode/ripgrep-${TARGETS[target]}`;
  const prefix = join(CACHE, `ripgrep-${TARGETS[target]}-${RIPGREP_VERSION}`);
  const path = join(prefix, "node_modules", name, "bin", "rg");
  // --force, since npm refuses a package that is for another platform.
  if (!existsSync(path)) {
    await sh("npm", ["install", "--silent", "--force", "--prefix", prefix, `${name}@${RIPGREP_VERSION}`]);
  }
  return await Deno.readFile(path);
}

/** Makes the bundle that a binary for `target` packs, with that target's ripgrep in it. Returns the entry file. */
export async function bundleForBinary(target: string): Promise<string> {
  const ripgrep = await ripgrepFor(target);
  const id = createHash("sha256").update(ripgrep).digest("hex").slice(0, 16);
  const source = `export const RIPGREP_ID = "${id}";\nexport const ripgrepSource = () => import("./packed.js");`;
  const packed = `export const gzipBase64 = "${Buffer.from(gzipSync(ripgrep)).toString("base64")}";`;
  return await bundle(join(DIST, "bundle"), [
    { name: "ripgrep", replaces: [RIPGREP_SOURCE], text: source },
    { name: "packed", replaces: [], text: packed },
    EVAL_SUITE,
  ]);
}

/** Takes ripgrep from the package for this machine, which `package.json` has installed beside the bundle. */
export const RIPGREP_FROM_PACKAGE: StandIn = {
  name: "ripgrep",
  replaces: [RIPGREP_SOURCE],
  text: `import { fileURLToPath } from "node:url";
    const name = "@vscode/ripgrep-" + ${JSON.stringify(TARGETS)}[Deno.build.target];
    export const RIPGREP_ID = undefined;
    export const ripgrepSource = async () => ({ path: fileURLToPath(import.meta.resolve(name + "/bin/rg")) });`,
};

export const EVAL_SUITE: StandIn = {
  name: "evals",
  replaces: [urlOf("lib/eval/bundled_files.ts")],
  text: `export const BUNDLED_FILES = ${JSON.stringify(BUNDLED_FILES)};`,
};
