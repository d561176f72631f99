/** Reading the values of environment variables. */
import type { Env } from "../data.ts";

export function isOn(value: string | undefined): boolean {
  return /^(1|true|yes|on)$/i.test(value?.trim() ?? "");
}

/** A variable that is unset or empty is off. A value such as `maybe` is neither on nor off. */
export function isOff(value: string | undefined): boolean {
  return /^(|0|false|no|off)$/i.test(value?.trim() ?? "");
}

/** Fills in `${NAME}` and `${NAME:-default}` as a shell does. `whenUnset` gives the text for one with no value. */
export function expandVariables(text: string, env: Env, whenUnset: (name: string) => string): string {
  return text.replace(/\$\{(\w+)(?:\}|:-([^}]*)\}?)/g, (whole, name: string, fallback?: string) => {
    if (!whole.endsWith("}")) return whole;
    if (fallback !== undefined) return env[name] || fallback;
    return env[name] ?? whenUnset(name);
  });
}
