/** Makes the minified, split bundle that every build packs. */
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { mergeChunks } from "./merge_chunks.ts";
import { ROOT, sh } from "./shell.ts";
// These have `commander` and `yaml` installed, so that their files can be found.
import "../lib/cli/unsupported_flags.ts";
import "../lib/core/documents/yaml.ts";

/** A module that a build puts in place of others. */
export interface StandIn {
  name: string;
  /** The specifiers that lead to it. */
  replaces: string[];
  text: string;
}

export function urlOf(path: string): string {
  return pathToFileURL(join(ROOT, path)).href;
}

export function packagesImportedBy(path: string): string[] {
  return Deno.readTextFileSync(join(ROOT, path)).match(/(?<=from ")npm:[^"]+/g)!;
}

export async function denoBundle(args: string[]): Promise<void> {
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
export async function bundle(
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
  // The runtime that needs the prelude has Node's modules compiled already.
  if (!hasPrelude) requireOnlyBuiltIns(outdir);
  await mergeChunks(outdir, entries);
  if (!hasPrelude) return join(outdir, "deputy.js");
  await Deno.copyFile(join(ROOT, "scripts/prelude.js"), join(outdir, "prelude.js"));
  await Deno.writeTextFile(join(outdir, "main.js"), 'import "./prelude.js";\nimport "./deputy.js";\n');
  return join(outdir, "main.js");
}
