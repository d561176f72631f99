import { lookUp } from "../core/data.ts";
import type { ModelFailure, ModelRequest } from "../core/models/provider.ts";
import { type CheckResult, failed } from "./core/diagnosis.ts";
import { FIXES, fixFor, settingNames } from "./core/fixes.ts";
import { afterReply, openingRequest } from "./core/round_trip.ts";
import { routesInUse } from "./core/targets.ts";
import type { Route } from "../core/models/route.ts";
import { chooseThinking } from "../core/models/thinking_choice.ts";
import type { Outcome } from "../core/runs/effects.ts";
import { Secrets } from "../core/secrets/redactor.ts";
import { MAX_TIMER_MS } from "../host/timers.ts";
import { resolveEndpoint } from "../host/providers/endpoint.ts";
import { type Check, type CheckedProject, diagnose } from "./check.ts";

export const checkRoutes: Check = (_, project) => {
  if (!project) return [];
  return routesInUse(project).map(({ route, agent }) =>
    diagnose(`model ${route.model} on ${route.provider} (${agent})`, FIXES.endpoint, () => roundTrip(route, project))
  );
};

/** The connection was lost before the server had said anything. */
function wasDropped({ retryable, status, receivedBytes, abandoned, rateLimited }: ModelFailure): boolean {
  return retryable && status === undefined && receivedBytes === undefined && !abandoned && !rateLimited;
}

/**
 * The user should hear even of a failure that a run would retry. Only a dropped second request is sent again: it reuses
 * the first one's connection, which a healthy server may be closing at that moment, as llama.cpp does after a stream.
 */
async function roundTrip(route: Route, { loaded, host, config, options }: CheckedProject): Promise<CheckResult> {
  const { kind, headers } = resolveEndpoint(route.provider, loaded);
  const names = settingNames(route.provider, kind, lookUp(loaded.providers, route.provider));
  // A gateway may repeat the header that it refuses, and any header may be its credential.
  const { redact } = new Secrets([], Object.values(headers).map((value) => value.replace(/^(Bearer|Basic) /i, "")));
  const signal = AbortSignal.timeout(Math.min(Math.ceil(options.timeoutSeconds * 1000), MAX_TIMER_MS));
  const send = async (request: ModelRequest): Promise<Outcome<"model">> =>
    await host.perform({ kind: "model", ...request }, signal) as Outcome<"model">;

  const thinkingChoice = chooseThinking(options, config.models.preferences?.thinkingTokens);
  let step: ModelRequest | CheckResult = openingRequest(route, config.models, thinkingChoice);
  while (!("ok" in step)) {
    let outcome = await send(step);
    if (step.sequence > 0 && "failure" in outcome && wasDropped(outcome.failure)) outcome = await send(step);
    if ("failure" in outcome) return failed(redact(outcome.failure.message), fixFor(outcome.failure, names));
    if ("fault" in outcome) return failed(redact(outcome.fault), FIXES.endpoint);
    if (!("reply" in outcome)) return failed(`no answer within ${options.timeoutSeconds} s`, FIXES.slowModel);
    step = afterReply(step, outcome.reply);
  }
  return step;
}
