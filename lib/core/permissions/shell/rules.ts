/**
 * All that permissions ask of a shell line. A parsed line carries this module, so that a run with no shell command does
 * not load the model of programs behind it.
 */
export { approveShell } from "./approve.ts";
export { blockedShell } from "./blocked.ts";
export { changesNothing, forbiddingShell, shellProbes, staysWithin, writesOutsideWorktree } from "./decide.ts";
export { certainlyMatches } from "./shell.ts";
