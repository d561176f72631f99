/**
 * The offline build: the release's bundle on an old Deno that can be its own runtime. At each start that Deno reads and
 * checksums all of a program's modules, but not the files of its npm packages. So the bundle goes in as a package.
 */
import { Buffer } from "node:buffer";
import { cpSync, existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { bundleForBinary, CACHE, COMPILE, DIST, V8_FLAGS } from "./build_parts.ts";
import { ROOT, sh } from "./shell.ts";

const OFFLINE_DENO = "1.41.0";

/** Here file locks need `fs`, private certificate authorities `http`, `poll` `ffi`, and a package from a folder `byonm`. */
const UNSTABLE = ["fs", "http", "ffi", "byonm"].map((feature) => `--unstable-${feature}`);

/** Names in the runtime that would lead to files outside the binary. */
const OUTSIDE_PATHS = [
  // conda-forge's build looks for system libraries here first, which in a checkout is under review.
  "$ORIGIN/../lib",
  // The packages seem to lie in a folder of this name in TMPDIR. The runtime makes it, and fails if TMPDIR is relative.
  "deno-compile-",
];

/** Overwrites each of `OUTSIDE_PATHS` with a path below `/dev/null`, which cannot exist. */
function withoutOutsidePaths(runtime: Uint8Array): Uint8Array {
  const bytes = Buffer.from(runtime);
  for (const path of OUTSIDE_PATHS) {
    const at = bytes.indexOf(path);
    if (at < 0) throw new Error(`the runtime does not name ${path}`);
    bytes.write("/dev/null/".padEnd(path.length, "x"), at);
  }
  return bytes;
}

async function installCompiler(): Promise<string> {
  const prefix = join(CACHE, `deno-${OFFLINE_DENO}`);
  const deno = join(prefix, "bin", "deno");
  if (existsSync(deno)) return deno;
  const args = ["create", "--quiet", "--yes", "--prefix", prefix, "--channel", "conda-forge", `deno=${OFFLINE_DENO}`];
  await sh("micromamba", args).catch((cause) => {
    throw new Error("the offline build needs micromamba on the PATH, to fetch its compiler", { cause });
  });
  return deno;
}

/** Compiles the bundle in `folder` to `output`. The binary runs `program`, which may import the bundle's chunks. */
async function compile(folder: string, program: string, output: string): Promise<void> {
  const deno = await installCompiler();
  const project = await Deno.makeTempDir({ prefix: "deputy-build-" });
  const files = {
    "package.json": JSON.stringify({ dependencies: { deputy: "*" } }),
    "node_modules/deputy/package.json": JSON.stringify({ type: "module" }),
    "node_modules/deputy/program.js": `import "./window.js";\n${program}`,
    // A package sees no `window`. Google's SDK would then use node:http, which is unreliable here, in place of `fetch`.
    "node_modules/deputy/window.js": "globalThis.window = globalThis;",
    "prelude.js": await Deno.readTextFile(join(ROOT, "scripts/prelude.js")),
    // Imported from a file, the package would be looked for on the disk, at the path where it was built.
    "main.js": `import "./prelude.js";\nimport "data:text/javascript,import 'npm:deputy/program.js'";`,
  };
  try {
    cpSync(folder, join(project, "node_modules/deputy"), { recursive: true });
    for (const [name, text] of Object.entries(files)) await Deno.writeTextFile(join(project, name), text);
    const env = { DENORT_BIN: join(project, "runtime"), DENO_DIR: join(CACHE, "deno-dir") };
    await Deno.writeFile(env.DENORT_BIN, withoutOutsidePaths(await Deno.readFile(deno)));
    await Deno.remove(output).catch(() => {});
    await sh(deno, [...COMPILE, V8_FLAGS, ...UNSTABLE, "--output", output, "main.js"], { env, cwd: project });
    await Deno.chmod(output, 0o755);
  } finally {
    await Deno.remove(project, { recursive: true });
  }
}

/** A program that loads each chunk in `folder`, and fails if any does not load. */
function loadingEachChunk(folder: string): string {
  const chunks = readdirSync(folder).filter((name) => name !== "deputy.js");
  return `let failures = 0;
    for (const name of ${JSON.stringify(chunks)}) {
      await import("./" + name).catch((error) => {
        failures++;
        console.error(name, "does not load:", String(error).slice(-500));
      });
    }
    console.log(${chunks.length} - failures, "of ${chunks.length} chunks load");
    Deno.exit(failures ? 1 : 0);`;
}

export async function offline(checksChunks: boolean): Promise<void> {
  const folder = dirname(await bundleForBinary(Deno.build.target));
  await compile(folder, 'import "./deputy.js";', join(DIST, "deputy"));
  if (!checksChunks) return;
  const loader = join(DIST, "load-chunks");
  await compile(folder, loadingEachChunk(folder), loader);
  await sh(loader, []).finally(() => Deno.remove(loader));
}
