/** Reads a workflow script without running it: its `meta`, the agent types that it names, and what is wrong with it. */
import * as v from "npm:valibot@1.6.0";
import { getErrorMessage } from "../../core/bad_input.ts";
import { asFields, quote } from "../../core/data.ts";
import type { Diagnostic } from "../../core/documents/diagnostic.ts";
import { type AnyNode, listNodes, parseTree, type Program } from "./script_tree.ts";

export interface WorkflowScript {
  name: string;
  description: string;
  whenToUse?: string;
  phases?: { title: string; detail?: string; model?: string }[];
  /** As it is shown to users. */
  path: string;
  source: string;
}

export interface ParsedScript {
  /** Absent if there is an error. */
  script?: WorkflowScript;
  /** If there is an error, the name that it seems to give itself. */
  guessedName?: string;
  /** Each `agentType` whose value is written out. */
  agentTypes: { type: string; line: number }[];
  diagnostics: Diagnostic[];
}

const MAX_SCRIPT_CHARACTERS = 524_288;

const TEXT = v.string("must be a string");
const REQUIRED_TEXT = v.pipe(TEXT, v.check((text) => text.trim() !== "", "must not be empty"));
const PHASE = v.object({ title: TEXT, detail: v.optional(TEXT), model: v.optional(TEXT) }, "needs a title");
const META = v.object({
  name: REQUIRED_TEXT,
  description: REQUIRED_TEXT,
  whenToUse: v.optional(TEXT),
  phases: v.optional(v.array(PHASE, "must be a list")),
}, "is required");

const NO_IMPORTS = "a workflow cannot import anything";
const NO_EXPORTS = "a workflow exports only meta, and gives its result with return";
const REFUSED: Partial<Record<AnyNode["type"], string>> = {
  ImportDeclaration: NO_IMPORTS,
  ImportExpression: NO_IMPORTS,
  ExportNamedDeclaration: NO_EXPORTS,
  ExportDefaultDeclaration: NO_EXPORTS,
  ExportAllDeclaration: NO_EXPORTS,
};

class ScriptFault extends Error {
  constructor(readonly line: number, message: string, readonly fix?: string) {
    super(message);
  }
}

export function parseScript(source: string, path: string): ParsedScript {
  try {
    const program = readProgram(source);
    const meta = readMeta(program);
    const body = program.body.slice(1).flatMap(listNodes);
    for (const node of body) {
      const isImportMeta = node.type === "MetaProperty" && node.meta.name === "import";
      const refusal = isImportMeta ? NO_IMPORTS : REFUSED[node.type];
      if (refusal) throw new ScriptFault(getLine(node), refusal);
    }
    const agentTypes = body.flatMap(readAgentType).sort((a, b) => a.line - b.line);
    return { script: { ...meta, path, source }, agentTypes, diagnostics: [] };
  } catch (error) {
    if (!(error instanceof ScriptFault)) throw error;
    const { line, message, fix } = error;
    const diagnostic: Diagnostic = { path, line, severity: "error", code: "bad-workflow", message, ...fix && { fix } };
    return { guessedName: guessName(source), agentTypes: [], diagnostics: [diagnostic] };
  }
}

/** A broken script must keep its name, or a request for it would reach another script, or the model. */
function guessName(source: string): string | undefined {
  const start = source.search(/\bexport\s+const\s+meta\b/);
  return start < 0 ? undefined : /\bname["']?\s*:\s*["'`]([^"'`\n]+)["'`]/.exec(source.slice(start))?.[1];
}

function getLine(node: AnyNode | undefined): number {
  return node?.loc?.start.line ?? 1;
}

function readProgram(source: string): Program {
  if (source.length > MAX_SCRIPT_CHARACTERS) {
    throw new ScriptFault(1, `the script is longer than the limit of ${MAX_SCRIPT_CHARACTERS} characters`);
  }
  try {
    return parseTree(source);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    const line = Number(asFields(asFields(error).loc).line);
    const reason = describeSyntaxError(error, source);
    throw new ScriptFault(line, `not valid JavaScript: ${reason}`, "write strict JavaScript, with no TypeScript");
  }
}

/** The parser's message, with plain words in place of those that only its authors use. */
function describeSyntaxError(error: SyntaxError, source: string): string {
  const { pos, loc } = asFields(error);
  const column = Number(asFields(loc).column) + 1;
  const found = /^(?:[\w$]+|\S)/u.exec(source.slice(Number(pos)))?.[0];
  const said = getErrorMessage(new SyntaxError(error.message.replace(/ \(\d+:\d+\)$/, "")));
  if (said.startsWith("Unexpected")) {
    return found ? `${quote(found)} at column ${column} is out of place` : "it ends before each bracket is closed";
  }
  if (said.endsWith("rvalue")) return `what starts at column ${column} cannot be given a value`;
  return said.replace(/^Unterminated (string|template|comment|regular expression).*/, "a $1 is never closed")
    .replace(/^Unsyntactic (\w+)/, "$1 is outside a loop");
}

function readMeta({ body: [first] }: Program): v.InferOutput<typeof META> {
  const statement = first?.type === "ExportNamedDeclaration" ? first.declaration : undefined;
  const isConst = statement?.type === "VariableDeclaration" && statement.kind === "const";
  const [meta, other] = isConst ? statement.declarations : [];
  if (meta?.id.type !== "Identifier" || meta.id.name !== "meta" || meta.init?.type !== "ObjectExpression") {
    throw new ScriptFault(getLine(first), "the first statement must be export const meta = { name, description }");
  }
  if (other) throw new ScriptFault(getLine(other), NO_EXPORTS);
  const { success, output, issues } = v.safeParse(META, readLiteral(meta.init));
  if (success) return output;
  const key = issues[0].path?.[0].key;
  const property = meta.init.properties.findLast((one) => readKey(one) === key);
  throw new ScriptFault(getLine(property ?? meta), `meta.${v.getDotPath(issues[0])} ${issues[0].message}`);
}

function readLiteral(node: AnyNode): unknown {
  const text = readText(node);
  if (text !== undefined) return text;
  if (node.type === "Literal") return node.value;
  if (node.type === "UnaryExpression" && node.operator === "-" && node.argument.type === "Literal") {
    return -Number(node.argument.value);
  }
  if (node.type === "ArrayExpression") return node.elements.map((element) => element && readLiteral(element));
  if (node.type === "ObjectExpression") return Object.fromEntries(node.properties.map(readEntry));
  return refuseComputed(node);
}

function readEntry(node: AnyNode): [string, unknown] {
  const key = readKey(node);
  return node.type === "Property" && key !== undefined ? [key, readLiteral(node.value)] : refuseComputed(node);
}

function refuseComputed(node: AnyNode): never {
  throw new ScriptFault(getLine(node), "meta must be a literal", "write each value out, with no variable or call");
}

/** The value of a string literal, or of backticks with nothing to fill in. */
function readText(node: AnyNode): string | undefined {
  if (node.type === "Literal" && typeof node.value === "string") return node.value;
  if (node.type === "TemplateLiteral" && !node.expressions.length) return node.quasis[0]?.value.cooked ?? undefined;
}

function readKey(node: AnyNode): string | undefined {
  if (node.type !== "Property" || node.computed) return undefined;
  return node.key.type === "Identifier" ? node.key.name : String(readLiteral(node.key));
}

function readAgentType(node: AnyNode): ParsedScript["agentTypes"] {
  const type = node.type === "Property" && readKey(node) === "agentType" ? readText(node.value) : undefined;
  return type === undefined ? [] : [{ type, line: getLine(node) }];
}
