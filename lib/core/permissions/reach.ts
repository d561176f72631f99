/** A command's reach: which of the files below a folder it would open or change. The host lists them. */
import { basename } from "node:path";
import { matchesWildcard } from "./rule.ts";

/** One condition on a file. In a pattern, only `*` is special. */
export type FileTest =
  | { on: "name" | "path" | "type"; pattern: string; negated?: boolean; anyCase?: boolean }
  | { anyOf: FileTest[][] };

/** Files of the repository, which need not be on disk, nor below the folder in which the command runs. */
export interface GitReach {
  by: "git";
  /** The arguments of git commands that print their names, from the repository's top. */
  listings: string[][];
  /** Words that may name a file's content, as `REV:path` or by its id. */
  objects?: string[];
  /** Listings that hold all of its files even if the line first makes, fetches or checks out commits. */
  atMost?: string[][];
}

export type Reach =
  & (
    /** Every file that passes `tests`, outside the folders whose names match `skipped`. */
    | { by: "walk"; tests?: FileTest[]; skipped?: string[]; followsLinks?: boolean }
    /** What `rg --files` lists with these options. */
    | { by: "rg"; options: string[] }
    | GitReach
    /** Nothing can list it before the line runs, so any rule that could apply does. */
    | { by: "unknown" }
  )
  & {
    /** The names become another command's arguments. That one follows links, and may take in a whole folder. */
    isPassedOn?: boolean;
  };

export const WHOLE_FOLDER: Reach = { by: "walk" };
/** For a command with an unknown option, which could be one that follows links. */
export const WHOLE_FOLDER_AND_LINKS: Reach = { by: "walk", followsLinks: true };

/** Whether a program's pattern means the same as a `FileTest`'s. */
export function isSimplePattern(pattern: string): boolean {
  return !/[?[\\]/.test(pattern);
}

/** `path` is spelled as the program would print it, and `type` is a letter of `find -type`. */
export function passesTests(tests: readonly FileTest[], path: string, type: string): boolean {
  return tests.every((test) => {
    if ("anyOf" in test) return test.anyOf.some((all) => passesTests(all, path, type));
    const fold = (text: string): string => test.anyCase ? text.toLowerCase() : text;
    const subject = { name: basename(path), path, type }[test.on];
    return matchesWildcard(fold(test.pattern), fold(subject)) !== !!test.negated;
  });
}

/** Whether `xargs`, or the shell in an unquoted variable, could read this name as other names or as an option. */
export function isMisreadable(path: string): boolean {
  return /[\s'"\\*?]|(^|\/)-/.test(path);
}
