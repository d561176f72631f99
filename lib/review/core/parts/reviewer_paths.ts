import { pathsMatcher } from "./globs.ts";

import { BadInput } from "../../../core/bad_input.ts";

import { type Definition, locateField } from "../../../core/definitions/definition.ts";

import type { FileChange } from "../diff/diff.ts";

type Names = Pick<FileChange, "path" | "oldPath">;

export interface AssignedReviewer {
  definition: Definition;
  /** A renamed file is covered by either of its names. */
  covers(file: Names): boolean;
}

/** Gives every file a reviewer. `fallback` gets those that none of `chosen` covers, and comes last if it is not among them. */
export function assignReviewers(chosen: readonly Definition[], fallback: Definition): AssignedReviewer[] {
  const assigned = chosen.map((definition): AssignedReviewer => {
    const { lines, paths } = definition;
    if (lines.paths && !paths) {
      throw new BadInput(`${locateField(definition, "paths")}: a reviewer's paths must be a list of globs`);
    }
    const fits = pathsMatcher(paths ?? []);
    return { definition, covers: ({ path, oldPath }) => fits(path) || fits(oldPath) };
  });
  if (chosen.some(({ paths }) => !paths?.length)) return assigned;
  const isLeft = (file: Names): boolean => !assigned.some(({ covers }) => covers(file));
  const own = assigned.find(({ definition }) => definition === fallback);
  return [...assigned.filter((one) => one !== own), {
    definition: fallback,
    covers: (file) => own?.covers(file) || isLeft(file),
  }];
}
