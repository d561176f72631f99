import { BadInput } from "../bad_input.ts";
import type { Config } from "./config.ts";
import { quote } from "../data.ts";
import { type Definition, placeOf } from "../definitions/definition.ts";
import { findMissingSkills } from "../definitions/skills.ts";
import { throwErrors } from "../documents/diagnostic.ts";
import { resolveDispatch } from "../agents/dispatch.ts";
import { modelRefusal } from "../models/lists.ts";
import { refuseUnsupportedHooks } from "../hooks/limits.ts";
import { factsOf } from "../models/prices.ts";
import { childRoute, inherits, type Route } from "../models/route.ts";
import { namesOfModel, ruleForChild } from "../permissions/agent_rules.ts";
import { ruleText } from "../permissions/rule.ts";
import { mainProfile } from "../agents/profile.ts";
import { VERIFIER, verifierOf } from "../../review/core/briefs/verifier.ts";
import type { Job, Start } from "./start.ts";
import { serverTool } from "../tools/registry.ts";
import { SERVER_TOOLS } from "../tools/specs.ts";
import { fallbackRoutes } from "../models/fallback.ts";
import { definitionNamed, mainDefinition } from "../agents/named.ts";

type Plan = Pick<Start, "job" | "options" | "config" | "earlier" | "sources">;

/** Finds what would make a run pointless or unsafe before anything is paid for. Returns the routes that must be usable. */
export function preflight(plan: Plan): Route[] {
  const { options, config } = plan;
  const definition = mainDefinition(plan);
  refuseUnsupportedHooks(plan);
  requirePrompt(plan, definition);
  checkRequiredNames(plan);
  if (config.policy.bypassDisabled && (options.permissionMode ?? config.policy.defaultMode) === "bypassPermissions") {
    throw new BadInput(`${config.origins["permissions.disableBypassPermissionsMode"]}: bypassPermissions is disabled`);
  }

  const main = mainProfile(definition, options, config).route;
  const certain = certainRoutes(plan, main);
  const fallbacks = certain.length ? fallbackRoutes(plan) : [];
  const routes = [...certain, ...fallbacks];
  for (const route of routes) {
    const refusal = modelRefusal(route, config.models);
    if (refusal) throw new BadInput(refusal);
  }
  if (options.maxBudgetUsd !== undefined) requireBoundedCost(plan, { main, certain, fallbacks });
  return routes;
}

/** The main agent's `initialPrompt` can stand in for a prompt, but only in a session's first job. */
function requirePrompt({ job, earlier }: Plan, definition: Definition | undefined): void {
  if (job.kind !== "prompt" || job.streamed || job.prompt.trim()) return;
  if (definition?.initialPrompt && earlier.every(({ unfinished }) => unfinished)) return;
  throw new BadInput("there is no prompt: give it as an argument, or on stdin");
}

/** `--require-agent` and `--require-mcp` must name something that exists. */
function checkRequiredNames({ options, config, sources }: Plan): void {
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

/** The routes that the job will use, whatever its model decides. */
function certainRoutes(plan: Plan, main: Route): Route[] {
  const { job, config, earlier } = plan;
  switch (job.kind) {
    case "prompt":
      return job.command?.model ? [main, childRoute(job.command.model, undefined, main, config.models)] : [main];
    case "judge":
      return [main];
    case "send":
      return earlier.filter(({ id }) => id === job.agent).map(({ profile }) => profile.route);
    case "release":
      return [];
    case "review": {
      // The reviewers are checked even when there is nothing to review.
      const routes = reviewRoutes(job, plan, main);
      return job.parts.length ? routes : [];
    }
  }
}

/** The routes of the reviewers and the verifier. Throws if one of them lacks a skill, or a rule denies it. */
function reviewRoutes(job: Job & { kind: "review" }, { config, sources }: Plan, main: Route): Route[] {
  const refuseIfDenied = (type: string, { model }: Route, what: string): void => {
    const rule = ruleForChild(config.policy.deny, type, namesOfModel(model, config.models));
    if (rule) throw new BadInput(`${rule.origin}: the rule ${ruleText(rule)} denies ${what}`);
  };
  const reviewers = job.reviewers.map((name) => definitionNamed(name, "--reviewers", config, sources.configRef));
  const readers = job.verify ? [...reviewers, verifierOf(config)] : reviewers;
  throwErrors(readers.flatMap((definition) => findMissingSkills(definition, config, "error")));
  const routes = reviewers.map((definition) => routeOf(definition, main, config));
  job.reviewers.forEach((name, i) => refuseIfDenied(name, routes[i]!, "one of --reviewers"));
  if (!job.verify) return routes;
  const verifier = routeOf(verifierOf(config), main, config);
  refuseIfDenied(VERIFIER, verifier, `${VERIFIER}, which --verify needs`);
  return [...routes, verifier];
}

/** Under `--max-budget-usd`, each model that the run may use needs a price, and no tool may run inside the API. */
function requireBoundedCost(
  { job, options, config }: Plan,
  { main, certain, fallbacks }: { main: Route; certain: Route[]; fallbacks: Route[] },
): void {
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
  if (job.kind === "review" || job.kind === "judge") return;
  for (const definition of config.definitions.filter(({ model }) => !inherits(model))) {
    requirePrice(routeOf(definition, main, config), placeOf(definition, "model"));
  }
  const web = config.policy.allow.find(({ tool }) => Object.hasOwn(SERVER_TOOLS, tool) && serverTool(tool, config));
  if (web) {
    throw new BadInput(`${web.origin}: ${web.tool} runs inside the API, where --max-budget-usd cannot bound its cost`);
  }
}

function routeOf({ model, effort }: Definition, main: Route, { models }: Config): Route {
  return childRoute(model, effort, main, models);
}
