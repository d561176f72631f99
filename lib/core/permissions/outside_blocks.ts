/** The keys of `permissions` that outside.ts enforces. */
export const READS_BLOCK = "blockReadsOutsideWorkingDirectories";
export const WRITES_BLOCK = "blockWritesOutsideWorkingDirectories";
export const OUTSIDE_BLOCKS = [READS_BLOCK, WRITES_BLOCK] as const;

export type OutsideBlock = typeof OUTSIDE_BLOCKS[number];

/** Each block that is on, with the file and line that set it. */
export type OutsideBlocks = Partial<Record<OutsideBlock, string>>;
