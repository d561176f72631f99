import { type Fields, isEmpty, isFields, lookUp } from "../data.ts";
import type { Diagnostic } from "../documents/diagnostic.ts";
import { cloudsSwitchedOn } from "../settings/clouds.ts";
import type { Layer } from "../settings/layer.ts";
import type { Env } from "../settings/merge.ts";
import { HOOK_EVENT_ROWS } from "./hooks.ts";
import type { Condition } from "./row.ts";
import { SETTINGS_ROWS } from "./settings.ts";
import { VARIABLE_ROWS } from "./variables.ts";

/** The tables whose keys have rows of their own. */
const TABLES = ["permissions", "sandbox"];

/** A warning or an error for each setting that deputy does not obey. `has` is what the settings cannot show. */
export function checkSettings(layers: readonly Layer[], has: readonly Condition[], env: Env): Diagnostic[] {
  const strongestSandbox = (key: "enabled" | "failIfUnavailable"): boolean =>
    !!layers.findLast(({ settings }) => settings.sandbox?.[key] != null)?.settings.sandbox?.[key];
  const found: Partial<Record<Condition, boolean>> = {
    sandbox: strongestSandbox("enabled") && strongestSandbox("failIfUnavailable"),
    bedrock: cloudsSwitchedOn(env).includes("bedrock"),
    proxy: Object.entries(env).some(([name, value]) => value && /^https?_proxy$/i.test(name)),
  };
  const aboutKeys = layers.flatMap(({ document, managed }) =>
    entriesOf(document.value as Fields).flatMap(([at, value]): Diagnostic[] => {
      const key = at.join(".");
      const row = lookUp(SETTINGS_ROWS, key);
      const say = (severity: Diagnostic["severity"], text: string): Diagnostic[] => [
        { path: document.path, line: document.lineOf(at), severity, code: "settings", message: `${key} ${text}` },
      ];
      // Other products keep their keys at the top of these files.
      if (!row) return at.length > 1 ? say("warning", "is not a known setting, so it is ignored") : [];
      if (value === null || row.harmless?.includes(value) || row.status === "honoured" || row.status === "inert") {
        return [];
      }
      const holds = (need: Condition): boolean => need === "managed" ? !!managed : found[need] ?? has.includes(need);
      return row.status === "refused" && (row.needs ?? []).every(holds)
        ? say("error", "restricts or routes this run, and deputy cannot obey it")
        : say("warning", "is not supported, so it is ignored");
    })
  );
  return [...aboutKeys, ...layers.flatMap((layer) => checkEvents(layer, has)), ...layers.flatMap(checkVariables)];
}

function checkEvents({ settings, document }: Layer, has: readonly Condition[]): Diagnostic[] {
  return Object.entries(settings.hooks ?? {}).flatMap(([event, groups]): Diagnostic[] => {
    const row = lookUp(HOOK_EVENT_ROWS, event);
    if (row?.status !== "refused" || !canBlock(groups) || row.needs?.some((need) => !has.includes(need))) return [];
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

/** A hook in the background blocks nothing, so it is no guard. */
function canBlock(groups: unknown): boolean {
  return !isEmpty(groups) && [groups].flat().flatMap((group) => isFields(group) ? group.hooks : group)
    .some((hook) => !isFields(hook) || (hook.async !== true && hook.asyncRewake !== true));
}

function checkVariables({ settings, document }: Layer): Diagnostic[] {
  return Object.entries(settings.env ?? {})
    .filter(([name, value]) => value && lookUp(VARIABLE_ROWS, name)?.status === "warned")
    .map(([name]) => ({
      path: document.path,
      line: document.lineOf(["env", name]),
      severity: "warning",
      code: "settings",
      message: `env.${name} is not supported, so only commands see it`,
    }));
}

function entriesOf(settings: Fields): [string[], unknown][] {
  return Object.entries(settings).flatMap(([key, value]): [string[], unknown][] =>
    TABLES.includes(key) && isFields(value)
      ? Object.entries(value).map(([inner, one]) => [[key, inner], one])
      : [[[key], value]]
  );
}
