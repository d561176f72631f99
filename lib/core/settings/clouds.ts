/** Which kind of provider the default one is, and what each kind calls Anthropic's models. */
import { BadInput } from "../bad_input.ts";
import { type Env, lookUp, quote } from "../data.ts";
import { CLOUDS, type ProviderKind, type ProviderSettings } from "../models/provider_settings.ts";
import { DEFAULT_MODELS, DEFAULT_PROVIDER } from "../models/route.ts";
import { isOff, isOn } from "./variables.ts";
import { dropContextMark } from "../text/context_mark.ts";

/** Vertex's other regions lack the newest models, and cost more. */
export const DEFAULT_VERTEX_REGION = "global";

function nameSwitchVariable(cloud: string): string {
  return `CLAUDE_CODE_USE_${cloud.toUpperCase()}`;
}

/** @variable `CLAUDE_CODE_USE_BEDROCK`, `CLAUDE_CODE_USE_VERTEX`, `CLAUDE_CODE_USE_FOUNDRY`: choose a cloud. */
export function cloudsSwitchedOn(env: Env): ProviderKind[] {
  return CLOUDS.filter((cloud) => isOn(env[nameSwitchVariable(cloud)]));
}

/** Claude Code's switches for services that deputy cannot reach. Ignoring one would send requests elsewhere. */
const UNSUPPORTED_SWITCHES = ["CLAUDE_CODE_USE_MANTLE", "CLAUDE_CODE_USE_ANTHROPIC_AWS"];

/** Throws `BadInput` unless the variables select exactly one kind of provider. */
export function defaultKind(env: Env): ProviderKind {
  const unclear = CLOUDS.map(nameSwitchVariable).find((name) => !isOn(env[name]) && !isOff(env[name]));
  if (unclear) throw new BadInput(`${unclear} must be 1 or 0, not ${quote(env[unclear])}`);
  const unsupported = UNSUPPORTED_SWITCHES.find((name) => !isOff(env[name]));
  if (unsupported) throw new BadInput(`${unsupported} is set, and deputy cannot reach that service`);
  const clouds = cloudsSwitchedOn(env);
  if (clouds.length > 1) {
    throw new BadInput(`${clouds.map(nameSwitchVariable).join(" and ")} are set together; keep one`);
  }
  return clouds[0] ?? "anthropic";
}

export function readVertexRegion(env: Env, own?: ProviderSettings): string {
  return (own?.region ?? (env.CLOUD_ML_REGION?.trim() || DEFAULT_VERTEX_REGION)).toLowerCase();
}

/** The providers that reach Vertex in a region. On Bedrock it is the model's id that says so. */
export function listRegionalProviders(providers: Record<string, ProviderSettings>, env: Env): string[] {
  const all: Record<string, ProviderSettings> = {
    [DEFAULT_PROVIDER]: { kind: cloudsSwitchedOn(env)[0] },
    ...providers,
  };
  return Object.entries(all).flatMap(([name, own]) =>
    own.kind === "vertex" && readVertexRegion(env, own) !== "global" ? [name] : []
  );
}

/** The id by which a kind of provider knows one of Anthropic's models. */
export function idOn(kind: ProviderKind | undefined, model: string): string {
  return kind === "bedrock" ? `global.anthropic.${model}` : model;
}

/** A cloud serves Anthropic's models, so a name such as `sonnet` is resolved for it. Other providers' names are their own. */
export function modelOn(kind: ProviderKind | undefined, name: string): string {
  const model = lookUp(DEFAULT_MODELS, dropContextMark(name.toLowerCase()));
  return model && CLOUDS.some((cloud) => cloud === kind) ? idOn(kind, model) : name;
}
