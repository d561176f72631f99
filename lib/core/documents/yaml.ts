import {
  type Alias,
  type Document as Tree,
  isNode,
  LineCounter,
  parseDocument,
  type Scalar,
  visit,
  type YAMLError,
} from "npm:yaml@2.9.1";
import { BadInput, getErrorMessage } from "../bad_input.ts";
import { type Document, isTooDeep, type KeyPath, MAX_NESTING, quote } from "../data.ts";

export type YamlResult = Omit<Document, "path"> | { error: string; line: number };

const UNREADABLE = "something here is out of place; check the indentation, and quote a value that has punctuation";

/** The parser's code and message, and the mistake in plain words. The first row that matches counts. */
const MISTAKES: [RegExp, string][] = [
  [/Missing closing/, "a quote is never closed; add the closing one"],
  [/end with a \]/, "a [ is never closed; add the ], and indent any lines between them"],
  [/end with a \}/, "a { is never closed; add the }, and indent any lines between them"],
  [/Missing , /, "a comma or a colon is missing between two items in brackets; add it"],
  [/Unexpected (,|empty item)/, "there is a comma too many; remove it, or quote the value"],
  [/Comments must/, "a # follows a value directly; put a space before a comment"],
  [/[Bb]lock scalar header|Not a YAML token/, "text follows a | or a >; start it on the next line, or quote the value"],
  [/block sequence may not/, "this item does not line up with those before it; check its indentation"],
  [/^TAB_AS_INDENT/, "a tab indents this line; use spaces"],
  [/^BAD_DQ_ESCAPE/, "a backslash in double quotes starts no escape; write it twice, or use single quotes"],
  [/^BAD_SCALAR_START/, "a value starts with a character that YAML reserves; quote the value"],
  [
    /^BLOCK_AS_IMPLICIT_KEY/,
    "a value holds a colon, or the next line is indented too far; quote the value, or align the keys",
  ],
  [/^BLOCK_IN_FLOW/, "an item in brackets has a dash or a second colon; add the missing comma, or quote the item"],
  [
    /^MULTILINE_IMPLICIT_KEY|Implicit map keys/,
    "a line has no key; write it as key: value, with a space after the colon",
  ],
  [
    /^BAD_INDENT|without - indicator/,
    "this line does not line up with those before it; check its indentation and dash",
  ],
  [/^MULTIPLE_DOCS/, "a second document starts here; remove the --- line"],
  [/^NON_STRING_KEY/, "a key is not text; quote a key or a value that starts with { or ["],
  [/^KEY_OVER_1024_CHARS/, "a key is longer than 1024 characters; shorten it"],
  [/^\w*(TAG|ALIAS|ANCHOR|PROP)/, "a !, & or * has a special meaning here; quote the value"],
];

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
    if (problem) return { error: describeMistake(problem), line: lineCounter.linePos(problem.pos[0]).line };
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
    if (error instanceof RangeError) return tooDeep;
    const isAliasLimit = getErrorMessage(error).includes("alias count");
    return { error: isAliasLimit ? "its aliases repeat too much; write the values out" : UNREADABLE, line: 1 };
  }
}

function describeMistake({ code, message }: YAMLError): string {
  return MISTAKES.find(([said]) => said.test(`${code} ${message}`))?.[1] ?? UNREADABLE;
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
