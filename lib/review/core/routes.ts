import { BadInput } from "../../core/bad_input.ts";
import { findMissingSkills } from "../../core/agents/skills.ts";
import { throwErrors } from "../../core/documents/diagnostic.ts";
import type { Route } from "../../core/models/route.ts";
import { listModelNames } from "../../core/agents/agent_rules.ts";
import { ruleForChild } from "../../core/permissions/child_rules.ts";
import { ruleText } from "../../core/permissions/rule.ts";
import { resolveChildRoute } from "../../core/agents/preflight.ts";
import type { RunPlan } from "../../core/runs/job.ts";
import { findVerifier, VERIFIER } from "./briefs/verifier.ts";
import { definitionNamed } from "../../core/agents/named.ts";
import type { ReviewJob } from "./job.ts";

/** The routes of the reviewers and the verifier. Throws if one of them lacks a skill, or a rule denies it. */
export function listReviewRoutes(
  { job, config, sources }: Pick<RunPlan, "config" | "sources"> & {
    job: Pick<ReviewJob, "reviewers" | "verify" | "parts">;
  },
  main: Route,
): Route[] {
  const refuseIfDenied = (type: string, { model }: Route, what: string): void => {
    const rule = ruleForChild(config.policy.deny, type, listModelNames(model, config.models));
    if (rule) throw new BadInput(`${rule.origin}: the rule ${ruleText(rule)} denies ${what}`);
  };
  const reviewers = job.reviewers.map((name) => definitionNamed(name, "--reviewers", config, sources.configRef));
  const readers = job.verify ? [...reviewers, findVerifier(config)] : reviewers;
  throwErrors(readers.flatMap((definition) => findMissingSkills(definition, config, "error")));
  const routes = reviewers.map((definition) => {
    const route = resolveChildRoute(definition, main, config);
    refuseIfDenied(definition.name, route, "one of --reviewers");
    return route;
  });
  if (job.verify) {
    const verifier = resolveChildRoute(findVerifier(config), main, config);
    refuseIfDenied(VERIFIER, verifier, `${VERIFIER}, which --verify needs`);
    routes.push(verifier);
  }
  // They are checked even when there is nothing to review.
  return job.parts.length ? routes : [];
}
