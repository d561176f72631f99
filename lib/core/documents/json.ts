import { parse, type ValueNode } from "npm:@humanwhocodes/momoa@3.3.15";
import { BadInput, getErrorMessage } from "../bad_input.ts";
import { asFields, type Document, isTooDeep, type KeyPath, MAX_NESTING } from "../data.ts";

/** The line of a value, and of each value inside it. */
interface LineTree {
  line: number;
  children: Map<string, LineTree>;
}

/** Parses strict JSON. A key given twice is refused, because the first value, perhaps a deny list, would be lost. */
export function parseJson(text: string, path: string): Document {
  let root: ValueNode;
  try {
    root = parse(text).body;
  } catch (error) {
    if (error instanceof RangeError) throw tooDeep(path);
    const { line = 1 } = asFields(error);
    const cause = text.trim() ? getErrorMessage(error).replace(/\.? \(\d+:\d+\)$/, "") : "it is empty";
    const hint = /,\s*[}\]]|(^|[ \t])\/[/*]/m.test(text) ? " (JSON has no comments and no trailing commas)" : "";
    throw new BadInput(`${path}:${line}: not valid JSON: ${cause}${hint}`);
  }
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw new BadInput(`${path}:1: not valid JSON: ${getErrorMessage(error)}`);
  }
  if (isTooDeep(value)) throw tooDeep(path);
  const lineTree = buildLineTree(root, path);
  return { path, value, lineOf: (at) => lineOf(lineTree, at) };
}

function tooDeep(path: string): BadInput {
  return new BadInput(`${path}:1: nested more than ${MAX_NESTING} levels deep`);
}

function listChildren(node: ValueNode): [string, ValueNode][] {
  if (node.type === "Array") return node.elements.map(({ value }, index) => [String(index), value]);
  if (node.type !== "Object") return [];
  return node.members.map(({ name, value }) => [name.type === "String" ? name.value : name.name, value]);
}

function buildLineTree(node: ValueNode, path: string): LineTree {
  const children = new Map<string, LineTree>();
  for (const [key, child] of listChildren(node)) {
    if (children.has(key)) throw new BadInput(`${path}:${child.loc.start.line}: "${key}" is given twice; join the two`);
    children.set(key, buildLineTree(child, path));
  }
  return { line: node.loc.start.line, children };
}

function lineOf({ line, children }: LineTree, [key, ...rest]: KeyPath): number {
  const child = key === undefined ? undefined : children.get(String(key));
  return child ? lineOf(child, rest) : line;
}
