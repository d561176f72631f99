import { EXIT } from "../core/runs/events.ts";

export type ExitCode = typeof EXIT[keyof typeof EXIT];

/** What each exit code means, for the help and the manual. */
export const EXIT_MEANINGS: Record<ExitCode, string> = {
  [EXIT.success]: "The work is done, or the check passed",
  [EXIT.blocked]: "A review blocked the change, or a check or a test failed",
  [EXIT.badInput]: "A flag, a setting or a file is wrong",
  [EXIT.untrusted]: "The work did not finish, so there is no result to trust",
  [EXIT.limit]: "A limit on turns, cost or time was reached",
  [EXIT.providerFatal]: "The model provider, GitHub or GitLab failed; do not retry",
  [EXIT.providerPassing]: "The model provider, GitHub or GitLab failed; a retry may work",
  [EXIT.diverged]: "A replay differed from its recording, or --reuse needed a key",
  [EXIT.SIGHUP]: "Stopped by SIGHUP",
  [EXIT.SIGINT]: "Stopped by SIGINT (Ctrl-C)",
  [EXIT.SIGPIPE]: "The reader of stdout left before the work was done",
  [EXIT.SIGTERM]: "Stopped by SIGTERM",
};
