/** Makes the minified, split bundle that every build packs. */
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { cutOutBaseClient } from "./base_client.ts";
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

function packagesImportedBy(path: string): string[] {
  return Deno.readTextFileSync(join(ROOT, path)).match(/(?<=from ")npm:[^"]+/g)!;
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

/** Imports that the bundle does without, and what takes the place of each. */
const REPLACED_IMPORTS: [pattern: RegExp, replacement: string][] = [
  // The bundler makes a `require` as soon as any chunk loads, which has Deno 2 compile most of Node's modules. This one
  // costs nothing until it is called, and cannot load a package from a `node_modules` nearby.
  [
    /import\{createRequire as (__deno_internal_createRequire)\} from "node:module";/,
    "var $1=()=>(name)=>process.getBuiltinModule(name);",
  ],
  // AWS's SDK imports this function, which Deno 1.41 has only as a global.
  [/import\{getRandomValues as ([\w$]+)\}from"node:crypto";/, "var $1=(array)=>crypto.getRandomValues(array);"],
];

function replaceImports(outdir: string): void {
  for (const [pattern, replacement] of REPLACED_IMPORTS) {
    const chunk = readdirSync(outdir).map((name) => join(outdir, name))
      .find((path) => pattern.test(Deno.readTextFileSync(path)));
    if (!chunk) throw new Error(`the bundler no longer writes ${pattern.source}`);
    Deno.writeTextFileSync(chunk, Deno.readTextFileSync(chunk).replace(pattern, replacement));
  }
}

async function baseClient(): Promise<StandIn> {
  const specifier = packagesImportedBy("lib/host/providers/anthropic.ts")[0]!;
  return { name: "base_client", replaces: [specifier], text: await cutOutBaseClient(specifier) };
}

/** Bundles into `outdir`, and returns the entry file. */
export async function bundle(
  outdir: string,
  ofThisBuild: StandIn[],
  { hasLibrary = false } = {},
): Promise<string> {
  const standIns = [...ofThisBuild, await baseClient()];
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
  replaceImports(outdir);
  await mergeChunks(outdir, entries);
  return join(outdir, "deputy.js");
}
