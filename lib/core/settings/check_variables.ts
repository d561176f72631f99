import { type Env, lookUp } from "../data.ts";
import type { Diagnostic } from "../documents/diagnostic.ts";
import { cloudsSwitchedOn, readVertexRegion } from "./clouds.ts";
import type { Layer } from "./layer.ts";
import { type Purpose, stops } from "../support/purpose.ts";
import type { Condition, Row } from "../support/row.ts";
import { VARIABLE_ROWS } from "../support/variables.ts";

const FAMILIES = Object.keys(VARIABLE_ROWS).filter((name) => name.endsWith("*"));

/** A warning or an error for each variable in force that deputy does not obey. Settings beat the process. */
export function checkVariables(
  layers: readonly Layer[],
  has: readonly Condition[],
  processEnv: Env,
  purpose?: Purpose,
): Diagnostic[] {
  const settingsEnv: Env = Object.assign({}, ...layers.map(({ settings }) => settings.env));
  const env = { ...processEnv, ...settingsEnv };
  const clouds = cloudsSwitchedOn(env);
  return Object.entries(env).flatMap(([name, given]): Diagnostic[] => {
    const row = findRow(name);
    if (row?.status !== "warned" && row?.status !== "refused") return [];
    const value = given.trim().toLowerCase();
    if (!value || row.harmless?.includes(value)) return [];
    const found: Partial<Record<Condition, boolean>> = {
      shell: true,
      delegation: true,
      bedrock: clouds.includes("bedrock"),
      otherVertexRegion: clouds.includes("vertex") && value !== readVertexRegion(env),
      keyless: !clouds.length && !env.ANTHROPIC_API_KEY && !env.ANTHROPIC_AUTH_TOKEN,
      routingSettings: Object.keys(settingsEnv).some((key) => /^(ANTHROPIC|CLAUDE_CODE_USE)_/.test(key)),
    };
    const isRefused = stops(row, (need) => found[need] ?? has.includes(need), purpose);
    const document = layers.findLast(({ settings }) => Object.hasOwn(settings.env ?? {}, name))?.document;
    const text = isRefused
      ? "restricts or routes this run, and deputy cannot obey it"
      : "is not supported, so deputy ignores it";
    return [{
      path: document?.path ?? "environment",
      line: document?.lineOf(["env", name]) ?? 1,
      severity: isRefused ? "error" : "warning",
      code: "settings",
      message: `${document ? "env." : ""}${name} ${text}`,
      ...isRefused && { fix: row.reason ? `unset it; ${row.reason}` : "unset it" },
    }];
  });
}

function findRow(name: string): Row | undefined {
  return lookUp(VARIABLE_ROWS, FAMILIES.find((family) => name.startsWith(family.slice(0, -1))) ?? name);
}
