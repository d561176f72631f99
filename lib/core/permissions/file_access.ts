import { pathsIn } from "./shell/arguments.ts";
import type { Reach } from "./reach.ts";
import { isKnown, type Word } from "./shell/shell.ts";

/** Which files a command reads and writes, as far as its words tell. */
export interface FileAccess {
  /** `reads` changes nothing but its `outputs`; `edits` changes only the files in `writes`; `other` could do anything. */
  kind: "reads" | "edits" | "other";
  reads: Word[];
  writes: Word[];
  /** Files that an option sends its output to. They are judged as a redirection's target is. */
  outputs?: Word[];
  /** It copies, moves or removes whole folders. */
  recursive?: boolean;
  /** The folders that it enters first, as with `git -C`. */
  enters?: string[];
  /** Set when all that it prints is the names of some of these files. */
  lists?: Word[];
}

export function readAccess(words: readonly Word[], isSafe: boolean): FileAccess {
  return { kind: isSafe ? "reads" : "other", reads: pathsIn(words), writes: [] };
}

export function writeAccess(writes: readonly Word[], reads: readonly Word[], isPlain: boolean): FileAccess {
  return { kind: isPlain ? "edits" : "other", reads: reads.filter(isKnown), writes: realFiles(writes) };
}

export function realFiles(words: readonly Word[]): Word[] {
  return words.filter((word) => isKnown(word) && !/^(-?|\/dev\/(null|stdout|stderr))$/.test(word.value));
}

/** The words as folders that a command descends into. A word that stands for a list of files keeps its own reach. */
export function reaching(words: readonly Word[], reach: Reach): Word[] {
  return words.map((word) => ({ reach, ...word }));
}

/** The access of a command that does all of these. */
export function combined(accesses: readonly FileAccess[]): FileAccess {
  const has = (kind: FileAccess["kind"]): boolean => accesses.some((access) => access.kind === kind);
  return {
    // Each part's paths would have to be read from a folder of its own.
    kind: has("other") || accesses.some(({ enters }) => enters?.length) ? "other" : has("edits") ? "edits" : "reads",
    reads: accesses.flatMap(({ reads }) => reads),
    writes: accesses.flatMap(({ writes }) => writes),
    outputs: accesses.flatMap(({ outputs }) => outputs ?? []),
    recursive: accesses.some(({ recursive }) => recursive),
  };
}
