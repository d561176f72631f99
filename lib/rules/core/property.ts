/** Properties: what must hold for any delegation in a project, and the chains and calls that one is tried with. */
import * as v from "npm:valibot@1.6.0";
import { type Document, type KeyPath, quote } from "../../core/data.ts";
import { fields, problemIn, readShape } from "../../core/documents/shape.ts";
import { isException, withExceptions } from "../../core/permissions/exceptions.ts";
import { parseRule, type Rule } from "../../core/permissions/rule.ts";

export interface Property {
  name: string;
  /** Names of agents, with `*`. Absent for every agent. */
  agents?: string[];
  /** The `origin` of each pattern is its file and line. */
  never: Rule[];
  always: Rule[];
  args: string[];
  /** The file and line of one of its keys. */
  locateKey(key: string): string;
}

const TEXT = v.pipe(v.union([v.string(), v.number()]), v.transform(String));
const FILLED = v.pipe(TEXT, v.trim(), v.nonEmpty("must not be empty"));
/** A single entry may be written without list brackets. */
const LIST = v.optional(v.pipe(
  v.unknown(),
  v.transform((value): unknown => typeof value === "string" ? [value] : value),
  v.array(FILLED, "must be a list"),
  v.nonEmpty("must not be empty"),
));
const FILE = v.pipe(
  v.array(
    fields(v.strictObject({
      name: FILLED,
      agents: LIST,
      never: LIST,
      always: LIST,
      args: v.optional(v.array(TEXT, "must be a list, such as [--permission-mode, plan]"), []),
    })),
    "must be a list of properties, each starting with - name:",
  ),
  v.nonEmpty("has no property"),
);

/** Reads a properties file. Throws `BadInput` with the line of the first mistake. */
export function parseProperties(document: Document): Property[] {
  const locateKey = (at: KeyPath): string => `${document.path}:${document.lineOf(at)}`;
  return readShape(FILE, document).map((entry, i, all) => {
    if (!entry.never && !entry.always) throw problemIn(document, { at: [i], message: "needs never or always" });
    if (all.findIndex(({ name }) => name === entry.name) < i) {
      throw problemIn(document, { at: [i, "name"], message: `${quote(entry.name)} is given twice` });
    }
    const patterns = (key: "never" | "always"): Rule[] =>
      withExceptions((entry[key] ?? []).map((text, n) => {
        const at = [i, key, n];
        const rule = parseRule(text, locateKey(at));
        if (!("error" in rule)) return rule;
        const hint = text.lastIndexOf("(") > text.lastIndexOf(")") ? "; quote a pattern that has a comma" : "";
        throw problemIn(document, { at, message: `${quote(text)} ${rule.error}${hint}` });
      })).filter((rule, _, list) => !isException(rule) || list.every(isException));
    return {
      name: entry.name,
      agents: entry.agents?.flatMap((list) => list.split(",")).map((name) => name.trim()),
      never: patterns("never"),
      always: patterns("always"),
      args: entry.args,
      locateKey: (key) => locateKey([i, key]),
    };
  });
}
