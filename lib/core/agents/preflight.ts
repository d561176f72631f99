import { BadInput } from "../bad_input.ts";
import type { Config } from "../runs/config.ts";
import { quote } from "../data.ts";
import { type Definition, locateField } from "../definitions/definition.ts";
import { resolveDispatch } from "./dispatch.ts";
import { modelRefusal } from "../models/lists.ts";
import { refuseUnsupportedHooks } from "./hook_limits.ts";
import { findModelFacts } from "../models/prices.ts";
import { childRoute, inherits, type Route } from "../models/route.ts";
import { fallbackRoutes, mainProfile } from "./profile.ts";
import type { Job, JobRules, RunPlan } from "../runs/job.ts";
import { definitionNamed, mainDefinition } from "./named.ts";

/** Finds what would make a run pointless or unsafe before anything is paid for. Returns the routes that must be usable. */
export function preflight<J extends Job>(plan: RunPlan<J>, kind: JobRules<J>): Route[] {
  const { options, config } = plan;
  const definition = mainDefinition(plan);
  refuseUnsupportedHooks(config, kind, kind.listAgentTypes?.(plan.job));
  checkRequiredNames(plan);
  if (config.policy.bypassDisabled && (options.permissionMode ?? config.policy.defaultMode) === "bypassPermissions") {
    throw new BadInput(`${config.origins["permissions.disableBypassPermissionsMode"]}: bypassPermissions is disabled`);
  }

  const main = mainProfile(definition, options, config).route;
  const certain = kind.listRoutes(plan, main);
  const fallbacks = certain.length ? fallbackRoutes(plan) : [];
  const routes = [...certain, ...fallbacks];
  for (const route of routes) {
    const refusal = modelRefusal(route, config.models);
    if (refusal) throw new BadInput(refusal);
  }
  if (options.maxBudgetUsd !== undefined) requireBoundedCost(plan, kind, { main, certain, fallbacks });
  return routes;
}

/** `--require-agent` and `--require-mcp` must name something that exists. */
function checkRequiredNames({ options, config, sources }: RunPlan): void {
  for (const type of options.requireAgents) {
    // A fork has no definition, and may still be required.
    if (resolveDispatch(type, config.definitions).kind === "unknown") {
      definitionNamed(type, "--require-agent", config, sources.configRef);
    }
  }
  const unknown = options.requireServers?.find((name) => !config.mcpServers.includes(name));
  if (unknown === undefined) return;
  const known = config.mcpServers.length ? `there are ${config.mcpServers.join(", ")}` : "none is configured";
  throw new BadInput(`--require-mcp: there is no MCP server ${quote(unknown)}; ${known}`);
}

/** Under `--max-budget-usd`, each model that the run may use needs a price. */
function requireBoundedCost(
  { options, config }: RunPlan,
  { modelFlag = "--model", tools }: Pick<JobRules, "modelFlag" | "tools">,
  { main, certain, fallbacks }: { main: Route; certain: Route[]; fallbacks: Route[] },
): void {
  const requirePrice = ({ model }: Route, place: string): void => {
    if (findModelFacts(config.models.prices, model)) return;
    throw new BadInput(`${place}: ${model} has no price, so --max-budget-usd cannot hold it; add it to deputy.prices`);
  };
  if (!inherits(config.models.preferences?.childModel)) {
    requirePrice(childRoute(undefined, undefined, main, config.models), "CLAUDE_CODE_SUBAGENT_MODEL");
  }
  const fallbackOrigin = options.fallbackModels ? "--fallback-model" : config.origins.fallbackModel!;
  for (const route of fallbacks) requirePrice(route, fallbackOrigin);
  for (const route of certain) requirePrice(route, modelFlag);
  if (tools !== "all") return;
  for (const definition of config.definitions.filter(({ model }) => !inherits(model))) {
    requirePrice(resolveChildRoute(definition, main, config), locateField(definition, "model"));
  }
}

/** The route of a child that runs this definition. */
export function resolveChildRoute({ model, effort }: Definition, main: Route, { models }: Config): Route {
  return childRoute(model, effort, main, models);
}
