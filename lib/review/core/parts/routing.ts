import { dealtTo, type Shard } from "../job.ts";
import type { Piece } from "./parts.ts";

/** Pieces of one part, and the reviewers that are to read exactly those. */
export interface Share<One extends Piece = Piece> {
  index: number;
  pieces: One[];
  reviewers: string[];
}

/** Numbers the parts, and deals them out to the shards in turn. */
export function partsOfShard<One extends Piece>(
  parts: readonly One[][],
  shard: Shard,
): Omit<Share<One>, "reviewers">[] {
  return dealtTo(shard, parts.map((pieces, i) => ({ index: i + 1, pieces })));
}

/** Gives each reviewer the pieces of a part that it `needs`. One that needs none of them gets no share. */
export function shareOut<One extends Piece>(
  part: { index: number; pieces: readonly One[] },
  reviewers: readonly string[],
  needs: (reviewer: string, piece: One) => boolean,
): Share<One>[] {
  const shares = new Map<string, Share<One>>();
  for (const reviewer of reviewers) {
    const isNeeded = part.pieces.map((piece) => needs(reviewer, piece));
    if (!isNeeded.includes(true)) continue;
    const key = isNeeded.join();
    const share = shares.get(key) ?? { ...part, pieces: part.pieces.filter((_, i) => isNeeded[i]), reviewers: [] };
    share.reviewers.push(reviewer);
    shares.set(key, share);
  }
  return [...shares.values()];
}
