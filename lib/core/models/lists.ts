import { type Effort, EFFORTS, type Models, resolveRoute, type Route } from "./route.ts";
import { dropContextMark } from "../text/context_mark.ts";

const FAMILIES = ["haiku", "sonnet", "opus", "fable"];

/** Why `availableModels` or `deniedModels` bars a route, if so. It is judged by the model that its aliases end at. */
export function modelRefusal({ model }: Route, models: Models): string | undefined {
  if (!models.lists) return undefined;
  const { available, denied, exact } = models.lists;
  const id = bareId(model);
  const covers = (entry: string, laterVersions: boolean): boolean => {
    const name = bareId(entry);
    if (FAMILIES.includes(name) ? id.split("-").includes(name) : id === name) return true;
    return laterVersions && id.startsWith(`${name}-`);
  };
  const standsFor = (entry: string, table: Models): boolean =>
    bareId(resolveRoute(entry, undefined, table).model) === id;
  if (denied.some((entry) => covers(entry, true) || standsFor(entry, models))) {
    return `the model ${model} is in deniedModels`;
  }
  // An empty list leaves the default model. A family's name admits that family alone, wherever an alias points it.
  const admits = (entry: string): boolean =>
    covers(entry, !exact) || (!FAMILIES.includes(bareId(entry)) && standsFor(entry, { ...models, aliases: {} }));
  if (!available || (available.length ? available : ["default"]).some(admits)) return undefined;
  return `the model ${model} is not in availableModels (${available.join(", ")})`;
}

/** A route's effort under the lowest `maxEffortLevel`. A request that names no effort runs at `high`. */
export function cappedEffort({ model, effort }: Route, { effortCaps = [] }: Models): Effort | undefined {
  const caps = effortCaps.map(({ all, byModel }) =>
    Object.entries(byModel).find(([name]) => bareId(name) === bareId(model))?.[1] ?? all
  );
  return EFFORTS.slice(0, EFFORTS.indexOf(effort ?? "high")).find((level) => caps.includes(level)) ?? effort;
}

/** An id without the vendor's name, a cloud's prefix and suffix, or a date. */
function bareId(model: string): string {
  return dropContextMark(model.toLowerCase()).replace(/^(.*[./])?claude-/, "").replace(
    /([-@]\d{8})?(-v\d+(:\d+)?)?$/,
    "",
  );
}
