/** The changes that a program may make to a run's permissions while it runs. */
import { resolve } from "node:path";
import type { PermissionUpdate } from "../permissions/update.ts";
import type { Policy } from "./config.ts";
import type { Start } from "./start.ts";
import { absolute } from "../tools/target.ts";
import { readRules, ruleText } from "../permissions/rule.ts";

export const UPDATE_ORIGIN = "updatedPermissions";

type Permitted = Pick<Start, "options" | "config">;

/** The options and configuration after an update, or why the settings do not allow it. */
export function updated(
  { options, config, cwd, home }: Permitted & Pick<Start, "cwd" | "home">,
  update: PermissionUpdate,
): Permitted | { refusal: string } {
  const { policy } = config;
  const withPolicy = (change: Partial<Policy>): Permitted => (
    { options, config: { ...config, policy: { ...policy, ...change } } }
  );
  if ("mode" in update) {
    const current = options.permissionMode ?? policy.defaultMode;
    const mayBypass = options.mayBypass || current === "bypassPermissions";
    if (update.mode === "bypassPermissions" && policy.bypassDisabled) {
      return {
        refusal: `${config.origins["permissions.disableBypassPermissionsMode"]}: bypassPermissions is disabled`,
      };
    }
    if (update.mode === "bypassPermissions" && !mayBypass) {
      return { refusal: "bypassPermissions needs allowDangerouslySkipPermissions from the start of the run" };
    }
    return { options: { ...options, permissionMode: update.mode, mayBypass }, config };
  }
  if ("directories" in update) {
    const named = update.directories.map((dir) => resolve(absolute(dir, cwd, home)));
    const others = policy.extraDirs.filter((dir) => !named.includes(dir));
    return withPolicy({ extraDirs: update.type === "addDirectories" ? [...others, ...named] : others });
  }
  const { type, behavior } = update;
  const rules = readRules(update.rules, UPDATE_ORIGIN, behavior);
  if (behavior === "allow" && type !== "removeRules" && policy.managedRulesOnly) {
    return { refusal: "managed settings have allowManagedPermissionRulesOnly" };
  }
  const isNamed = (rule: typeof rules[number]): boolean => rules.map(ruleText).includes(ruleText(rule));
  if (type === "removeRules") {
    // Removing an allow rule is safe. A program may not remove a restriction that the settings make.
    const fixed = policy[behavior].find((rule) =>
      behavior !== "allow" && isNamed(rule) && rule.origin !== UPDATE_ORIGIN
    );
    if (fixed) return { refusal: `${fixed.origin}: the rule ${ruleText(fixed)} cannot be removed during a run` };
    return withPolicy({ [behavior]: policy[behavior].filter((rule) => !isNamed(rule)) });
  }
  const kept = policy[behavior].filter(({ origin }) => type === "addRules" || origin !== UPDATE_ORIGIN);
  return withPolicy({ [behavior]: [...kept, ...rules] });
}
