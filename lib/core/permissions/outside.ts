/** The settings that keep calls inside the working directories, whatever the mode and the allow rules say. */
import { say } from "../text/wording.ts";
import { isUnder } from "./paths.ts";
import { type Decision, isMemory, isReadable, type Located, type Scope } from "./scope.ts";
import { type OutsideBlock, READS_BLOCK, WRITES_BLOCK } from "./outside_blocks.ts";

/** Writing one of these could take the block away from a later run. */
const SETTINGS_FILE = /\/\.claude\/settings(\.local)?\.json$/i;

function isInside({ real }: Located, { workspace, session, extraDirs }: Scope): boolean {
  return isUnder([workspace, session, ...extraDirs], real);
}

export function mayRead(file: Located, scope: Scope): boolean {
  return isInside(file, scope) || isReadable(file, scope);
}

export function mayWrite(file: Located, scope: Scope): boolean {
  return (isInside(file, scope) || isMemory(file, scope)) &&
    ![file.path, file.real].some((name) => SETTINGS_FILE.test(name));
}

/** The setting and its place, for a message. Undefined when it is off. */
export function findBlockSetting(setting: OutsideBlock, scope: Scope): { setting: string; origin: string } | undefined {
  const origin = scope.outsideBlocks?.[setting];
  return origin === undefined ? undefined : { setting, origin };
}

/** The denial of a file tool's call on `file`, if a block covers it. */
export function blockedFile(file: Located, writes: boolean, scope: Scope): Decision | undefined {
  const block = findBlockSetting(writes ? WRITES_BLOCK : READS_BLOCK, scope);
  if (!block || (writes ? mayWrite : mayRead)(file, scope)) return undefined;
  return { behavior: "deny", reason: say("blockedPath", { ...block, path: file.real }) };
}
