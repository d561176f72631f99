import { BadInput } from "../bad_input.ts";
import type { Config } from "./config.ts";
import { quote } from "../data.ts";
import { type Definition, placeOf } from "../definitions/definition.ts";
import { resolveDispatch } from "../agents/dispatch.ts";
import { modelRefusal } from "../models/lists.ts";
import { refuseUnsupportedHooks } from "../hooks/limits.ts";
import { factsOf } from "../models/prices.ts";
import { childRoute, inherits, type Route } from "../models/route.ts";
import { namesOfModel, ruleForChild } from "../permissions/agent_rules.ts";
import { ruleText } from "../permissions/rule.ts";
import { mainProfile } from "../agents/profile.ts";
import { VERIFIER, verifierOf } from "../review/briefs/verifier.ts";
import { closest } from "../text/spelling.ts";
import type { Start } from "./start.ts";
import { serverTool } from "../tools/registry.ts";
import { SERVER_TOOLS } from "../tools/specs.ts";
import { fallbackRoutes } from "../models/fallback.ts";

type Plan = Pick<Start, "job" | "options" | "config" | "earlier" | "sources">;

/** The definition that a flag names. */
export function definitionNamed(name: string, flag: string, { definitions }: Config, ref?: string): Definition {
  const { definition } = { definition: undefined, ...resolveDispatch(name, definitions) };
  if (definition) return definition;
  const names = definitions.map((known) => known.name);
  const meant = closest(name, names);
  const hint = meant
    ? `did you mean ${meant}?`
    : `there are ${names.slice(0, 30).join(", ")}${names.length > 30 ? ", …" : ""}`;
  throw new BadInput(
    `${flag}: there is no agent ${quote(name)}${ref ? ` (the project's are read from ${ref})` : ""}; ${hint}`,
  );
}

/** The definition that `--agent` runs as the main agent. */
export function leadDefinition({ options, config, sources }: Omit<Plan, "job" | "earlier">): Definition | undefined {
  const place = options.agent === config.mainAgent ? `${config.origins.agent}: agent` : "--agent";
  return options.agent === undefined ? undefined : definitionNamed(options.agent, place, config, sources.configRef);
}

/** Finds what would make a run pointless or unsafe before anything is paid for. Returns the routes that must be usable. */
export function preflight(plan: Plan): Route[] {
  const { job, options, config, earlier, sources: { configRef } } = plan;
  const lead = leadDefinition(plan);
  refuseUnsupportedHooks(plan);
  if (
    job.kind === "prompt" && !job.streamed && !job.prompt.trim() &&
    (!lead?.initialPrompt || earlier.some(({ unfinished }) => !unfinished))
  ) {
    throw new BadInput("there is no prompt: give it as an argument, or on stdin");
  }
  const main = mainProfile(lead, options, config).route;
  const routeOf = ({ model, effort }: Definition): Route => childRoute(model, effort, main, config.models);
  for (const type of options.requireAgents) {
    if (resolveDispatch(type, config.definitions).kind === "unknown") {
      definitionNamed(type, "--require-agent", config, configRef);
    }
  }
  for (const name of options.requireServers?.filter((name) => !config.mcpServers.includes(name)) ?? []) {
    const known = config.mcpServers.length ? `there are ${config.mcpServers.join(", ")}` : "none is configured";
    throw new BadInput(`--require-mcp: there is no MCP server ${quote(name)}; ${known}`);
  }
  if (config.policy.bypassDisabled && (options.permissionMode ?? config.policy.defaultMode) === "bypassPermissions") {
    throw new BadInput(`${config.origins["permissions.disableBypassPermissionsMode"]}: bypassPermissions is disabled`);
  }

  let certain: Route[] = [];
  if (job.kind === "prompt" || job.kind === "judge") certain = [main];
  if (job.kind === "prompt" && job.command?.model) {
    certain.push(childRoute(job.command.model, undefined, main, config.models));
  }
  if (job.kind === "send") certain = earlier.filter(({ id }) => id === job.agent).map(({ profile }) => profile.route);
  if (job.kind === "review") {
    const routes = job.reviewers.map((name) => routeOf(definitionNamed(name, "--reviewers", config, configRef)));
    const barred = job.reviewers
      .map((name, i) => ruleForChild(config.policy.deny, name, namesOfModel(routes[i]!.model, config.models)))
      .find(Boolean);
    if (barred) throw new BadInput(`${barred.origin}: the rule ${ruleText(barred)} denies one of --reviewers`);
    if (job.verify) {
      const route = routeOf(verifierOf(config));
      const rule = ruleForChild(config.policy.deny, VERIFIER, namesOfModel(route.model, config.models));
      if (rule) {
        throw new BadInput(`${rule.origin}: the rule ${ruleText(rule)} denies ${VERIFIER}, which --verify needs`);
      }
      routes.push(route);
    }
    certain = job.parts.length ? routes : [];
  }
  const fallbacks = certain.length ? fallbackRoutes(plan) : [];
  certain = [...certain, ...fallbacks];
  for (const route of certain) {
    const refusal = modelRefusal(route, config.models);
    if (refusal) throw new BadInput(refusal);
  }
  if (options.maxBudgetUsd === undefined) return certain;

  const requirePrice = ({ model }: Route, place: string): void => {
    if (factsOf(config.models.prices, model)) return;
    throw new BadInput(`${place}: ${model} has no price, so --max-budget-usd cannot hold it; add it to deputy.prices`);
  };
  if (!inherits(config.models.preferences?.childModel)) {
    requirePrice(childRoute(undefined, undefined, main, config.models), "CLAUDE_CODE_SUBAGENT_MODEL");
  }
  const fallbackOrigin = options.fallbackModels ? "--fallback-model" : config.origins.fallbackModel!;
  for (const route of fallbacks) requirePrice(route, fallbackOrigin);
  for (const route of certain) requirePrice(route, job.kind === "judge" ? "--judge" : "--model");
  if (job.kind === "review" || job.kind === "judge") return certain;
  for (const definition of config.definitions.filter(({ model }) => !inherits(model))) {
    requirePrice(routeOf(definition), placeOf(definition, "model"));
  }
  const web = config.policy.allow.find(({ tool }) => Object.hasOwn(SERVER_TOOLS, tool) && serverTool(tool, config));
  if (web) {
    throw new BadInput(`${web.origin}: ${web.tool} runs inside the API, where --max-budget-usd cannot bound its cost`);
  }
  return certain;
}
