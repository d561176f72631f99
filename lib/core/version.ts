/** The release. A test keeps `deno.json` and `package.json` in step with it. */
export const VERSION = "0.3.0";

/**
 * Counts the versions of the session logic. Raise it whenever a session would decide, ask or report anything
 * differently: only a journal of the same engine is run again. The corpus in `testdata/corpus/` fails until you do.
 */
export const ENGINE = 10;

/** The release of Claude Code whose flags and events deputy follows. */
export const CLAUDE_CODE_VERSION = "2.1.358";
