/** Reads names, doc comments and constants from the source, so that the program need not carry its own reference. */
import { join } from "node:path";
import ts from "npm:typescript@5.9.3";
import { ROOT } from "../shell.ts";

/** A key of a table, a field of a type or an item of a list. `comment` is empty if it has no doc comment. */
export interface Member {
  name: string;
  comment: string;
}

/** A tag in a doc comment, such as `@limit`, and the declaration that it is on. */
export interface Tag {
  text: string;
  node: ts.Node;
}

export function parseSource(path: string, text = Deno.readTextFileSync(join(ROOT, path))): ts.SourceFile {
  return ts.createSourceFile(path, text, ts.ScriptTarget.Latest, true);
}

function listNodes(root: ts.Node): ts.Node[] {
  const nodes = [root];
  ts.forEachChild(root, (child) => void nodes.push(...listNodes(child)));
  return nodes;
}

/** The text of the doc comment just before `node`, as one line for its prose and one for each tag. */
function readComment(node: ts.Node): string[] {
  const { text } = node.getSourceFile();
  // TypeScript calls a comment trailing if it is on the line of the token before it.
  const range = (ts.getLeadingCommentRanges(text, node.pos) ?? ts.getTrailingCommentRanges(text, node.pos))?.at(-1);
  if (!range || !text.startsWith("/**", range.pos)) return [""];
  const lines = text.slice(range.pos + 3, range.end - 2).split("\n").map((line) => line.trim().replace(/^\* ?/, ""));
  return ` ${lines.join(" ")}`.split(/ (?=@[a-z])/).map((part) => part.trim());
}

function readName(node: ts.Node): string | undefined {
  const name = ts.isStringLiteral(node) ? node : "name" in node ? node.name as ts.Node : undefined;
  return name && (ts.isIdentifier(name) || ts.isStringLiteral(name)) ? name.text : undefined;
}

/** The members of the first table, list, interface or union of strings in `root`, past any type annotation. */
function findMembers(root: ts.Node): readonly ts.Node[] {
  const value = ts.isVariableDeclaration(root) ? root.initializer : ts.isFunctionDeclaration(root) ? root.body : root;
  for (const node of value ? listNodes(value) : []) {
    if (ts.isObjectLiteralExpression(node)) return node.properties;
    if (ts.isArrayLiteralExpression(node)) return node.elements;
    if (ts.isInterfaceDeclaration(node)) return node.members;
    if (ts.isUnionTypeNode(node)) return node.types.filter(ts.isLiteralTypeNode).map(({ literal }) => literal);
  }
  return [];
}

/** The members of the declaration `name`, or with `keys`, of the table that those lead to inside it. */
export function readMembers(file: ts.SourceFile, name: string, ...keys: string[]): Member[] {
  let nodes: readonly ts.Node[] = file.statements.flatMap((statement): readonly ts.Node[] =>
    ts.isVariableStatement(statement) ? statement.declarationList.declarations : [statement]
  );
  for (const key of [name, ...keys]) {
    const found = nodes.find((node) => readName(node) === key);
    nodes = found ? findMembers(found) : [];
    if (!nodes.length) throw new Error(`${file.fileName} has no table called ${key}`);
  }
  return nodes.flatMap((node) => {
    const name = readName(node);
    return name ? [{ name, comment: readComment(node)[0] ?? "" }] : [];
  });
}

/** Each `@tag` on a statement or a key of `file`, in order. */
export function readTags(file: ts.SourceFile, tag: string): Tag[] {
  return listNodes(file).filter((node) => ts.isStatement(node) || ts.isPropertyAssignment(node)).flatMap((node) =>
    readComment(node).filter((part) => part.startsWith(`@${tag} `))
      .map((part) => ({ text: part.slice(tag.length + 2), node }))
  );
}

/** The value of a constant, or of one of its keys, and the constant's name. */
export function readNumber(node: ts.Node): { name: string; value: number } {
  const constant = ts.findAncestor(node, ts.isVariableStatement)?.declarationList.declarations[0];
  const initializer = ts.isPropertyAssignment(node) ? node.initializer : constant?.initializer;
  if (!constant || !initializer) throw new Error(`${node.getSourceFile().fileName}: a limit must be a constant`);
  return { name: constant.name.getText(), value: evaluate(initializer) };
}

function evaluate(node: ts.Expression): number {
  if (ts.isNumericLiteral(node)) return Number(node.text);
  if (ts.isBinaryExpression(node)) {
    const operator = node.operatorToken.getText();
    if (operator === "*") return evaluate(node.left) * evaluate(node.right);
    if (operator === "**") return evaluate(node.left) ** evaluate(node.right);
  }
  throw new Error(`${node.getSourceFile().fileName}: ${node.getText()} is not a number, a product or a power`);
}
