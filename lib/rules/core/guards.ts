import { isEnabled } from "../../core/agents/hook_limits.ts";

import { distinct } from "../../core/data.ts";
import { hooksFor } from "../../core/hooks/select.ts";

import type { Hook } from "../../core/hooks/config.ts";

import type { Config } from "../../core/runs/config.ts";

import type { Delegate } from "./delegation.ts";

/** The `PreToolUse` hooks that a session would consider for an agent's call of `tool`. */
export function listGuards({ profile, chain }: Delegate, tool: string, { policy }: Config): Hook[] {
  return hooksFor({ settings: policy.hooks, frontmatter: profile.hooks, isChild: chain.length > 0 }, "PreToolUse", tool)
    .filter((hook) => isEnabled(hook, policy));
}

/** A guard may belong to one agent's file, and any guard may look at an agent's type. */
export function tellApartByGuards({ profile, chain }: Delegate): unknown {
  const guards = profile.hooks.filter(({ event }) => event === "PreToolUse").map(({ origin }) => origin);
  return [chain.length > 0 && profile.type, distinct(guards).sort()];
}
