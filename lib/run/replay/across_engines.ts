/** `--current` and `--live-tools` for a journal of another engine. Its session cannot be run again, so data is compared. */
import { decideCall, type Paths, prepareCall } from "../../core/agents/decide_call.ts";
import { getParentId, MAIN_ID } from "../../core/runs/agent_state.ts";
import { type Fields, isFields } from "../../core/data.ts";
import type { Outcome, Request } from "../../core/runs/effects.ts";
import type { Denial } from "../../core/runs/events.ts";
import type { AgentState } from "../../core/runs/history.ts";
import { hooksFor } from "../../core/hooks/select.ts";
import { buildScope } from "../../core/agents/agent_scope.ts";
import type { Call } from "../../core/permissions/decide.ts";
import type { Decision } from "../../core/permissions/scope.ts";
import { parseShell } from "../../core/permissions/shell/parse.ts";
import type { Start } from "../../core/runs/start.ts";
import { hookList, userSettings } from "../../core/runs/used_config.ts";
import { type Difference, divergence, firstDifference } from "../../journal/difference.ts";
import { parseAgentId } from "../../journal/format.ts";
import { HistoryReader, keepNothing } from "../../journal/history.ts";
import { describeStep, wasCutShort } from "../../journal/verify.ts";
import { locatePaths } from "../../session/tools/locate_paths.ts";
import type { Recording } from "../journals.ts";
import type { ReplayMode } from "./replay.ts";
import { comparable } from "./comparable.ts";
import type { CurrentCheckout } from "./current_checkout.ts";

interface DecidedCall {
  decision: Decision;
  paths: Paths;
}

/** Throws `Divergence` at the first thing that the user has changed. */
export async function compareWithCheckout(
  journal: Recording,
  checkout: CurrentCheckout,
  mode: ReplayMode,
): Promise<void> {
  if (mode.current) compareSettings(journal, checkout);
  if (mode.liveTools) await new ToolComparison(journal, checkout).run();
}

function compareSettings({ path, start }: Recording, checkout: CurrentCheckout): void {
  const recorded = userSettings(start.config, checkout.used);
  const now = userSettings(checkout.start.config, checkout.used);
  // A setting that the recording's engine did not have cannot have been changed since.
  now.deputy = keepKeys(now.deputy, recorded.deputy);
  now.aliases = keepKeys(now.aliases, recorded.aliases, checkout.start.config.models.aliases);
  const difference = firstDifference(recorded, now);
  if (difference) {
    throw divergence(`${path}:1`, MAIN_ID, "main", { ...difference, field: `the setting ${difference.field}` });
  }
}

/** `fields` with only the keys that one of `others` has. */
function keepKeys(fields: unknown, ...others: unknown[]): unknown {
  if (!isFields(fields)) return fields;
  const isKept = (key: string): boolean => others.some((other) => isFields(other) && key in other);
  return Object.fromEntries(Object.entries(fields).filter(([key]) => isKept(key)));
}

/** Makes each recorded tool call again, if today's rules and guards still let it through. */
class ToolComparison {
  private readonly reader: HistoryReader;
  private readonly requests = new Map<string, Request>();
  private number = 1;

  constructor(private readonly journal: Recording, private readonly checkout: CurrentCheckout) {
    this.reader = new HistoryReader(journal, keepNothing);
  }

  async run(): Promise<void> {
    for await (const entries of this.journal.entries()) {
      for (const { line, number } of entries) {
        this.number = number;
        this.reader.add(line, number);
        if (line.type === "ask" && line.request.kind !== "model") this.requests.set(line.key, line.request as Request);
        if (line.type === "got") await this.compareOutcome(line.key, line.outcome);
        if (line.type === "event" && line.event.type === "system" && line.event.subtype === "permission_denied") {
          for (const denial of this.reader.history.denials.slice(-1)) await this.compareDenial(denial);
        }
      }
    }
  }

  private async compareOutcome(key: string, recorded: Outcome): Promise<void> {
    const request = this.requests.get(key);
    this.requests.delete(key);
    if (!request || request.kind === "locate" || wasCutShort(recorded)) return;
    if (request.kind === "tool") {
      const { tool, input, mcp, readOnly } = request;
      const { decision, paths } = await this.compareDecision(key, { tool, input, readOnly: mcp && readOnly });
      if ("cause" in paths) {
        const field = `the paths of ${describeStep({ ...request })}`;
        this.throwIfDiffers(key, { field, recorded: "resolved", now: decision.reason });
      }
      // If only this release denies the call, the user has changed nothing, but it must not run.
      if (decision.behavior === "deny") return;
    }
    const live = this.checkout.perform(request);
    const field = `the outcome of ${describeStep({ ...request })}`;
    if (live) this.throwIfDiffers(key, firstDifference(...comparable(recorded, await live), field));
  }

  private async compareDenial({ agent_id, tool_name, tool_input }: Denial): Promise<void> {
    if (isFields(tool_input)) await this.compareDecision(agent_id, { tool: tool_name, input: tool_input });
  }

  /** Decides a call under the recorded rules and under today's, both with today's engine. Returns today's decision. */
  private async compareDecision(key: string, given: Call): Promise<DecidedCall> {
    const { tool } = given;
    const id = parseAgentId(key);
    const lineage = this.listLineage(id);
    const listGuards = ({ config }: Start): Fields[] => {
      const frontmatter = lineage.flatMap(({ profile }) =>
        config.definitions.find(({ name }) => name === profile.type)?.hooks ?? []
      );
      const bound = { settings: config.policy.hooks, frontmatter, isChild: lineage.length > 1 };
      return hookList(hooksFor(bound, "PreToolUse", tool));
    };
    const [recorded, current] = [this.journal.start, this.checkout.start];
    this.throwIfDiffers(key, firstDifference(listGuards(recorded), listGuards(current), `the hooks before ${tool}`));

    const [then, now] = await Promise.all([this.decide(recorded, id, given), this.decide(current, id, given)]);
    if (then.decision.behavior !== now.decision.behavior) {
      const field = `the permission for ${describeStep({ kind: "tool", ...given })}`;
      this.throwIfDiffers(key, { field, recorded: then.decision.reason, now: now.decision.reason });
    }
    return now;
  }

  private async decide(start: Start, id: string, given: Call): Promise<DecidedCall> {
    const { config } = start;
    const scope = buildScope(this.listLineage(id), start);
    const call = prepareCall(given, scope, config, parseShell);
    const paths = await locatePaths(call, scope, async (probes) => {
      const located = await this.checkout.perform({ kind: "locate", probes });
      if (located && "fault" in located) return { fault: located.fault };
      if (located && "files" in located) return { files: located.files };
      // A recorded worktree is not on this disk, so paths in it are taken as written.
      return { files: probes.map(({ path }) => [{ path, real: path }]) };
    });
    const { profile, activation } = this.reader.requireAgent(id).state;
    const agent = { id, profile: { ...profile, route: activation?.commands?.route ?? profile.route } };
    return { decision: decideCall(call, { agent, scope, config }, paths), paths };
  }

  private listLineage(id: string): AgentState[] {
    return id ? [...this.listLineage(getParentId(id)), this.reader.requireAgent(id).state] : [];
  }

  private throwIfDiffers(key: string, difference: Difference | undefined): void {
    const type = this.reader.agent(parseAgentId(key))?.state.profile.type;
    if (difference) throw divergence(`${this.journal.path}:${this.number}`, key, type, difference);
  }
}
