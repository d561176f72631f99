/** The offline build: the bundle on an old Deno that can be its own runtime, with what is seldom used packed behind it. */
import { Buffer } from "node:buffer";
import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { CACHE, carrying, COMPILE, DIST, EVAL_SUITE, pack, ripgrepFor, V8_FLAGS } from "./build_parts.ts";
import { bundle, denoBundle, packagesImportedBy, type StandIn, urlOf } from "./bundle.ts";
import { sh } from "./shell.ts";

const OFFLINE_DENO = "1.41.0";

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

export async function offline(checksChunks: boolean): Promise<void> {
  const prefix = join(CACHE, `deno-${OFFLINE_DENO}`);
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
  const entry = await bundle(join(DIST, "bundle"), modules, { hasPrelude: true });
  const runtime = await Deno.makeTempFile({ dir: DIST });
  try {
    await Deno.writeFile(runtime, withoutLibraryPath(await Deno.readFile(deno)));
    await Deno.writeTextFile(runtime, packed, { append: true });
    // Away from the checkout, whose package.json this old compiler would follow.
    const env = { DENORT_BIN: runtime, DENO_DIR: join(CACHE, "deno-dir"), DENO_NO_PACKAGE_JSON: "1" };
    const compile = async (program: string, output: string): Promise<void> => {
      await Deno.remove(output).catch(() => {});
      // Here file locks need --unstable-fs, private certificate authorities --unstable-http, and `poll` --unstable-ffi.
      const unstable = ["--unstable-fs", "--unstable-http", "--unstable-ffi"];
      await sh(deno, [...COMPILE, V8_FLAGS, ...unstable, "--output", output, program], { env, cwd: CACHE });
      await Deno.chmod(output, 0o755);
    };
    await compile(entry, join(DIST, "deputy"));
    if (checksChunks) {
      const loader = join(DIST, "load-chunks");
      await compile(await chunkLoader(entry), loader);
      await sh(loader, []).finally(() => Deno.remove(loader));
    }
  } finally {
    await Deno.remove(runtime);
  }
}
