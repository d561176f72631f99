/** From this length on, a near miss may be two edits away. */
const LONG_WORD_CHARS = 8;

/**
 * The candidate that `word` is, or is a near miss of: in another case, or one edit or swap away (two, if either has
 * eight letters).
 */
export function closest(word: string, candidates: Iterable<string>): string | undefined {
  let best: string | undefined;
  let bestCost = Infinity;
  for (const candidate of candidates) {
    const allowed = Math.max(word.length, candidate.length) < LONG_WORD_CHARS ? 1 : 2;
    if (Math.abs(candidate.length - word.length) > allowed) continue;
    const cost = distance(word.toLowerCase(), candidate.toLowerCase());
    if (cost <= allowed && cost < bestCost) [best, bestCost] = [candidate, cost];
  }
  return best;
}

const INVISIBLE = /[\u00ad\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\u2800\u3164\ufeff]|[\ufe00-\ufe0f]/g;

/** `text` without the characters that take no room on a screen, and that come along when it is pasted. */
export function removeInvisible(text: string): string {
  return text.replace(INVISIBLE, "");
}

/** A key without what varies from one writer to the next: case and separators. */
export function normalizeKey(key: string): string {
  return key.toLowerCase().replace(/[_ -]/g, "");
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
