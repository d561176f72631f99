/** `deputy rules check`: whether one call passes for one chain of agents, and by which line. */
import { join } from "node:path";
import { exists } from "../host/files.ts";
import { callsAsWritten } from "./core/ways.ts";
import { builtInTool } from "../core/tools/table.ts";
import { canonicalName } from "../core/tools/names.ts";
import { listGuards } from "./core/guards.ts";
import { parseRestriction, respellPrefixPattern, type Rule, ruleText } from "../core/permissions/rule.ts";
import { say } from "../core/text/wording.ts";
import { chainText } from "./core/chains.ts";
import { suggestName } from "../core/agents/named.ts";
import { quote } from "../core/data.ts";
import { BadInput } from "../core/bad_input.ts";
import { resolveDispatch } from "../core/agents/dispatch.ts";
import { Delegation, type ToolCall } from "./core/delegation.ts";
import { parsePlace, type RulesAnswer, type RulesRow, writeCall } from "./core/answer.ts";
import type { Decider } from "./decider.ts";

/** `chain` names the agents below the main one. Throws `BadInput` if there is no such call or agent. */
export async function checkCall(written: string, chain: readonly string[], decider: Decider): Promise<RulesAnswer> {
  const { config, root } = decider.settings;
  const pattern = parseCall(written);
  const delegation = new Delegation(decider.settings, [pattern]);
  const lead = delegation.main.profile.type;
  // A chain may be pasted from an answer, which starts with the main agent.
  const steps = chain[0] === lead && !delegation.types.includes(lead) ? chain.slice(1) : chain;
  const unknown = steps.find((name) => !name || resolveDispatch(name, config.definitions).kind === "unknown");
  if (unknown !== undefined) {
    throw new BadInput(`--as: there is no agent ${quote(unknown)}; ${suggestName(unknown, delegation.types)}`);
  }

  const agent = delegation.follow(steps);
  const { scope } = "behavior" in agent ? delegation.main : agent;
  const rows: RulesRow[] = [];
  for (const call of listCalls(pattern, delegation, scope.workspace)) {
    const { behavior, reason, rule } = "behavior" in agent
      ? { ...agent, reason: `this chain cannot form: ${agent.reason}` }
      : await decider.decide(delegation, agent, call);
    rows.push({
      kind: behavior === "allow" ? "allowed" : "denied",
      chain: chainText(lead, steps),
      call: writeCall(call, scope.workspace),
      reason: behavior === "ask" ? say("nobodyToAsk", { reason }) : reason,
      place: rule && parsePlace(rule.origin, root),
      fails: behavior !== "allow",
      details: { behavior, rule: rule && ruleText(rule), origin: rule?.origin },
    });
  }
  const passes = rows.every(({ fails }) => !fails);
  const hooks = "behavior" in agent ? [] : listGuards(agent, pattern.tool, config);
  const unrun = hooks.length
    ? ` Hooks were not run: ${hooks.map(({ origin }) => origin.replace(`${root}/`, "")).join(", ")}.`
    : "";
  return { rows, summary: `The call ${passes ? "passes" : "does not pass"}.${unrun}` };
}

/** A command, a path or a URL is taken as it stands, so it need not be a well-formed pattern. */
function parseCall(written: string): Rule {
  const [, name = "", specifier = ""] = /^(\w+)\((.+)\)$/s.exec(written.trim()) ?? [];
  const tool = canonicalName(name);
  const isLiteral = builtInTool(tool)?.access === "shell" ||
    (tool === "WebFetch" && URL.canParse(specifier) && specifier.includes("//"));
  const rule = isLiteral ? { tool, specifier, origin: "CALL" } : parseRestriction(written, "CALL");
  if ("error" in rule) throw new BadInput(`CALL: ${quote(written)} ${rule.error}`);
  return rule;
}

function listCalls(pattern: Rule, delegation: Delegation, workspace: string): ToolCall[] {
  const { tool, specifier } = pattern;
  const { access, pathParameter, jobKind } = builtInTool(tool) ?? {};
  if (specifier === undefined) return callsAsWritten(pattern, delegation, workspace);
  if (access === "shell") return [{ tool, input: { command: respellPrefixPattern(specifier) } }];
  if (jobKind) return [{ tool, input: { name: specifier } }];
  if (tool === "WebFetch" && !specifier.startsWith("domain:")) return [{ tool, input: { url: specifier } }];
  if (!pathParameter) return callsAsWritten(pattern, delegation, workspace);

  const path = resolvePath(specifier, delegation.settings.root);
  // `app/[id]/page.tsx` is a file, though a rule would read its brackets as a set.
  return callsAsWritten({ ...pattern, specifier: "x" }, delegation, workspace)
    .map(({ input }) => ({ tool, input: { ...input, [pathParameter]: path } }));
}

/** In a rule, `//etc` is the machine's and `/src` the project's. People also write `/etc`, and mean the machine's. */
function resolvePath(specifier: string, root: string): string {
  if (!specifier.startsWith("/")) return specifier;
  if (specifier.startsWith("//")) return specifier.slice(1);
  const [, top = ""] = specifier.split("/");
  return exists(`/${top}`) && !exists(join(root, top)) ? specifier : join(root, specifier);
}
