/**
 * Builds deputy. Every build is the same split bundle, so that a command loads only what it needs.
 *
 *   release [TARGET…]  dist/deputy-TARGET, with checksums; `deno compile` downloads each target's runtime
 *   offline            dist/deputy for Linux, on the newest Deno from conda-forge that can be its own runtime
 *   offline --check    the same, and then loads every chunk on that runtime, since one that builds may still not load
 *   npm                dist/npm/, the launcher, the bundle and the library, which take Deno and ripgrep from npm
 */
import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { cpSync, existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { BUNDLED_FILES } from "../lib/eval/bundled_files.ts";
import { mergeChunks } from "./merge_chunks.ts";
import { ROOT, sh } from "./shell.ts";
// These have `commander` and `yaml` installed, so that their files can be found.
import "../lib/cli/unsupported_flags.ts";
import "../lib/core/documents/yaml.ts";

const OFFLINE_DENO = "1.41.0";
const RIPGREP_VERSION = "1.18.0";
/** Each target's ripgrep package. */
const TARGETS: Record<string, string> = {
  "x86_64-unknown-linux-gnu": "linux-x64",
  "aarch64-unknown-linux-gnu": "linux-arm64",
  "x86_64-apple-darwin": "darwin-x64",
  "aarch64-apple-darwin": "darwin-arm64",
};
const COMPILE = ["compile", "--quiet", "--no-config", "--no-check", "--allow-all"];

/**
 * A small young generation keeps peak memory down, and costs little time. Most code runs too seldom to repay optimizing,
 * so functions and regular expressions must run longer than usual before they are optimized.
 */
const V8_FLAGS = [
  "--v8-flags=--min-semi-space-size=2,--max-semi-space-size=2",
  "--no-ignition-reo",
  "--invocation-count-for-turbofan=30000",
  "--invocation-count-for-osr=5000",
  "--regexp-tier-up-ticks=50",
  "--no-regexp-peephole-optimization",
].join(",");

/** A module that a build puts in place of others. */
interface StandIn {
  name: string;
  /** The specifiers that lead to it. */
  replaces: string[];
  text: string;
}

const RIPGREP_SOURCE = urlOf("lib/host/tools/ripgrep_source.ts");

const dist = join(ROOT, "dist");
const cache = join(Deno.env.get("XDG_CACHE_HOME") || join(homedir(), ".cache"), "deputy-build");

async function ripgrepFor(target: string): Promise<Uint8Array> {
  const name = `@vscode/ripgrep-${TARGETS[target]}`;
  const prefix = join(cache, `ripgrep-${TARGETS[target]}-${RIPGREP_VERSION}`);
  const path = join(prefix, "node_modules", name, "bin", "rg");
  // --force, since npm refuses a package that is for another platform.
  if (!existsSync(path)) {
    await sh("npm", ["install", "--silent", "--force", "--prefix", prefix, `${name}@${RIPGREP_VERSION}`]);
  }
  return await Deno.readFile(path);
}

/** Modules that stand in for `ripgrep_source.ts`. `packed` is the text of one that exports `gzipBase64`. */
function carrying(ripgrep: Uint8Array, packed: string): StandIn[] {
  const id = createHash("sha256").update(ripgrep).digest("hex").slice(0, 16);
  const text = `export const RIPGREP_ID = "${id}";\nexport const ripgrepSource = () => import("./packed.js");`;
  return [{ name: "ripgrep", replaces: [RIPGREP_SOURCE], text }, { name: "packed", replaces: [], text: packed }];
}

/** Takes ripgrep from the package for this machine, which `package.json` has installed beside the bundle. */
const RIPGREP_FROM_PACKAGE: StandIn = {
  name: "ripgrep",
  replaces: [RIPGREP_SOURCE],
  text: `import { fileURLToPath } from "node:url";
    const name = "@vscode/ripgrep-" + ${JSON.stringify(TARGETS)}[Deno.build.target];
    export const RIPGREP_ID = undefined;
    export const ripgrepSource = async () => ({ path: fileURLToPath(import.meta.resolve(name + "/bin/rg")) });`,
};

const EVAL_SUITE: StandIn = {
  name: "evals",
  replaces: [urlOf("lib/eval/bundled_files.ts")],
  text: `export const BUNDLED_FILES = ${JSON.stringify(BUNDLED_FILES)};`,
};

/**
 * Large modules that most runs do not use. Each is bundled alone, with its own copy of what it imports, so it must share
 * no class and no state with the rest.
 */
function seldomUsed(): StandIn[] {
  const specifiers = {
    bedrock: [urlOf("lib/host/providers/bedrock.ts")],
    vertex: [urlOf("lib/host/providers/vertex.ts")],
    openai: packagesImportedBy("lib/host/providers/openai.ts"),
    mcp: packagesImportedBy("lib/host/mcp/connection.ts"),
    fast_check: packagesImportedBy("lib/rules/arbitraries.ts"),
    html: packagesImportedBy("lib/host/tools/html.ts"),
    acorn: packagesImportedBy("lib/workflow/core/script_tree.ts"),
    quickjs: [urlOf("lib/workflow/session/machine.ts")],
    format1: [urlOf("lib/journal/format1/converter.js")],
    manual: [urlOf("lib/host/manual.ts")],
  };
  return Object.entries(specifiers).map(([name, replaces]) => (
    { name, replaces, text: replaces.map((specifier) => `export * from "${specifier}";`).join("\n") }
  )).concat(EVAL_SUITE);
}

function urlOf(path: string): string {
  return pathToFileURL(join(ROOT, path)).href;
}

function packagesImportedBy(path: string): string[] {
  return Deno.readTextFileSync(join(ROOT, path)).match(/(?<=from ")npm:[^"]+/g)!;
}

function pack(bytes: Uint8Array | string): string {
  return Buffer.from(gzipSync(bytes)).toString("base64");
}

/** A module that reads what was put into the running binary at `offset`. */
function readingOwnBinary(offset: number, length: number): string {
  return `const file = Deno.openSync(Deno.execPath());
    const bytes = new Uint8Array(${length});
    file.seekSync(${offset}, Deno.SeekMode.Start);
    for (let at = 0, size; at < bytes.length && (size = file.readSync(bytes.subarray(at)));) at += size;
    file.close();
    export const gzipBase64 = new TextDecoder().decode(bytes);`;
}

/** A module that runs the packed CommonJS which was put into the running binary at `offset`, and exports `names`. */
function moduleInOwnBinary(offset: number, length: number, names: string[]): string {
  return `import { createRequire } from "node:module";
    import { gunzipSync } from "node:zlib";
    ${readingOwnBinary(offset, length)}
    // It wants a file to start from, though it is asked only for Node's own modules.
    const requireBuiltIn = createRequire(Deno.execPath());
    // This runtime's node:crypto lacks a function that AWS's SDK needs.
    requireBuiltIn("node:crypto").getRandomValues = (array) => crypto.getRandomValues(array);
    const packed = { exports: {} };
    const code = gunzipSync(Buffer.from(gzipBase64, "base64")).toString();
    new Function("require", "module", code)(requireBuiltIn, packed);
    export const { ${names.join(", ")} } = packed.exports;`;
}

/** A module and all that it imports, as CommonJS. Deno 1.41 takes seconds over so large a `data:` URL. */
async function asCommonJs(text: string): Promise<{ code: string; names: string[] }> {
  const folder = await Deno.makeTempDir({ prefix: "deputy-build-" });
  const [input, output] = [join(folder, "input.js"), join(folder, "output.js")];
  try {
    await Deno.writeTextFile(input, text);
    await denoBundle(["--format", "cjs", "--output", output, input]);
    return { code: await Deno.readTextFile(output), names: Object.keys(await import(pathToFileURL(input).href)) };
  } finally {
    await Deno.remove(folder, { recursive: true });
  }
}

async function denoBundle(args: string[]): Promise<void> {
  // With this condition packages offer their ES module builds, of which the bundler keeps only what is used.
  const env = { DENO_CONDITIONS: "module" };
  await sh(Deno.execPath(), ["bundle", "--quiet", "--minify", "--config", join(ROOT, "deno.json"), ...args], { env });
}

/** Maps `yaml` to its ES module build. Its default one calls `require`, which is slow to start. */
function yamlAsModules(): Record<string, string> {
  const specifier = packagesImportedBy("lib/core/documents/yaml.ts")[0]!;
  return { [specifier]: new URL("browser/index.js", import.meta.resolve(`${specifier}/package.json`)).href };
}

/**
 * commander imports these only to start subcommands that are programs of their own, which deputy has none of. Deno 2
 * would compile them at each start.
 */
const UNUSED_BY_COMMANDER = { "node:child_process": "./unused.js", "node:fs": "./unused.js" };

/** Copies commander into `folder`, since an import map does not reach into an npm package, and maps it there. */
function copyCommander(folder: string): Record<string, string> {
  const specifier = packagesImportedBy("lib/cli/program.ts").find((name) => name.startsWith("npm:commander@"))!;
  cpSync(new URL(".", import.meta.resolve(specifier)), join(folder, "commander"), { recursive: true });
  return { [specifier]: "./commander/index.js" };
}

/**
 * The bundler makes a `require` as soon as any chunk loads, which has Deno 2 compile most of Node's modules. The one
 * put in its place costs nothing until it is called, and cannot load a package from a `node_modules` nearby.
 */
function requireOnlyBuiltIns(outdir: string): void {
  const eager = 'import{createRequire as __deno_internal_createRequire} from "node:module";';
  const lazy = "var __deno_internal_createRequire=()=>(name)=>process.getBuiltinModule(name);";
  const chunk = readdirSync(outdir).map((name) => join(outdir, name))
    .find((path) => Deno.readTextFileSync(path).includes(eager));
  if (!chunk) throw new Error(`the bundler no longer writes ${eager}`);
  Deno.writeTextFileSync(chunk, Deno.readTextFileSync(chunk).replace(eager, lazy));
}

/** Bundles into `outdir`, and returns the entry file. */
async function bundle(
  outdir: string,
  standIns: StandIn[],
  { hasPrelude = false, hasLibrary = false } = {},
): Promise<string> {
  const source = await Deno.makeTempDir({ prefix: "deputy-build-" });
  const entries = hasLibrary ? ["deputy.js", "mod.js"] : ["deputy.js"];
  const replaced = standIns.flatMap(({ name, replaces }) => replaces.map((specifier) => [specifier, `./${name}.js`]));
  const files: Record<string, string> = {
    ...Object.fromEntries(standIns.map(({ name, text }) => [`${name}.js`, text])),
    "imports.json": JSON.stringify({
      imports: { ...Object.fromEntries(replaced), ...yamlAsModules(), ...copyCommander(source) },
      scopes: { "./commander/": UNUSED_BY_COMMANDER },
    }),
    "unused.js": "export default undefined;",
    "deputy.js": `import "${urlOf("cli.ts")}";`,
    "mod.js": `export * from "${urlOf("mod.ts")}";`,
  };
  try {
    for (const [name, text] of Object.entries(files)) await Deno.writeTextFile(join(source, name), text);
    await Deno.remove(outdir, { recursive: true }).catch(() => {});
    const importMap = ["--import-map", join(source, "imports.json")];
    const paths = entries.map((name) => join(source, name));
    await denoBundle(["--code-splitting", ...importMap, "--outdir", outdir, ...paths]);
  } finally {
    await Deno.remove(source, { recursive: true });
  }
  // The runtime that needs the prelude has no `process.getBuiltinModule`, and has Node's modules compiled already.
  if (!hasPrelude) requireOnlyBuiltIns(outdir);
  await mergeChunks(outdir, entries);
  if (!hasPrelude) return join(outdir, "deputy.js");
  await Deno.copyFile(join(ROOT, "scripts/prelude.js"), join(outdir, "prelude.js"));
  await Deno.writeTextFile(join(outdir, "main.js"), 'import "./prelude.js";\nimport "./deputy.js";\n');
  return join(outdir, "main.js");
}

async function release(targets: string[]): Promise<void> {
  const sums: string[] = [];
  for (const target of targets) {
    if (!TARGETS[target]) throw new Error(`${target} is not a target; there are ${Object.keys(TARGETS).join(", ")}`);
    const name = `deputy-${target}`;
    const ripgrep = await ripgrepFor(target);
    const entry = await bundle(
      join(dist, "bundle"),
      [...carrying(ripgrep, `export const gzipBase64 = "${pack(ripgrep)}";`), EVAL_SUITE],
    );
    await sh(Deno.execPath(), [
      ...COMPILE,
      V8_FLAGS,
      // A compiled Deno keeps that cache under a known name in the shared temporary folder, and runs what it finds there.
      "--no-code-cache",
      "--node-modules-dir=none",
      "--target",
      target,
      "--output",
      join(dist, name),
      entry,
    ], { cwd: cache });
    sums.push(`${createHash("sha256").update(await Deno.readFile(join(dist, name))).digest("hex")}  ${name}\n`);
  }
  await Deno.writeTextFile(join(dist, "SHA256SUMS"), sums.join(""));
}

/**
 * conda-forge's runtime looks for system libraries in `../lib` first, which in a checkout is under review. A path below
 * `/dev/null` cannot exist.
 */
function withoutLibraryPath(runtime: Uint8Array): Uint8Array {
  const [bytes, path] = [Buffer.from(runtime), "$ORIGIN/../lib"];
  const at = bytes.indexOf(`${path}\0`);
  if (at < 0) throw new Error(`the runtime has no library path ${path}`);
  bytes.write("/dev/null/".padEnd(path.length, "x"), at);
  return bytes;
}

/** Writes a program that loads each chunk beside `entry`, and fails if any does not load. */
async function chunkLoader(entry: string): Promise<string> {
  const programs = ["main.js", "deputy.js", "prelude.js"];
  const chunks = readdirSync(dirname(entry)).filter((name) => name.endsWith(".js") && !programs.includes(name));
  const lines = chunks.map((name) => `await import("./${name}").catch(failed("${name}"));`);
  const loader = join(dirname(entry), "load_chunks.js");
  await Deno.writeTextFile(
    loader,
    `import "./prelude.js";
    let failures = 0;
    const failed = (name) => (error) => {
      failures++;
      console.error(name, "does not load:", String(error).slice(-500));
    };
    ${lines.join("\n")}
    console.log(${chunks.length} - failures, "of ${chunks.length} chunks load");
    Deno.exit(failures ? 1 : 0);`,
  );
  return loader;
}

async function offline(checksChunks: boolean): Promise<void> {
  const prefix = join(cache, `deno-${OFFLINE_DENO}`);
  const deno = join(prefix, "bin", "deno");
  if (!existsSync(deno)) {
    await sh("micromamba", [
      "create",
      "--quiet",
      "--yes",
      "--prefix",
      prefix,
      "--channel",
      "conda-forge",
      `deno=${OFFLINE_DENO}`,
    ]).catch((cause) => {
      throw new Error("the offline build needs micromamba on the PATH, to fetch its compiler", { cause });
    });
  }
  // This runtime reads and checksums every module at each start, so what is large and seldom used rides behind it.
  const ripgrep = await ripgrepFor(Deno.build.target);
  const { size } = await Deno.stat(deno);
  let packed = pack(ripgrep);
  const modules = carrying(ripgrep, readingOwnBinary(size, packed.length));
  for (const standIn of seldomUsed()) {
    const { code, names } = await asCommonJs(standIn.text);
    const packedCode = pack(code);
    modules.push({ ...standIn, text: moduleInOwnBinary(size + packed.length, packedCode.length, names) });
    packed += packedCode;
  }
  const entry = await bundle(join(dist, "bundle"), modules, { hasPrelude: true });
  const runtime = await Deno.makeTempFile({ dir: dist });
  try {
    await Deno.writeFile(runtime, withoutLibraryPath(await Deno.readFile(deno)));
    await Deno.writeTextFile(runtime, packed, { append: true });
    // Away from the checkout, whose package.json this old compiler would follow.
    const env = { DENORT_BIN: runtime, DENO_DIR: join(cache, "deno-dir"), DENO_NO_PACKAGE_JSON: "1" };
    const compile = async (program: string, output: string): Promise<void> => {
      await Deno.remove(output).catch(() => {});
      // Here file locks need --unstable-fs, private certificate authorities --unstable-http, and `poll` --unstable-ffi.
      const unstable = ["--unstable-fs", "--unstable-http", "--unstable-ffi"];
      await sh(deno, [...COMPILE, V8_FLAGS, ...unstable, "--output", output, program], { env, cwd: cache });
      await Deno.chmod(output, 0o755);
    };
    await compile(entry, join(dist, "deputy"));
    if (checksChunks) {
      const loader = join(dist, "load-chunks");
      await compile(await chunkLoader(entry), loader);
      await sh(loader, []).finally(() => Deno.remove(loader));
    }
  } finally {
    await Deno.remove(runtime);
  }
}

async function npm(): Promise<void> {
  const outdir = join(dist, "npm");
  await bundle(outdir, [RIPGREP_FROM_PACKAGE, EVAL_SUITE], { hasLibrary: true });
  const launcher = await Deno.readTextFile(join(ROOT, "scripts/npm_launcher.sh"));
  await Deno.writeTextFile(join(outdir, "deputy"), launcher.replace("@V8_FLAGS@", V8_FLAGS), { mode: 0o755 });
}

const [kind, ...targets] = Deno.args;
await Deno.mkdir(cache, { recursive: true });
if (kind === "release") {
  await release(targets[0] === "all" ? Object.keys(TARGETS) : targets.length ? targets : [Deno.build.target]);
} else if (kind === "offline") await offline(targets.includes("--check"));
else if (kind === "npm") await npm();
else throw new Error("usage: compile.ts release [all | TARGET…] | offline [--check] | npm");
