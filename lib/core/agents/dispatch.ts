/** Agents: which definition a call leads to, in which lane, and what the agent then is. */
import type { Features } from "../runs/config.ts";
import { type Definition, GENERAL } from "../definitions/definition.ts";
import { say } from "../text/wording.ts";
export const FORK = "fork";

/** What a `subagent_type` leads to. */
export type Dispatch =
  | { kind: "general-purpose"; type: string; definition?: undefined }
  | { kind: "fork"; type: string; definition?: undefined }
  | { kind: "definition" | "plugin"; type: string; definition: Definition }
  | { kind: "unknown"; available: string[]; scopedIds: string[]; wantsScope: boolean };

export type Resolved = Exclude<Dispatch, { kind: "unknown" }>;

export function isReachable({ name }: Definition): boolean {
  return name.toLowerCase() !== GENERAL && name.toLowerCase() !== FORK;
}

/** Resolves a `subagent_type`. Total: every input has exactly one of five outcomes. */
export function resolveDispatch(requested: string | undefined, definitions: readonly Definition[]): Dispatch {
  const name = requested?.trim() || GENERAL;
  const lower = name.toLowerCase();
  if (lower === GENERAL) return { kind: "general-purpose", type: GENERAL };
  if (lower === FORK) return { kind: "fork", type: FORK };

  const alike = definitions.filter((definition) => definition.name.toLowerCase() === lower);
  const definition = alike.find((definition) => definition.name === name) ??
    (alike.length === 1 ? alike[0] : undefined);
  if (definition && definition.source !== "plugin") return { kind: "definition", type: definition.name, definition };
  if (definition) return { kind: "plugin", type: definition.name, definition };

  const names = definitions.filter(isReachable).map((definition) => definition.name);
  const scopedIds = names.filter((id) => id.toLowerCase().endsWith(`:${lower.split(":").at(-1)}`));
  return {
    kind: "unknown",
    available: [GENERAL, FORK, ...names],
    scopedIds,
    wantsScope: name.includes(":") || scopedIds.length > 0,
  };
}

export function unknownTypeMessage(
  type: string,
  { available, wantsScope, scopedIds }: Dispatch & { kind: "unknown" },
): string {
  const hint = wantsScope ? say("scopeHint", { ids: scopedIds.join(", ") }) : "";
  return (say("unknownType", { type, types: available.join(", ") }) + hint).trim();
}

export function isEphemeral(definition: Definition | undefined): boolean {
  if (!definition) return false;
  const { name, source } = definition;
  return definition.ephemeral ??
    (source === "plugin" ? name.endsWith(":shunt-reader") : name === "explore" || name === "deputy-guide");
}

/** How a child runs and why, or which part of the call is refused. */
export type Lane =
  | { lane: "ephemeral" | "foreground" | "background"; because: "ephemeral" | "call" | "pin" | "setting" | "default" }
  | { refused: "background" | "worktree" };

/** How a child runs. The first row that fits decides. */
export function chooseLane(
  definition: Definition | undefined,
  call: { background?: boolean; isolated?: boolean },
  features: Pick<Features, "backgroundByDefault" | "backgroundPins">,
): Lane {
  if (isEphemeral(definition)) {
    if (call.background) return { refused: "background" };
    return call.isolated || definition?.isolation
      ? { refused: "worktree" }
      : { lane: "ephemeral", because: "ephemeral" };
  }
  if (call.background !== undefined) return { lane: call.background ? "background" : "foreground", because: "call" };
  if (features.backgroundPins && definition?.background) return { lane: "background", because: "pin" };
  if (features.backgroundPins && features.backgroundByDefault) return { lane: "background", because: "setting" };
  return { lane: "foreground", because: "default" };
}
