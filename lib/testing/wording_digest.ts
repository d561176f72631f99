/** A digest of all that deputy can say to a model, including the phrases that no journal of the corpus shows. */
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import ts from "npm:typescript@5.9.3";
import { BUNDLED } from "../core/definitions/bundled.ts";
import { TOOLS } from "../core/tools/table.ts";
import { digestText } from "../core/text/digest.ts";

const LIB = fileURLToPath(new URL("..", import.meta.url));

/** Covers each `*wording.ts` under `root`, the bundled agents' prompts and the built-in tools. */
export function digestWording(root = LIB): string {
  const files = readdirSync(root, { recursive: true, encoding: "utf8" }).filter((path) => path.endsWith("wording.ts"));
  // Sorted by content, so that moving a file changes nothing.
  const texts = files.map((path) => JSON.stringify(listTexts(Deno.readTextFileSync(join(root, path))))).sort();
  const prompts = BUNDLED.map(({ name, description, body }) => [name, description, body]);
  const tools = Object.entries(TOOLS).map(([name, tool]) => [name, ...Object.values(tool)]);
  return digestText(JSON.stringify([texts, prompts, tools]));
}

/** The values of a module's literals, in order. Imports, types and the keys of objects are left out. */
function listTexts(source: string): string[] {
  const texts: string[] = [];
  const visit = (node: ts.Node): void => {
    if (ts.isImportDeclaration(node) || ts.isExportDeclaration(node) || ts.isTypeNode(node)) return;
    if (ts.isPropertyAssignment(node)) return visit(node.initializer);
    if (!isText(node)) return ts.forEachChild(node, visit);
    const inserted: ts.Node[] = [];
    texts.push(joinText(node, inserted));
    inserted.forEach(visit);
  };
  visit(ts.createSourceFile("wording.ts", source, ts.ScriptTarget.Latest));
  return texts;
}

function isText(node: ts.Node): boolean {
  return ts.isLiteralExpression(node) || ts.isTemplateExpression(node) || isSum(node);
}

function isSum(node: ts.Node): node is ts.BinaryExpression {
  return ts.isBinaryExpression(node) && node.operatorToken.kind === ts.SyntaxKind.PlusToken;
}

/** Gives the same text wherever it is split with `+`. An expression in it becomes a NUL, and is added to `inserted`. */
function joinText(node: ts.Node, inserted: ts.Node[]): string {
  if (ts.isLiteralExpression(node)) return node.text;
  if (isSum(node)) return joinText(node.left, inserted) + joinText(node.right, inserted);
  if (ts.isTemplateExpression(node)) {
    const spans = node.templateSpans.map(({ expression, literal }) => joinText(expression, inserted) + literal.text);
    return node.head.text + spans.join("");
  }
  inserted.push(node);
  return "\0";
}
