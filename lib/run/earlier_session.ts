/** Finds the session that a run goes on with, and what that session left. */
import { BadInput } from "../core/bad_input.ts";
import type { Env } from "../core/data.ts";
import { savedAgents } from "../core/runs/next_run.ts";
import type { Start } from "../core/runs/start.ts";
import { lockJournal } from "../host/state/journal_file.ts";
import { getSessionFolder, storedSessions } from "../host/state/sessions.ts";
import { isPrompt } from "../session/prompt_job.ts";
import { type Journal, openJournal, openLatestJournal, readResumableHistory } from "./journals.ts";

type NextRun = Pick<Start, "run" | "earlier">;

/** `reference` is a journal's path from `dir`, a session's id, or the name of a session of `cwd`. */
export function sessionToResume(reference: string, dir: string, cwd: string, env: Env): Journal {
  try {
    return openJournal(reference, dir, env);
  } catch (error) {
    const named = error instanceof BadInput && latestSession(cwd, env, ({ options }) => options.name === reference);
    if (!named) throw error;
    return named;
  }
}

/** The latest session of `cwd` that has a main agent. */
export function sessionToContinue(cwd: string, env: Env): Journal {
  const journal = latestSession(
    cwd,
    env,
    // Only a root with a model has a system prompt.
    ({ job, earlier: [root] }) => root?.system !== undefined || isPrompt(job),
  );
  if (!journal) throw new BadInput(`--continue: no session has been stored for ${cwd}`);
  return journal;
}

function latestSession(cwd: string, env: Env, isWanted: (start: Start) => boolean): Journal | undefined {
  for (const id of storedSessions(env)) {
    try {
      const journal = openJournal(id, getSessionFolder("", env), env);
      if (journal.start.cwd === cwd && isWanted(journal.start)) return journal;
    } catch (error) {
      // Its recording was written elsewhere, and has since been moved or replaced.
      if (!(error instanceof BadInput)) throw error;
    }
  }
  return undefined;
}

/** The number of a session's next run, and the agents that its latest run left. */
export async function nextRunAfter(known: Journal, folder: string): Promise<NextRun> {
  const journal = openLatestJournal(known, folder);
  const unlock = await lockJournal(journal.path);
  return { run: journal.start.run + 1, earlier: savedAgents(await readResumableHistory(journal).finally(unlock)) };
}

/** For a run that leaves the session as it is. A child's worktree stays the original's, so that child is released. */
export async function nextRunOfCopy(known: Journal, env: Env): Promise<NextRun> {
  const { run, earlier } = await nextRunAfter(known, getSessionFolder(known.start.sessionId, env));
  const owners = earlier.filter(({ worktree }) => worktree);
  const isInWorktree = (id: string): boolean => owners.some((owner) => `${id}.`.startsWith(`${owner.id}.`));
  return { run, earlier: earlier.map((agent) => isInWorktree(agent.id) ? { ...agent, idleLeftMs: 0 } : agent) };
}
