import { failed, passed } from "./core/diagnosis.ts";
import { FIXES } from "./core/fixes.ts";
import { entriesBehindUpstream } from "../core/sandbox/domains.ts";
import { probeSandbox } from "../host/sandbox/probe.ts";
import { type Check, diagnose } from "./check.ts";

/** It has a line only when the sandbox is on. */
export const checkSandbox: Check = ({ env, toolEnv }, project) => {
  const sandbox = project?.config.policy.sandbox;
  if (!sandbox) return [];
  const { bwrapPath, socatPath, network } = sandbox;
  return [diagnose("sandbox", FIXES.unexpected, async () => {
    const probe = await probeSandbox({ bwrapPath, socatPath, needsNetwork: !!network }, env);
    if (!probe.ok) return failed(probe.cause, probe.fix);
    if (!network) return passed(`${probe.bwrap} works; commands have no network`);
    const cutOff = entriesBehindUpstream(network, toolEnv);
    return cutOff.length
      ? failed(`it cannot use this machine's proxy, so it refuses ${cutOff.join(", ")}`, FIXES.upstreamProxy)
      : passed(`${probe.bwrap} and ${probe.socat} work`);
  })];
};
