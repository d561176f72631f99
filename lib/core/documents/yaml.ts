import {
  type Alias,
  type Document as Tree,
  isNode,
  LineCounter,
  parseDocument,
  type Scalar,
  visit,
} from "npm:yaml@2.9.1";
import { BadInput, getErrorMessage } from "../bad_input.ts";
import { type Document, isTooDeep, type KeyPath, MAX_NESTING, quote } from "../data.ts";

export type YamlResult = Omit<Document, "path"> | { error: string; line: number };

/**
 * Parses strict YAML. Keys stay as typed, so the agent id `0.10` is not the number 0.1. With the `failsafe` schema, values
 * do too.
 */
export function tryYaml(text: string, schema: "core" | "failsafe" = "core"): YamlResult {
  const tooDeep = { error: `nested more than ${MAX_NESTING} levels deep`, line: 1 };
  const lineCounter = new LineCounter();
  try {
    const document = parseDocument(text.replace(/\r(?!\n)/g, "\n"), {
      lineCounter,
      ...schema === "failsafe" && { schema },
      stringKeys: true,
      uniqueKeys: false,
      prettyErrors: false,
      logLevel: "error",
    });
    const [problem] = document.errors;
    if (problem?.code === "RESOURCE_EXHAUSTION") return tooDeep;
    if (problem) return { error: problem.message, line: lineCounter.linePos(problem.pos[0]).line };
    const repeated = repeatedKey(document);
    if (repeated) {
      return {
        error: `${quote(repeated.value)} is given twice`,
        line: lineCounter.linePos(repeated.range?.[0] ?? 0).line,
      };
    }
    const stray = strayAlias(document);
    if (stray) {
      const error = `*${stray.source} names no anchor; quote a value that starts with *`;
      return { error, line: lineCounter.linePos(stray.range?.[0] ?? 0).line };
    }
    const value: unknown = document.toJS();
    const lineOf = (at: KeyPath): number => {
      const node = document.getIn(at, true);
      if (isNode(node) && node.range) return lineCounter.linePos(node.range[0]).line;
      return at.length ? lineOf(at.slice(0, -1)) : 1;
    };
    return isTooDeep(value) ? tooDeep : { value, lineOf };
  } catch (error) {
    return error instanceof RangeError ? tooDeep : { error: getErrorMessage(error), line: 1 };
  }
}

/** The first key that a map has twice. The library's own check takes quadratic time. */
function repeatedKey(document: Tree): Scalar | undefined {
  let repeated: Scalar | undefined;
  visit(document, {
    Map(_, map): void {
      const seen = new Set<unknown>();
      for (const key of map.items.map(({ key }) => key as Scalar)) {
        if (seen.has(key.value)) repeated ??= key;
        seen.add(key.value);
      }
    },
  });
  return repeated;
}

/** The first alias with no anchor before it, such as an unquoted `*-reviewer`. The library's own error has no line. */
function strayAlias(document: Tree): Alias | undefined {
  const anchors = new Set<string | undefined>();
  let stray: Alias | undefined;
  visit(document, {
    Value: (_, { anchor }) => void anchors.add(anchor),
    Alias(_, alias): void {
      if (!anchors.has(alias.source)) stray ??= alias;
    },
  });
  return stray;
}

/** Like `tryYaml`, but throws `BadInput`. */
export function parseYaml(text: string, path: string, schema?: "core" | "failsafe"): Document {
  const result = tryYaml(text, schema);
  if ("error" in result) throw new BadInput(`${path}:${result.line}: not valid YAML: ${result.error}`);
  return { path, ...result };
}
