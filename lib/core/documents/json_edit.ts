import { parse, type ValueNode } from "npm:@humanwhocodes/momoa@3.3.15";
import { BadInput } from "../bad_input.ts";
import { parseJson } from "./json.ts";

/**
 * The JSON text with `value` at `keys`, unless something is there already. It only inserts, so the layout, the order of
 * keys and the spelling of numbers stay as they were. `path` names the file in errors.
 */
export function withDefault(text: string, path: string, keys: readonly string[], value: unknown): string {
  parseJson(text, path);
  let node: ValueNode = parse(text).body;
  for (const [depth, key] of keys.entries()) {
    if (node.type !== "Object") {
      const name = keys.slice(0, depth).join(".") || "the file";
      throw new BadInput(`${path}:${node.loc.start.line}: ${name} must be an object`);
    }
    const found: ValueNode | undefined = node.members.find(({ name }) => name.type === "String" && name.value === key)
      ?.value;
    if (found) {
      node = found;
      continue;
    }
    const nested = keys.slice(depth + 1).reduceRight((inner, outer) => ({ [outer]: inner }), value);
    const newline = text.includes("\r\n") ? "\r\n" : "\n";
    const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
    const lineAt = (level: number): string => newline + indent.repeat(level);
    const member = `\n${JSON.stringify(key)}: ${JSON.stringify(nested, null, indent)}`
      .replaceAll("\n", lineAt(depth + 1));
    const last = node.members.at(-1);
    const at = last ? last.loc.end.offset : node.loc.start.offset + 1;
    const isClosedHere = /^[ \t]*\}/.test(text.slice(at));
    return text.slice(0, at) + (last ? "," : "") + member + (isClosedHere ? lineAt(depth) : "") + text.slice(at);
  }
  return text;
}
