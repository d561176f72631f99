import { matchesWildcard } from "../permissions/rule.ts";

// An actor contract is a block of an agent's body, between these markers, that only certain models are shown.
const MARKER = /<!--\s*actor-contract:(start|end)\s*-->/gi;
const MARKER_LINE =
  /^[ \t]*<!--\s*actor-contract:(start|end)\s*-->[ \t]*(?:\n|$)|<!--\s*actor-contract:(start|end)\s*-->/gim;

/** The line within `body`, from 0, of the first marker that has no partner. */
export function strayMarker(body: string): number | undefined {
  let open: number | undefined;
  let stray: number | undefined;
  for (const { 1: kind, index } of body.matchAll(MARKER)) {
    const starts = kind?.toLowerCase() === "start";
    if (starts === (open !== undefined)) stray ??= open ?? index;
    open = starts ? index : undefined;
  }
  const at = stray ?? open;
  return at === undefined ? undefined : body.slice(0, at).split("\n").length - 1;
}

/** The body without markers. Contract blocks stay only if `model` is given and matches one of `globs`. */
export function applyActorContract(body: string, model: string | undefined, globs: readonly string[]): string {
  const keeps = model !== undefined && globs.some((glob) => matchesWildcard(glob.toLowerCase(), model.toLowerCase()));
  // Splitting yields text, the two groups, then text again, so every sixth piece is outside the blocks.
  return body.split(MARKER_LINE).filter((_, i) => i % (keeps ? 3 : 6) === 0).join("").trim();
}
