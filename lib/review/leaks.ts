import { findingsOfLeaks, leaksIn } from "./core/findings/leaks.ts";
import { Git } from "../host/git/git.ts";
import type { TrackedFinding } from "./core/pushes/progress.ts";
import type { JobInputs } from "./make_job.ts";

/** Redaction hides a leaked secret from the reviewers, so deputy reports it itself, in skipped files too. */
export async function findOwnFindings({ request, context, loaded, change }: JobInputs): Promise<TrackedFinding[]> {
  const leaks = leaksIn(change.files, loaded.secrets.blocking);
  if (!leaks.length) return [];
  const git = new Git(loaded.root, context.env);
  const base = change.base ?? (request.base && await git.resolveCommit(request.base));
  if (!base) return findingsOfLeaks(leaks);

  const inBase = new Set<string>();
  for (const secret of new Set(leaks.map((leak) => leak.secret))) {
    // On stdin, since anyone on the machine can read a command's arguments.
    const found = await git.attempt(["grep", "--quiet", "--fixed-strings", "-f", "-", base, "--"], secret);
    if (found !== undefined) inBase.add(secret);
  }
  return findingsOfLeaks(leaks.filter(({ secret }) => !inBase.has(secret)));
}
