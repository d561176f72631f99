import { isReachable } from "../../core/agents/dispatch.ts";
import { listTypedCommands } from "../../core/commands/names.ts";
import { modelRefusal } from "../../core/models/lists.ts";
import { resolveRoute } from "../../core/models/route.ts";
import type { Start } from "../../core/runs/start.ts";
import { OUTPUT_STYLES } from "../../core/text/style_wording.ts";

/** What a run offers its program, in the shape of the SDK's answer to `initialize`. */
export interface Offer {
  commands: { name: string; description: string; argumentHint: string; aliases: string[] }[];
  agents: { name: string; description: string; model?: string }[];
  models: { value: string; resolvedModel: string; displayName: string; description: string }[];
  output_style: string;
  available_output_styles: string[];
  account: Record<string, never>;
}

export function buildOffer({ config: { skills, namedJobs = [], definitions, models, outputStyle } }: Start): Offer {
  const style = outputStyle?.name ?? "default";
  return {
    commands: listTypedCommands(skills, namedJobs)
      .map(({ names: [name, ...aliases], description }) => ({ name: name!, description, argumentHint: "", aliases })),
    agents: definitions.filter(isReachable).map(({ name, description, model }) => ({ name, description, model })),
    models: Object.keys({ ...models.defaults, ...models.aliases }).flatMap((alias) => {
      const route = resolveRoute(alias, undefined, models);
      if (modelRefusal(route, models)) return [];
      return { value: alias, resolvedModel: route.model, displayName: alias, description: route.model };
    }),
    output_style: style,
    available_output_styles: [...new Set([...Object.keys(OUTPUT_STYLES), style])],
    account: {},
  };
}
