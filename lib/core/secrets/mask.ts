import { type Fields, isFields } from "../data.ts";
import { holdsSecret } from "./variables.ts";

/** Stands in a journal for a configured value that must not be stored. */
export const MASK = "[masked]";

/**
 * Masks the values under every `env` or `headers` key, except those that only name a variable. With `byName`, only
 * those that are known to be secret.
 */
export function maskSecrets(value: unknown, byName = false): unknown {
  if (Array.isArray(value)) return value.map((item) => maskSecrets(item, byName));
  if (!isFields(value)) return value;
  const isSafeToKeep = (name: string, text: unknown): boolean =>
    /^(\w+ )?\$\{\w+\}$/.test(String(text)) ||
    (byName && !holdsSecret([name, String(text)]));
  const masked = (table: Fields): Fields =>
    Object.fromEntries(Object.entries(table).map(([name, text]) => [name, isSafeToKeep(name, text) ? text : MASK]));
  const holdsSecrets = (key: string, inner: unknown): inner is Fields =>
    (key === "env" || key === "headers") && isFields(inner) && !Object.values(inner).some(isFields);
  return Object.fromEntries(
    Object.entries(value).map(([key, inner]) => [
      key,
      holdsSecrets(key, inner) ? masked(inner) : maskSecrets(inner, byName && key !== "mcpServers" && key !== "hooks"),
    ]),
  );
}
