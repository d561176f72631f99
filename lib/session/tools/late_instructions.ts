import { getsInstructions, holdsNote, isInBrief } from "../../core/agents/late_instructions.ts";
import { hiddenFrom, type Scope } from "../../core/permissions/scope.ts";
import { EXIT } from "../../core/runs/events.ts";
import { executionFailure } from "../../core/runs/failure.ts";
import { say } from "../../core/text/wording.ts";
import type { Agent } from "../agent.ts";
import type { Run } from "../run.ts";

/** What an agent was given of one file, and in which of its turns. */
interface Given {
  note: string;
  turn: number;
}

/**
 * Gives each agent the instruction files that apply to the files it opens, once. It checks the conversation for them, so
 * a fork or a resumed agent gets nothing twice, and instructions that compaction removed are given again.
 */
export class LateInstructions {
  private readonly given = new WeakMap<Agent, Map<string, Given>>();

  constructor(private readonly run: Pick<Run, "start" | "effects" | "reporter" | "scheduler">) {}

  /** The notes to add to the result of the call that opened `file`. */
  async notesFor(agent: Agent, step: string, file: string, scope: Scope, signal: AbortSignal): Promise<string[]> {
    const { start, effects } = this.run;
    if (!getsInstructions(agent.lineage, start.config)) return [];
    const given = this.given.get(agent) ?? new Map<string, Given>();
    this.given.set(agent, given);
    const turn = agent.state.turns;
    // The results of this turn's calls are not in the conversation yet.
    const has = (path: string, note: string): boolean =>
      given.get(path)?.turn === turn || holdsNote(agent.conversation.messages, note);

    const outcome = await effects.perform(agent, `${step}.instructions`, {
      kind: "instructions",
      file,
      cwd: scope.workspace,
      known: [...given].filter(([path, { note }]) => has(path, note)).map(([path]) => path),
      hide: hiddenFrom("Read", scope),
    }, signal);
    if ("cancelled" in outcome) return [];
    if ("badInput" in outcome && outcome.badInput) {
      this.run.scheduler.halt({ ...executionFailure("fault", outcome.badInput), exitCode: EXIT.badInput });
    }
    const { guidelines, problems } = "fault" in outcome ? { guidelines: [], problems: [outcome.fault] } : outcome;
    for (const problem of problems) this.run.reporter.warn(problem);
    return guidelines.flatMap(({ path, text }) => {
      const note = say("lateInstructions", { path, text });
      const isNew = !has(path, note) && !isInBrief(agent.conversation.messages, { path, text });
      given.set(path, { note, turn });
      return isNew ? note : [];
    });
  }
}
