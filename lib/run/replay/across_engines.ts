/** `--current` and `--live-tools` for a journal of another engine. Its session cannot be run again, so data is compared. */
import { MAIN_ID, parentIdOf } from "../../core/runs/agent_state.ts";
import { type Fields, isFields } from "../../core/data.ts";
import type { Outcome, Request } from "../../core/runs/effects.ts";
import type { Denial } from "../../core/runs/events.ts";
import type { AgentState } from "../../core/runs/history.ts";
import { hooksFor } from "../../core/hooks/select.ts";
import { scopeOf } from "../../core/agents/agent_scope.ts";
import { decide, locatorOf, probesFor } from "../../core/permissions/decide.ts";
import type { Decision } from "../../core/permissions/scope.ts";
import { parseShell } from "../../core/permissions/shell/parse.ts";
import type { Start } from "../../core/runs/start.ts";
import { builtInCall } from "../../core/agents/call.ts";
import { builtInTool } from "../../core/tools/table.ts";
import { hookList, userSettings } from "../../core/runs/used_config.ts";
import { type Difference, divergence, firstDifference } from "../../journal/difference.ts";
import { HistoryReader } from "../../journal/history.ts";
import { describeStep, wasCutShort } from "../../journal/verify.ts";
import type { Journal } from "../journals.ts";
import type { ReplayMode } from "./replay.ts";
import { comparable } from "./comparable.ts";
import type { Today } from "./today.ts";

/** Throws `Divergence` at the first thing that the user has changed. */
export async function compareWithToday(journal: Journal, today: Today, mode: ReplayMode): Promise<void> {
  if (mode.current) compareSettings(journal, today);
  if (mode.liveTools) await new ToolComparison(journal, today).run();
}

function compareSettings({ path, start }: Journal, today: Today): void {
  const recorded = userSettings(start.config, today.used);
  const now = userSettings(today.start.config, today.used);
  // A setting that the recording's engine did not have cannot have been changed since.
  now.deputy = Object.fromEntries(
    Object.entries(now.deputy as Fields).filter(([key]) => key in (recorded.deputy as Fields)),
  );
  now.aliases = Object.fromEntries(
    Object.entries(now.aliases as Fields).filter(([name]) =>
      name in (recorded.aliases as Fields) || name in today.start.config.models.aliases
    ),
  );
  const difference = firstDifference(recorded, now);
  if (difference) {
    throw divergence(`${path}:1`, MAIN_ID, "main", { ...difference, field: `the setting ${difference.field}` });
  }
}

/** Makes each recorded tool call again, if today's rules and guards still let it through. */
class ToolComparison {
  private readonly reader: HistoryReader;
  private readonly requests = new Map<string, Request>();
  private number = 1;

  constructor(private readonly journal: Journal, private readonly today: Today) {
    this.reader = new HistoryReader(journal);
  }

  async run(): Promise<void> {
    for await (const entries of this.journal.entries()) {
      for (const { line, number } of entries) {
        this.number = number;
        this.reader.add(line, number);
        if (line.type === "ask" && line.request.kind !== "model") this.requests.set(line.key, line.request as Request);
        if (line.type === "got") await this.compareOutcome(line.key, line.outcome);
        if (line.type === "event" && line.event.type === "system" && line.event.subtype === "permission_denied") {
          await this.compareDenial(this.reader.history.denials.at(-1)!);
        }
      }
    }
  }

  private async compareOutcome(key: string, recorded: Outcome): Promise<void> {
    const request = this.requests.get(key);
    this.requests.delete(key);
    if (!request || request.kind === "locate" || wasCutShort(recorded)) return;
    if (request.kind === "tool") {
      const readOnly = request.mcp && request.readOnly;
      // If only this release denies the call, the user has changed nothing, but it must not run.
      if (await this.compareDecision(key, request.tool, request.input, readOnly) === "deny") return;
    }
    const live = this.today.perform(request);
    const field = `the outcome of ${describeStep({ ...request })}`;
    if (live) this.throwIfDiffers(key, firstDifference(...comparable(recorded, await live), field));
  }

  private async compareDenial({ agent_id, tool_name, tool_input }: Denial): Promise<void> {
    if (isFields(tool_input)) await this.compareDecision(agent_id, tool_name, tool_input);
  }

  /** Decides a call under the recorded rules and under today's, both with today's engine. Returns today's decision. */
  private async compareDecision(
    key: string,
    tool: string,
    input: Fields,
    readOnly?: boolean,
  ): Promise<Decision["behavior"]> {
    const lineage = this.lineageOf(key.split(":")[0]!);
    const starts = [this.journal.start, this.today.start];
    const [guardsThen, guardsNow] = starts.map(({ config }) => {
      const frontmatter = lineage.flatMap(({ profile }) =>
        config.definitions.find(({ name }) => name === profile.type)?.hooks ?? []
      );
      const bound = { settings: config.policy.hooks, frontmatter, isChild: lineage.length > 1 };
      return hookList(hooksFor(bound, "PreToolUse", tool));
    });
    this.throwIfDiffers(key, firstDifference(guardsThen, guardsNow, `the hooks before ${tool}`));

    const [then, now] = await Promise.all(starts.map((start) => this.decide(start, lineage, tool, input, readOnly)));
    if (then!.behavior !== now!.behavior) {
      const field = `the permission for ${describeStep({ kind: "tool", tool, input })}`;
      this.throwIfDiffers(key, { field, recorded: then!.reason, now: now!.reason });
    }
    return now!.behavior;
  }

  private async decide(
    start: Start,
    lineage: AgentState[],
    tool: string,
    input: Fields,
    readOnly?: boolean,
  ): Promise<Decision> {
    const scope = scopeOf(lineage, start);
    const access = builtInTool(tool)?.access;
    const call = {
      ...access ? builtInCall(tool, input, scope, start.config) : { tool, input, readOnly },
      shell: access === "shell" ? parseShell(String(input.command)) : undefined,
    };
    const probes = probesFor(call, scope);
    const located = await this.today.perform({ kind: "locate", probes });
    const files = located && "files" in located ? located.files : probes.map(({ path }) => [{ path, real: path }]);
    return decide(call, scope, locatorOf(probes, files));
  }

  private lineageOf(id: string): AgentState[] {
    return id ? [...this.lineageOf(parentIdOf(id)), this.reader.agent(id)!.state] : [];
  }

  private throwIfDiffers(key: string, difference: Difference | undefined): void {
    const type = this.reader.agent(key.split(":")[0]!)?.state.profile.type;
    if (difference) throw divergence(`${this.journal.path}:${this.number}`, key, type, difference);
  }
}
