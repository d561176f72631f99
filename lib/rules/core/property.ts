/** Properties: what must hold for any delegation in a project, and the chains and calls that one is tried with. */
import * as v from "npm:valibot@1.6.0";
import { type Document, type KeyPath, quote } from "../../core/data.ts";
import { fields, problemIn, readShape } from "../../core/documents/shape.ts";
import { isException, withExceptions } from "../../core/permissions/exceptions.ts";
import { parseRule, type Rule, splitRules } from "../../core/permissions/rule.ts";
import { MODE } from "../../core/settings/schema.ts";

export interface Property {
  name: string;
  /** Names of agents, with `*`. Absent for every agent. */
  agents?: string[];
  /** The `origin` of each pattern is its file and line. */
  never: Rule[];
  always: Rule[];
  /** The project's guards are run on each call that the rules let through. */
  hooks: boolean;
  dispatch?: DispatchPins;
  args: string[];
  /** The file and line of one of its keys. */
  locateKey(...keys: string[]): string;
}

/** How an agent must be spawned. */
export type DispatchPins = Omit<v.InferOutput<typeof DISPATCH>, "tools"> & { tools?: Rule[] };

const TEXT = v.pipe(v.union([v.string(), v.number()]), v.transform(String));
const FILLED = v.pipe(TEXT, v.trim(), v.nonEmpty("must not be empty"));
/** A single entry may be written without list brackets. */
const LIST = v.optional(v.pipe(
  v.unknown(),
  v.transform((value): unknown => typeof value === "string" ? [value] : value),
  v.array(FILLED, "must be a list"),
  v.nonEmpty("must not be empty"),
));
const DISPATCH = v.strictObject({
  lane: v.optional(v.picklist(["foreground", "background", "ephemeral"])),
  model: v.optional(FILLED),
  isolation: v.optional(v.pipe(v.unknown(), v.transform((value) => value || "none"), v.picklist(["worktree", "none"]))),
  mode: v.optional(MODE),
  tools: v.optional(v.pipe(
    v.unknown(),
    v.transform((value): unknown => typeof value === "string" ? splitRules(value) : value),
    v.array(FILLED, "must be a list"),
  )),
});
const FILE = v.pipe(
  v.array(
    fields(v.strictObject({
      name: FILLED,
      agents: LIST,
      never: LIST,
      always: LIST,
      hooks: v.optional(v.boolean(), false),
      dispatch: v.optional(fields(DISPATCH)),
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
    const { hooks, dispatch } = entry;
    if (dispatch && !Object.keys(dispatch).length) {
      throw problemIn(document, { at: [i, "dispatch"], message: "pins nothing" });
    }
    if (!entry.never && !entry.always && (hooks || !dispatch)) {
      throw problemIn(document, {
        at: [i],
        message: hooks ? "needs never or always, for its hooks" : "needs never, always or dispatch",
      });
    }
    if (all.findIndex(({ name }) => name === entry.name) < i) {
      throw problemIn(document, { at: [i, "name"], message: `${quote(entry.name)} is given twice` });
    }
    const patterns = (texts: string[] = [], ...keys: string[]): Rule[] =>
      withExceptions(texts.map((text, n) => {
        const at = [i, ...keys, n];
        const rule = parseRule(text, locateKey(at));
        if (!("error" in rule)) return rule;
        const hint = text.lastIndexOf("(") > text.lastIndexOf(")") ? "; quote a pattern that has a comma" : "";
        throw problemIn(document, { at, message: `${quote(text)} ${rule.error}${hint}` });
      })).filter((rule, _, list) => !isException(rule) || list.every(isException));
    return {
      name: entry.name,
      agents: entry.agents?.flatMap((list) => list.split(",")).map((name) => name.trim()),
      never: patterns(entry.never, "never"),
      always: patterns(entry.always, "always"),
      hooks,
      dispatch: dispatch && { ...dispatch, tools: dispatch.tools && patterns(dispatch.tools, "dispatch", "tools") },
      args: entry.args,
      locateKey: (...keys) => locateKey([i, ...keys]),
    };
  });
}
