/** The one place where what an earlier engine stored is brought to today's shapes. Each step takes data and gives data. */
import type { Fields } from "../core/data.ts";
import type { Start } from "../core/runs/start.ts";

/** How engine 0 named a rule in a denial's reason. */
const RULE_IN_REASON = /^(?:denied by the rule|the ask rule) (.+) \([^()]*\)(?: wants approval.*)?$/s;

export function migrateStart(stored: Fields, engine: number): Start {
  // Engine 0 kept its own wording in the header, and an empty system prompt for a root with no model.
  if (engine > 0) return stored as unknown as Start;
  const { wording: _, ...start } = stored as unknown as Start & { wording: unknown };
  const earlier = Array.from(start.earlier, (agent) => ({ ...agent, system: agent?.system || undefined }));
  return { ...start, earlier };
}

/** The rule behind a `permission_denied` event. The event itself stays as it was printed. */
export function ruleOfDenial({ rule, message }: Fields, engine: number): string | undefined {
  return engine > 0 ? rule as string | undefined : RULE_IN_REASON.exec(String(message))?.[1];
}
