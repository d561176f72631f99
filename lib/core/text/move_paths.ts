import { mapStrings } from "../data.ts";

/** Copies a JSON value, with other paths in its strings. */
export type Move = <T>(value: T) => T;

/** Rewrites whole paths and the starts of paths below them, the longest first. Of two equal paths, the last counts. */
export function makeMover(pairs: readonly (readonly [from: string, to: string])[]): Move {
  const moves = new Map(pairs.filter(([from]) => from.length > 1).sort(([a], [b]) => b.length - a.length));
  const escaped = [...moves.keys()].map((from) => from.replace(/[^\w/]/g, "\\$&"));
  // A path starts a word, or follows a short option or a shell's default, as in `-C/app` and `${DIR:-/app}`.
  const start = String.raw`(?:(?<![\w.~-])|(?<=\s-[A-Za-z]|:-))`;
  const pattern = new RegExp(`${start}(?:${escaped.join("|") || "$^"})(?![\\w-]|\\.\\w)`, "g");
  return (value) => mapStrings(value, (text) => text.replace(pattern, (from) => moves.get(from) ?? from));
}
