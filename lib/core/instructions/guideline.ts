/** One file of instructions. */
export interface Guideline {
  /** From the root of the repository, or absolute for one of the user's. */
  path: string;
  text: string;
}

/** A guideline for a task that is about certain files. */
export interface TaskGuideline extends Guideline {
  /** Set when it is among the instructions that every agent starts with. */
  atStart?: true;
  /** For an import: its absolute path, and the one that it links to. */
  importedFrom?: string[];
}
