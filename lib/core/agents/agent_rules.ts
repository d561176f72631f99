/** `Agent(…)` rules. An entry names a type, or with `model:` the model that the child would run on. */
import { DEFAULT_MODELS, type Models, resolveRoute } from "../models/route.ts";
import { listsModel } from "../permissions/child_rules.ts";
import type { Config } from "../runs/config.ts";
import type { Rule } from "../permissions/rule.ts";

/** The plain id inside a dated or a cloud's id, such as `us.anthropic.claude-opus-4-1-20250805-v1:0`. */
const PLAIN_ID = /claude-[a-z\d.-]{1,100}?(?=(-\d{8})?(-v\d{1,9}(:\d{1,9})?$|@|$))/;

/** Every name that stands for the model `id`, in lower case: the id, its family, and each alias that leads to it. */
export function listModelNames(id: string, models: Models): string[] {
  const lower = id.toLowerCase();
  const aliases = [...Object.keys({ ...models.defaults, ...models.aliases }), "default", "opusplan"];
  return [
    lower,
    ...PLAIN_ID.exec(lower)?.slice(0, 1) ?? [],
    ...Object.keys(DEFAULT_MODELS).filter((family) => lower.includes("claude") && lower.includes(`-${family}`)),
    ...aliases.filter((alias) => resolveRoute(alias, undefined, models).model.toLowerCase() === lower),
  ];
}

/** The deny or ask rule that keeps a running child from moving to the model `id`. Nobody is asked about such a move. */
export function ruleAgainstModel(id: string, { policy, models }: Config): Rule | undefined {
  const names = listModelNames(id, models);
  return [...policy.deny, ...policy.ask].find((rule) => rule.tool === "Agent" && listsModel(rule, names));
}
