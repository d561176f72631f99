import { fallbackRoutes, mainProfile } from "../core/agents/profile.ts";
import { fallbackTrigger } from "../core/models/fallback.ts";
import type { ModelFailure } from "../core/models/provider.ts";
import type { Route } from "../core/models/route.ts";
import { ruleAgainstModel } from "../core/agents/agent_rules.ts";
import { mainDefinition } from "../core/agents/named.ts";
import { say } from "../core/text/wording.ts";
import type { Agent } from "./agent.ts";
import type { Run } from "./run.ts";

/** Moves an agent whose model is unavailable to the next fallback model, and reports that. */
export class Fallbacks {
  /** The routes that each agent has given up on. */
  private readonly abandoned = new WeakMap<Agent, Route[]>();

  constructor(private readonly run: Pick<Run, "start" | "reporter">) {}

  /** The route that would take over. */
  next(agent: Agent): Route | undefined {
    const { start } = this.run;
    const routes = fallbackRoutes(start);
    if (!routes.length) return undefined;
    const abandoned = this.abandoned.get(agent) ?? [];
    const tried = [...abandoned, agent.profile.route];
    const [first = agent.profile.route] = abandoned;
    // An agent that was routed away from the main model's provider must not have its conversation sent elsewhere.
    const main = mainProfile(mainDefinition(start), start.options, start.config).route;
    if (first.provider !== main.provider) return undefined;
    return routes.find(({ provider, model }) =>
      !tried.some((one) => one.provider === provider && one.model === model) &&
      !(agent.parent && ruleAgainstModel(model, start.config))
    );
  }

  /** Returns whether the agent now has another model. */
  switchAfter(agent: Agent, failure: Pick<ModelFailure, "status" | "message">): boolean {
    const trigger = fallbackTrigger(failure);
    const next = trigger && this.next(agent);
    if (!next) return false;
    const { route } = agent.profile;
    this.abandoned.set(agent, [...this.abandoned.get(agent) ?? [], route]);
    agent.update({ profile: { ...agent.profile, route: { ...next, effort: next.effort ?? route.effort } } });
    const content = say("fellBack", { id: agent.id, from: route.model, to: next.model, cause: failure.message });
    const models = { original_model: route.model, fallback_model: next.model };
    this.run.reporter.system("model_fallback", { trigger, ...models, content, agent_id: agent.id });
    this.run.reporter.warn(content);
    return true;
  }
}
