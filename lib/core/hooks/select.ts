import { compareText } from "../data.ts";
import { ruleText } from "../permissions/rule.ts";
import type { Hook, HookEvent } from "./config.ts";
import { matches } from "./matcher.ts";

/** The hooks that bind one agent: those of the settings, and those of its own and its ancestors' frontmatter. */
export interface AgentHooks {
  settings: readonly Hook[];
  frontmatter: readonly Hook[];
  isChild: boolean;
}

/** The hooks to run for an event, each once. Without a `subject`, matchers do not apply. */
export function hooksFor({ settings, frontmatter, isChild }: AgentHooks, event: HookEvent, subject?: string): Hook[] {
  // In a child's frontmatter, `Stop` means that child's ending.
  const own = frontmatter.map((hook): Hook =>
    isChild && hook.event === "Stop" ? { ...hook, event: "SubagentStop" } : hook
  );
  const hooks = [...settings, ...own].filter((hook) =>
    hook.event === event && (subject === undefined || matches(hook.matcher, subject))
  );
  const identities = hooks.map(identifyHook);
  return hooks.filter((hook, i) => identities.indexOf(identifyHook(hook)) === i);
}

/** Equal for two hooks that do the same, wherever they were declared. */
export function identifyHook({ origin: _, matcher: __, timeoutMs: ___, if: rule, ...rest }: Hook): string {
  const fields = Object.entries({ ...rest, if: rule && ruleText(rule) }).filter(([, value]) => value !== undefined);
  return JSON.stringify(fields.sort(([a], [b]) => compareText(a, b)));
}
