import { basename } from "node:path";
import { BadInput } from "../core/bad_input.ts";
import type { Result } from "../core/runs/events.ts";
import type { History, Line } from "../core/runs/history.ts";
import { planContinuation } from "../core/runs/next_run.ts";
import { preflight } from "../core/agents/preflight.ts";
import { VERSION } from "../core/version.ts";
import { realDir } from "../host/files.ts";
import type { Host } from "../host/host.ts";
import { createJournal, lockJournal, pointTo, reopenJournal } from "../host/state/journal_file.ts";
import { claimSession, latestJournal } from "../host/state/sessions.ts";
import { encodeHeader, parseLine } from "../journal/format.ts";
import { verify } from "../journal/verify.ts";
import { scriptOrKeys } from "./checks.ts";
import { type RunContext, warn } from "./context.ts";
import { keepingInline, keptInline } from "./inline_secrets.ts";
import { type JobKind, loadJobKind } from "./job_kind.ts";
import { type Journal, journalAt, keepNothing, readHistory, readResumableHistory } from "./journals.ts";
import { type LiveRun, runLive } from "./live.ts";
import { replayRun } from "./replay/replay.ts";
import { withConfig } from "./with_config.ts";

/**
 * Continues a killed run under the configuration that it recorded. Files are read again only for what no journal holds:
 * keys, endpoints, and the environment of tools and MCP servers.
 */
export async function resumeRun(known: Journal, mcpConfigs: string[], context: RunContext): Promise<Result> {
  const { folder, release } = await claimSession(known.start.sessionId, context.env);
  const undo = [release];
  try {
    undo.push(await lockJournal(known.path));
    // Another process may have added to it before the lock.
    const journal = journalAt(known.path);
    const { path, start, ending } = journal;
    if (ending && ending.terminal_reason !== "signal") {
      warn(context, "this run had ended, and this is its result; run --resume gives it a new prompt");
      return await replayRun(journal, {}, context);
    }
    if (latestJournal(folder, start.run + 1)) {
      throw new BadInput(`${path}: a later run of this session has taken over from this one`);
    }
    const history = await readHistory(journal, keepNothing, isSignal);
    realDir(start.cwd, `${path}:1: the session's directory`);
    const given = keptInline(folder) ?? start.sources;
    const sources = { ...given, mcpConfigs: [...given.mcpConfigs, ...mcpConfigs] };
    // A change's base, if it had one, is its `configRef` by now.
    const kind = await loadJobKind(start.job.kind, context.jobKinds);
    const use = { kind: kind.judgesChange ? "change" : "run" } as const;
    // The run goes on under the configuration that it recorded, so today's faults do not stop it.
    return await withConfig({ sources, use, leavesDiagnostics: true }, context, async (loaded, context) => {
      const script = await scriptOrKeys(sources, preflight(start, kind), loaded, context);
      const { sandbox } = start.config.policy;
      if (sandbox) await (await import("./sandbox.ts")).demandSandbox(start, kind, context.env);
      const plan = await planFor(journal, kind, folder, context);
      const live = { ...plan, kind, loaded, folder, wasExported: !!ending, repair: createRepairer(history) };
      return await keepingInline(folder, loaded, () => runLive(live, { ...context, script }));
    });
  } finally {
    for (const step of undo) step();
  }
}

type Plan = Pick<LiveRun, "start" | "catchUp">;

async function planFor(
  journal: Journal,
  kind: JobKind,
  folder: string,
  context: RunContext,
): Promise<Plan> {
  if (!journal.isSameEngine) return await fromStoredHistory(journal, kind, folder, context);
  return await wasSignalled(journal) ? fromBeforeSignal(journal, folder) : inPlace(journal, folder);
}

/** All that follows a signal is the run winding down, which a resume undoes. */
function isSignal(line: Line): boolean {
  return line.type === "input" && line.input.type === "signal";
}

/** Also true of a run that was killed while it wound down. */
async function wasSignalled(journal: Journal): Promise<boolean> {
  for await (const entries of journal.entries()) for (const { line } of entries) if (isSignal(line)) return true;
  return false;
}

/** Runs the session again up to the kill, and goes on in the same journal. */
function inPlace(journal: Journal, folder: string): Plan {
  const { path, start } = journal;
  return {
    start,
    async catchUp(port, encoder, onLine) {
      encoder.skip(journal.headerText);
      await verify(journal, port, {
        onEntry({ line, text }) {
          encoder.skip(text!);
          encoder.remember(line);
          onLine(line);
        },
      });
      pointTo(path, folder, start.run);
      return reopenJournal(path, (text) => !!parseLine(text));
    },
  };
}

/** A signalled run keeps its journal and result. The session's next journal starts as a copy, up to the signal. */
function fromBeforeSignal(journal: Journal, folder: string): Plan {
  const start = { ...journal.start, run: journal.start.run + 1 };
  return {
    start,
    async catchUp(port, encoder, onLine) {
      const file = await createJournal(folder, start.run, encodeHeader(start));
      try {
        for await (const entries of journal.entries()) {
          for (const { line, text } of entries) {
            if (isSignal(line)) break;
            file.append(`${text}\n`);
          }
        }
        (await inPlace(journalAt(latestJournal(folder)!), folder).catchUp!(port, encoder, onLine)).close();
        return file;
      } catch (error) {
        file.close();
        throw error;
      }
    },
  };
}

/** Another engine's run cannot be run again, so a new run goes on from each agent's stored messages. */
async function fromStoredHistory(
  journal: Journal,
  kind: JobKind,
  folder: string,
  context: RunContext,
): Promise<Plan> {
  const { job, sessionId } = journal.start;
  // Stored history has neither its queued prompts nor the restrictions that its program added.
  if (job.streamed) {
    throw new BadInput(
      `${journal.path} is a streamed run of engine ${journal.engine}; give it a new prompt with run --resume ${sessionId}`,
    );
  }
  const history = await readResumableHistory(journal, keepNothing, isSignal);
  const start = { ...planContinuation(history), job: kind.migrate?.(job) ?? job, version: VERSION, folder };
  warn(context, `${journal.path} is of engine ${journal.engine}, so the run goes on in the session's next journal`);
  return { start };
}

/** Ends what the killed process left running, and restores the worktrees of the children that were at work. */
function createRepairer({ agents }: History): LiveRun["repair"] {
  const worktrees = agents.flatMap(({ state }) => state.activation?.admitted && state.worktree || []);
  return async (host: Host) => {
    host.processes.killAll(true);
    for (const { path, mainRoot, base } of worktrees) {
      const outcome = await host.perform({ kind: "openWorktree", name: basename(path), from: mainRoot, base });
      if ("fault" in outcome) throw new BadInput(`the worktree ${path} cannot be restored: ${outcome.fault}`);
    }
  };
}
