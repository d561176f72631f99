/** A word shorter than this may be one edit away from a candidate; any other may be two. */
const LONG_WORD_CHARS = 6;

/** The candidate that `word` is most likely a typo for, if any is close. */
export function closest(word: string, candidates: Iterable<string>): string | undefined {
  let best: string | undefined;
  let costToBeat = word.length < LONG_WORD_CHARS ? 2 : 3;
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - word.length) >= costToBeat) continue;
    const cost = distance(word.toLowerCase(), candidate.toLowerCase());
    if (cost < costToBeat) [best, costToBeat] = [candidate, cost];
  }
  return best;
}

/** Edit distance in which swapping two neighbours costs one. */
function distance(a: string, b: string): number {
  let older: number[] = [];
  let previous = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const swap = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? older[j - 2]! + 1 : Infinity;
      row.push(Math.min(previous[j]! + 1, row[j - 1]! + 1, previous[j - 1]! + Number(a[i - 1] !== b[j - 1]), swap));
    }
    [older, previous] = [previous, row];
  }
  return previous[b.length]!;
}
