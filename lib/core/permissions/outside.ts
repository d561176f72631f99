/** The settings that keep calls inside the working directories, whatever the mode and the allow rules say. */
import { say } from "../text/wording.ts";
import { type Locate, touchedByAll } from "./shell/decide.ts";
import { isUnder } from "./paths.ts";
import { findFileAccess } from "./shell/programs.ts";
import { type Decision, isMemory, isReadable, type Located, type Scope } from "./scope.ts";
import { isKnown, type Shell } from "./shell/shell.ts";
import { type OutsideBlock, READS_BLOCK, WRITES_BLOCK } from "./outside_blocks.ts";

/** Writing one of these could take the block away from a later run. */
const SETTINGS_FILE = /\/\.claude\/settings(\.local)?\.json$/i;
/** Names that a command may use as a file, and that hold nothing of the machine's. */
const STREAM = /^\/dev\/(null|zero|u?random|stdin|stdout|stderr|fd\/\d+)$/;

function isInside({ real }: Located, { workspace, session, extraDirs }: Scope): boolean {
  return isUnder([workspace, session, ...extraDirs], real);
}

function mayRead(file: Located, scope: Scope): boolean {
  return isInside(file, scope) || isReadable(file, scope);
}

function mayWrite(file: Located, scope: Scope): boolean {
  return (isInside(file, scope) || isMemory(file, scope)) &&
    ![file.path, file.real].some((name) => SETTINGS_FILE.test(name));
}

/** The setting and its place, for a message. Undefined when it is off. */
function findBlockSetting(setting: OutsideBlock, scope: Scope): { setting: string; origin: string } | undefined {
  const origin = scope.outsideBlocks?.[setting];
  return origin === undefined ? undefined : { setting, origin };
}

/** The denial of a file tool's call on `file`, if a block covers it. */
export function blockedFile(file: Located, writes: boolean, scope: Scope): Decision | undefined {
  const block = findBlockSetting(writes ? WRITES_BLOCK : READS_BLOCK, scope);
  if (!block || (writes ? mayWrite : mayRead)(file, scope)) return undefined;
  return { behavior: "deny", reason: say("blockedPath", { ...block, path: file.real }) };
}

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
