import { asFields, type Env, type Fields, isEmpty, isFields, lookUp } from "../data.ts";
import type { Diagnostic } from "../documents/diagnostic.ts";
import { OUTSIDE_BLOCKS } from "../permissions/outside_blocks.ts";
import { isMatcher, matches } from "../hooks/matcher.ts";
import { cloudsSwitchedOn } from "./clouds.ts";
import type { Layer } from "./layer.ts";
import { closest } from "../text/spelling.ts";
import { HOOK_EVENT_ROWS } from "../support/hooks.ts";
import { type Purpose, runsCommands, stops } from "../support/purpose.ts";
import type { Condition } from "../support/row.ts";
import { SETTINGS_ROWS } from "../support/settings.ts";

/** The tables whose keys have rows of their own. */
const TABLES = ["permissions", "sandbox", "sandbox.filesystem", "sandbox.network", "sandbox.credentials"];

/** A warning or an error for each setting that deputy does not obey. `has` is what the settings cannot show. */
export function checkSettings(
  layers: readonly Layer[],
  has: readonly Condition[],
  env: Env,
  purpose?: Purpose,
): Diagnostic[] {
  const found: Partial<Record<Condition, boolean>> = {
    budget: !!purpose?.hasBudget,
    outsideBlock: layers.some(({ settings }) => OUTSIDE_BLOCKS.some((key) => settings.permissions?.[key])),
    bedrock: cloudsSwitchedOn(env).includes("bedrock"),
    proxy: Object.entries(env).some(([name, value]) => value && /^https?_proxy$/i.test(name)),
  };
  const aboutKeys = layers.flatMap(({ document, managed, fromFlag }) =>
    listEntries(asFields(document.value)).flatMap(([at, value]): Diagnostic[] => {
      const key = at.join(".");
      const row = lookUp(SETTINGS_ROWS, key);
      const say = (severity: Diagnostic["severity"], text: string): Diagnostic[] => [
        { path: document.path, line: document.lineOf(at), severity, code: "settings", message: `${key} ${text}` },
      ];
      const meant = !row && at[0] === "sandbox" && findSandboxKey(at);
      if (meant) {
        return say(
          runsCommands(purpose) && (has.includes("sandbox") || meant === "enabled") ? "error" : "warning",
          `is not a setting; write ${meant}`,
        );
      }
      // Other products keep their keys at the top of these files.
      if (!row) return at.length > 1 ? say("warning", "is not a known setting, so it is ignored") : [];
      if (row.status === "honoured" && row.needs?.includes("managed") && !managed) {
        return say("warning", "counts only in managed settings, so it is ignored");
      }
      const isHarmless = row.harmless?.some((one) => JSON.stringify(one) === JSON.stringify(value));
      if (value === null || isHarmless || row.status === "honoured" || row.status === "inert") {
        return [];
      }
      const here = { ...found, managed: !!managed, flag: !!fromFlag };
      return stops(row, (need) => here[need] ?? has.includes(need), purpose)
        ? say("error", "restricts or routes this run, and deputy cannot obey it")
        : say("warning", "is not supported, so it is ignored");
    })
  );
  return [
    ...aboutKeys,
    ...layers.flatMap((layer) => checkEvents(layer, has, purpose)),
  ];
}

/** An error for each blocking hook on an event that deputy does not fire. */
function checkEvents({ settings, document }: Layer, has: readonly Condition[], purpose?: Purpose): Diagnostic[] {
  return Object.entries(settings.hooks ?? {}).flatMap(([event, groups]): Diagnostic[] => {
    const row = lookUp(HOOK_EVENT_ROWS, event);
    if (!row || !canBlock(groups) || !stops(row, (need) => has.includes(need), purpose)) return [];
    const message = `hooks.${event} guards commands and skills, and deputy does not fire it`;
    return [{
      path: document.path,
      line: document.lineOf(["hooks", event]),
      severity: "error",
      code: "settings",
      message,
    }];
  });
}

/** An error for each guard of the command with these `names` whose event deputy does not fire. */
export function checkCommandGuards(layers: readonly Layer[], names: readonly string[]): Diagnostic[] {
  const isAbout = (group: unknown): boolean => {
    const matcher = isFields(group) && group.matcher;
    return typeof matcher !== "string" || !isMatcher(matcher) || names.some((name) => matches(matcher, name));
  };
  return layers.flatMap((layer) => {
    const hooks = { ...asFields(layer.settings.hooks) };
    if (hooks.UserPromptExpansion) hooks.UserPromptExpansion = [hooks.UserPromptExpansion].flat().filter(isAbout);
    return checkEvents({ ...layer, settings: { ...layer.settings, hooks } }, ["skills"]);
  });
}

/** A hook in the background blocks nothing, so it is no guard. */
function canBlock(groups: unknown): boolean {
  return !isEmpty(groups) && [groups].flat().flatMap((group) => isFields(group) ? group.hooks : group)
    .some((hook) => !isFields(hook) || (hook.async !== true && hook.asyncRewake !== true));
}

/** The key of the sandbox that the unknown key `at` misspells, or the whole name of one that belongs in another table. */
function findSandboxKey(at: readonly string[]): string | undefined {
  const key = at.at(-1) ?? "";
  const findIn = (table: string): string | undefined =>
    closest(
      key,
      Object.keys(SETTINGS_ROWS).flatMap((name) => name.startsWith(`${table}.`) ? name.slice(table.length + 1) : []),
    );
  const elsewhere = TABLES.find((table) => table.startsWith("sandbox") && findIn(table));
  return findIn(at.slice(0, -1).join(".")) ?? (elsewhere && `${elsewhere}.${findIn(elsewhere)}`);
}

function listEntries(settings: Fields, table: string[] = []): [string[], unknown][] {
  return Object.entries(settings).flatMap(([key, value]): [string[], unknown][] =>
    TABLES.includes([...table, key].join(".")) && isFields(value)
      ? listEntries(value, [...table, key])
      : [[[...table, key], value]]
  );
}
