/** Finds the definitions that flags and settings name. Each function throws `BadInput` at a name that has none. */
import { BadInput } from "../bad_input.ts";
import { quote } from "../data.ts";
import type { Definition } from "../definitions/definition.ts";
import type { Config } from "../runs/config.ts";
import type { Start } from "../runs/start.ts";
import { closest } from "../text/spelling.ts";
import { resolveDispatch } from "./dispatch.ts";

const MAX_NAMES_SHOWN = 30;

/** `place` is the flag or setting that gave the name, and `ref` is `--config-ref`. */
export function definitionNamed(name: string, place: string, { definitions }: Config, ref?: string): Definition {
  const dispatch = resolveDispatch(name, definitions);
  if (dispatch.kind !== "unknown" && dispatch.definition) return dispatch.definition;
  const source = ref ? ` (the project's are read from ${ref})` : "";
  const hint = suggestName(name, definitions.map((known) => known.name));
  throw new BadInput(`${place}: there is no agent ${quote(name)}${source}; ${hint}`);
}

/** The definition that `--agent` runs as the main agent. */
export function mainDefinition(
  { options, config, sources }: Pick<Start, "options" | "config" | "sources">,
): Definition | undefined {
  if (options.agent === undefined) return undefined;
  const place = options.agent === config.mainAgent ? `${config.origins.agent}: agent` : "--agent";
  return definitionNamed(options.agent, place, config, sources.configRef);
}

/** What to say after a name that is none of `known`. */
export function suggestName(name: string, known: string[]): string {
  const meant = closest(name, known);
  if (meant) return `did you mean ${meant}?`;
  return `there are ${known.slice(0, MAX_NAMES_SHOWN).join(", ")}${known.length > MAX_NAMES_SHOWN ? ", …" : ""}`;
}
