import { basename, dirname, join, resolve } from "node:path";
import { BadInput, problemWith } from "../../core/bad_input.ts";
import type { Document } from "../../core/data.ts";
import { type Definition, locateField } from "../../core/definitions/definition.ts";
import type { ParseYaml } from "../../core/definitions/frontmatter.ts";
import { type Origin, parseAgentFile, parseAgentsTable, type ParsedDefinition } from "../../core/definitions/parse.ts";
import type { Diagnostic } from "../../core/documents/diagnostic.ts";
import type { JsonSchema } from "../../core/schemas/output.ts";
import { exists, readText, realPath, tryStat } from "../files.ts";
import { CHECKOUT, type ProjectFiles } from "./project_files.ts";
import { listConfigFolder, mayHoldMarkdown } from "../undecoded_names.ts";

/** The agent files in a folder and below it, or the file itself. Links are followed, each folder once. */
export function agentFilesIn(path: string, files: ProjectFiles = CHECKOUT, seen = new Set<string>()): string[] {
  const { onDisk } = files;
  if (!tryStat(onDisk(path))?.isDirectory) {
    // Skips a README, macOS's `._` files and Emacs's `.#` locks.
    const isAgent = /^(?!readme\.md$|\._|\.#).*\.md$/is.test(basename(path));
    return isAgent && exists(onDisk(path)) ? [path] : [];
  }
  const real = realPath(onDisk(path), path);
  if (seen.has(real)) return [];
  seen.add(real);
  return listConfigFolder(real, mayHoldMarkdown, path).filter(({ name }) => name !== ".git" && name !== "node_modules")
    .flatMap(({ name }) => agentFilesIn(join(path, name), files, seen));
}

/** A file that cannot be read is a diagnostic like any other. */
export async function readAgentFile(origin: Origin, project: ProjectFiles = CHECKOUT): Promise<ParsedDefinition> {
  let text: string;
  try {
    text = readText(project.onDisk(origin.path), origin.path);
  } catch (error) {
    return { servers: {}, diagnostics: [toDiagnostic(error, origin.path, 1, "unreadable")] };
  }
  const bases: Bases = [dirname(origin.path), origin.projectDir ?? origin.pluginDir ?? dirname(dirname(origin.path))];
  return await withSchema(await parseLoadingYaml(text, origin), bases, project);
}

let yamlParser: Promise<ParseYaml> | undefined;

/** Loads the YAML parser at the first file that asks for it, and then reads that file again. */
async function parseLoadingYaml(text: string, origin: Origin): Promise<ParsedDefinition> {
  if (!yamlParser) {
    const parsed = parseAgentFile(text, origin, () => {
      yamlParser ??= import("../../core/documents/yaml.ts").then(({ tryYaml }) => tryYaml);
      return { error: "the parser is not loaded", line: 1 };
    });
    if (!yamlParser) return parsed;
  }
  return parseAgentFile(text, origin, await yamlParser);
}

export async function readAgentsFlag(value: string, cwd: string): Promise<ParsedDefinition[]> {
  const { readJsonFlag } = await import("../json_files.ts");
  return await Promise.all(
    parseAgentsTable(readJsonFlag("--agents", value)).map((parsed) => withSchema(parsed, [cwd], CHECKOUT)),
  );
}

/** The folders that a relative path is tried from, in order. */
type Bases = [string, ...string[]];

/** Reads and checks `outputSchema`. A path is tried from each of `bases`. */
async function withSchema(parsed: ParsedDefinition, bases: Bases, project: ProjectFiles): Promise<ParsedDefinition> {
  const { definition, schemaPath } = parsed;
  if (!definition || (schemaPath === undefined && definition.outputSchema === undefined)) return parsed;
  try {
    const document = schemaPath === undefined ? inlineSchema(definition) : await schemaFile(schemaPath, bases, project);
    const problem = (await import("../../core/schemas/schema.ts")).schemaProblem(document.value);
    const place = schemaPath === undefined ? "" : `${document.path}:${document.lineOf(problem?.at ?? [])}: `;
    if (problem) throw new BadInput(`${place}${problem.at.join(".") || "the schema"} ${problem.message}`);
    return { ...parsed, definition: { ...definition, outputSchema: document.value as JsonSchema } };
  } catch (error) {
    const diagnostic = toDiagnostic(error, definition.path, definition.lines.outputSchema ?? 1, "bad-value");
    return {
      servers: {},
      diagnostics: [...parsed.diagnostics, { ...diagnostic, message: `outputSchema: ${diagnostic.message}` }],
    };
  }
}

function inlineSchema(definition: Definition): Document {
  return { path: locateField(definition, "outputSchema"), value: definition.outputSchema, lineOf: () => 1 };
}

async function schemaFile(given: string, bases: Bases, project: ProjectFiles): Promise<Document> {
  const first = resolve(bases[0], given);
  const candidates = bases.map((base) => resolve(base, given));
  if (!exists(project.onDisk(first))) await project.complete();
  const path = candidates.find((candidate) => exists(project.onDisk(candidate))) ?? first;
  return (await import("../json_files.ts")).readJson(project.onDisk(path), path);
}

function toDiagnostic(error: unknown, path: string, line: number, code: string): Diagnostic {
  return { path, line, severity: "error", code, message: problemWith(path, error) };
}
