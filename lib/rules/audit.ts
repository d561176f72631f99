/** `deputy rules audit`: which recorded calls today's rules would deny, and which allow rules none of them needed. */
import { compareText, type Env } from "../core/data.ts";
import { within } from "../core/permissions/paths.ts";
import { ruleText } from "../core/permissions/rule.ts";
import { oneLine, plural } from "../core/text/plain.ts";
import { say } from "../core/text/wording.ts";
import { readCalls, type RecordedCall } from "./audit_calls.ts";
import { openRecordings } from "./audit_files.ts";
import { Judge, shortenKey, type Verdict } from "./audit_judge.ts";
import { parsePlace, type RulesAnswer, type RulesRow } from "./core/answer.ts";
import type { Decider } from "./decider.ts";

/** For calls that ran, and again for those that did not. Further ones are only counted, so memory stays bounded. */
const MAX_ROWS = 2000;
const MAX_CALL_CHARS = 2000;

/** Equal calls that would be denied. */
interface Group extends Verdict {
  chain: string;
  count: number;
  first: string;
}

export async function auditRecordings(
  given: readonly string[],
  cwd: string,
  env: Env,
  decider: Decider,
): Promise<RulesAnswer> {
  const { root, config } = decider.settings;
  const judge = new Judge(decider);
  const [ran, refused] = [new Denials(cwd), new Denials(cwd)];
  const lacking = new Map<string, number>();
  let [recordings, calls, missingChildren] = [0, 0, 0];
  for await (const recording of openRecordings(given, cwd, env)) {
    recordings++;
    for await (const call of readCalls(recording)) {
      const verdict = await judge.judge(call, recording.start);
      if (verdict) calls++;
      if (call.lacksChild) missingChildren++;
      if (!verdict) lacking.set(call.tool, (lacking.get(call.tool) ?? 0) + 1);
      else if (verdict.decision.behavior !== "allow") (call.ran ? ran : refused).add(call, verdict);
    }
  }

  // An agent whose calls are missing may have needed any rule.
  const unused = config.policy.allow.filter((rule) => !missingChildren && !judge.needed.has(rule)).map((
    rule,
  ): RulesRow => ({
    kind: "unused",
    call: ruleText(rule),
    reason: `no recorded call needed it (${rule.origin})`,
    place: parsePlace(rule.origin, root),
    fails: false,
    details: { origin: rule.origin },
  }));
  const apart = [...lacking].sort(([a], [b]) => compareText(a, b));
  const unlisted = ran.unlisted + refused.unlisted;
  const summary = [
    `${plural(calls, "call")} in ${plural(recordings, "recording")}: ${ran.count} that ran would be denied.`,
    refused.count && `${refused.count} that did not run would still be denied.`,
    unlisted && `${unlisted} of these are not listed.`,
    unused.length && `${plural(unused.length, "allow rule")} not needed.`,
    missingChildren &&
    `The calls of ${
      plural(missingChildren, "agent")
    } are missing; keep each session's subagents folder beside its file.`,
    apart.length &&
    `Not judged, as deputy lacks the tool: ${apart.map(([tool, n]) => `${oneLine(tool)} (${n})`).join(", ")}.`,
  ];
  return {
    rows: [...ran.listRows(true, root), ...refused.listRows(false, root), ...unused],
    summary: summary.filter(Boolean).join(" "),
    isIncomplete: missingChildren > 0,
    details: {
      recordings,
      calls,
      denied: ran.count,
      still_denied: refused.count,
      unlisted,
      missing_agents: missingChildren,
      lacking_tools: Object.fromEntries(apart),
    },
  };
}

class Denials {
  count = 0;
  unlisted = 0;
  private readonly groups = new Map<string, Group>();

  constructor(private readonly cwd: string) {}

  add({ lineage, path, line }: RecordedCall, { call, decision }: Verdict): void {
    this.count++;
    const chain = lineage.map(({ type }) => type).join(" > ");
    const key = shortenKey(JSON.stringify([chain, call, decision.reason]));
    const group = this.groups.get(key);
    if (group) group.count++;
    else if (this.groups.size >= MAX_ROWS) this.unlisted++;
    else {
      const first = `${within(this.cwd, path) ?? path}:${line}`;
      // A copy, since a slice would keep the whole of a long command in memory.
      this.groups.set(key, structuredClone({ call: call.slice(0, MAX_CALL_CHARS), decision, chain, count: 1, first }));
    }
  }

  listRows(ran: boolean, root: string): RulesRow[] {
    return [...this.groups.values()].map(({ chain, call, decision: { behavior, reason, rule }, count, first }) => ({
      kind: ran ? "denied" : "still denied",
      chain,
      call,
      reason: `${plural(count, "call")}, first at ${first}: ${
        behavior === "ask" ? say("nobodyToAsk", { reason }) : reason
      }`,
      place: rule && parsePlace(rule.origin, root),
      fails: ran,
      details: { ran, count, first, behavior, rule: rule && ruleText(rule), origin: rule?.origin },
    }));
  }
}
