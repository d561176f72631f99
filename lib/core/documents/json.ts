import { parse, type ValueNode } from "npm:@humanwhocodes/momoa@3.3.15";
import { BadInput } from "../bad_input.ts";
import { asFields, type Document, isTooDeep, type KeyPath, MAX_NESTING, quote } from "../data.ts";

/** The line of a value, and of each value inside it. */
interface LineTree {
  line: number;
  children: Map<string, LineTree>;
}

/** Parses strict JSON. A key given twice is refused, because the first value, perhaps a deny list, would be lost. */
export function parseJson(text: string, path: string): Document {
  let root: ValueNode;
  let value: unknown;
  try {
    root = parse(text).body;
    value = JSON.parse(text);
  } catch (error) {
    if (error instanceof RangeError) throw tooDeep(path);
    const { line = 1, column = 1, offset = 0 } = asFields(error);
    throw new BadInput(`${path}:${line}: not valid JSON: ${describeMistake(text, Number(offset), Number(column))}`);
  }
  if (isTooDeep(value)) throw tooDeep(path);
  const lineTree = buildLineTree(root, path);
  return { path, value, lineOf: (at) => lineOf(lineTree, at) };
}

/** What is wrong where the parser gave up, and how to mend it. It quotes no value, which could be a secret. */
function describeMistake(text: string, offset: number, column: number): string {
  if (!text.trim()) return "it is empty";
  const native = readNativeComplaint(text);
  if (/Bad (escaped|Unicode)/.test(native)) return `a backslash near column ${column} starts no escape; write it twice`;
  if (native.includes("Bad control")) return "a line break or a tab is inside quotes; close them, or write \\n or \\t";
  if (native.includes("end of JSON") || native.includes(`at position ${text.length}`)) {
    return "it ends too early; close each bracket and quote";
  }
  const [found = ""] = text.slice(offset, offset + 2);
  const [place, before] = [`at column ${column}`, text.slice(0, offset).trimEnd().at(-1) ?? ""];
  if (/[/#]/.test(found)) return `JSON has no comments; remove the one ${place}`;
  if (/[}\]]/.test(found) && before === ",") return `JSON has no trailing commas; remove the one before the ${found}`;
  if (/['‘’“”]/.test(found)) return `the quote ${place} must be a plain double quote`;
  if (/\p{L}/u.test(found)) return `the word ${place} needs double quotes around it`;
  if (found === "{" && native.includes("after JSON")) return "a second value starts here, where one is expected";
  if (/["{[]/.test(found) && /["}\]\w]/.test(before)) {
    return `a comma, a colon or a closing quote is missing before column ${column}`;
  }
  return `${quote(found)} ${place} is out of place; check the commas, colons and brackets before it`;
}

/** `JSON.parse` names some mistakes that the other parser only locates. */
function readNativeComplaint(text: string): string {
  try {
    JSON.parse(text);
    return "";
  } catch (error) {
    return String(error);
  }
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
