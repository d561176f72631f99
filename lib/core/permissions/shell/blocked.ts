/** The settings that keep calls inside the working directories, for a shell line. */
import { say } from "../../text/wording.ts";
import { READS_BLOCK, WRITES_BLOCK } from "../outside_blocks.ts";
import type { Decision, Scope } from "../scope.ts";
import { type Locate, touchedByAll } from "./decide.ts";
import { findFileAccess } from "./programs.ts";
import { isKnown, type Shell } from "./shell.ts";
import { findBlockSetting, mayRead, mayWrite } from "../outside.ts";

/** Names that a command may use as a file, and that hold nothing of the machine's. */
const STREAM = /^\/dev\/(null|zero|u?random|stdin|stdout|stderr|fd\/\d+)$/;

/** A command line is asked about and not denied, since a word that looks like a path may be none. */
export function blockedShell(shell: Shell, scope: Scope, locate: Locate): Decision | undefined {
  for (const setting of [READS_BLOCK, WRITES_BLOCK] as const) {
    const block = findBlockSetting(setting, scope);
    if (!block) continue;
    const onlyWrites = setting === WRITES_BLOCK;
    const { reads, writes } = touchedByAll(shell, scope);
    const file = (onlyWrites ? writes : [...reads, ...writes]).flatMap(locate)
      .find((file) => !STREAM.test(file.path) && !(onlyWrites ? mayWrite : mayRead)(file, scope));
    if (file) return { behavior: "ask", reason: say("blockedPath", { ...block, path: file.real }) };
    if (hidesPaths(shell, onlyWrites)) return { behavior: "ask", reason: say("blockedUnknownPath", block) };
  }
  return undefined;
}

/** Whether a path is known only once the line runs, as in `cat $FILE`. */
function hidesPaths({ hidesCommands, commands, redirects }: Shell, onlyWrites: boolean): boolean {
  const redirected = redirects.filter(({ writes }) => writes || !onlyWrites).map(({ word }) => word);
  return hidesCommands || !redirected.every(isKnown) || commands.some((command) => {
    const { kind, writes } = findFileAccess(command);
    const [name, folder] = command.words;
    if (name?.value === "cd" && (folder?.kind !== "literal" || folder.value.startsWith("-"))) return true;
    // A command that is known to be read-only has no unknown path among its words.
    return (onlyWrites ? writes.length > 0 : kind !== "reads") && !command.words.every(isKnown);
  });
}
