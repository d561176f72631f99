/**
 * Joins the chunks that are nearly always loaded together. The bundler makes a chunk for each set of importers, which
 * is 150 for a run of one turn, and resolving and linking those costs more than the little that they leave unloaded.
 */
import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { rolldown } from "npm:rolldown@1.6.0";

/** Each group has the chunks of these source files, and all that they import and no earlier group has. */
const GROUPS: Record<string, string[]> = {
  start: ["deputy"],
  agents: ["agent_files"],
  session: ["run"],
  client: ["anthropic"],
  tools: ["built_in", "locate"],
};

/** Rewrites the bundle in `folder`. The files of `entries` keep their names and exports. */
export async function mergeChunks(folder: string, entries: string[]): Promise<void> {
  const groupOf = new Map<string, string>();
  const add = (chunk: string, group: string): void => {
    if (groupOf.has(chunk)) return;
    groupOf.set(chunk, group);
    const imports = Deno.readTextFileSync(join(folder, chunk)).matchAll(/\b(?:from|import) ?"\.\/([^"]+)"/g);
    for (const [, imported = ""] of imports) add(imported, group);
  };
  for (const [group, sources] of Object.entries(GROUPS)) {
    for (const source of sources) {
      const chunks = readdirSync(folder).filter((name) => name.replace(/(-\w{8})?\.js$/, "") === source);
      if (chunks.length !== 1) throw new Error(`${chunks.length} chunks are named after ${source}.ts`);
      for (const chunk of chunks) add(chunk, group);
    }
  }
  // The program awaits its commands at its top level, so none of them may import the chunk that it is in.
  groupOf.delete("deputy.js");

  const build = await rolldown({
    input: entries.map((name) => join(folder, name)),
    external: /^node:/,
    platform: "neutral",
    preserveEntrySignatures: "allow-extension",
  });
  const { output } = await build.generate({
    minify: true,
    // V8 reads a source that is all ASCII faster.
    charset: "ascii",
    codeSplitting: {
      groups: [{
        debugName: "startup",
        name: (path) => groupOf.get(basename(path)),
        includeDependenciesRecursively: false,
      }],
    },
  }).finally(() => build.close());
  for (const name of readdirSync(folder)) await Deno.remove(join(folder, name));
  for (const file of output) {
    if (file.type === "chunk") await Deno.writeTextFile(join(folder, file.fileName), file.code);
  }
}
