/** Recognizes a key that was meant to restrict, so that it is refused instead of passing as an unknown one. */
import { closest, normalizeKey, removeInvisible } from "../text/spelling.ts";

/** Other products' words, by the field of an agent that does their job. */
const OTHER_WORDS: Record<string, string> = {
  disallowedTools: `deny denied denylist disallow disallowed blocklist blacklist permission permissions deniedTools
    denyTools blockedTools forbiddenTools excludeTools excludedTools disabledTools bannedTools restrictedTools
    toolsDenied toolRestrictions`,
  tools: `readonly allowedTools toolsAllowed includeTools includedTools enabledTools availableTools permittedTools
    coreTools`,
  permissionMode: "sandboxMode approvalMode approvalPolicy",
  maxTurns: "maxSteps maxIterations",
};

const FIELDS_BY_WORD = new Map(
  Object.entries(OTHER_WORDS).flatMap(([field, words]) =>
    words.split(/\s+/).map((word) => [normalizeKey(word), normalizeKey(field)])
  ),
);

/** The one of the restricting `fields` that `key` is, nearly is, or is another product's word for. */
export function findRestriction(key: string, fields: readonly string[]): string | undefined {
  const visible = removeInvisible(key).trim();
  const spelling = normalizeKey(visible);
  // Only a word about tools is special enough that its own near misses count.
  const word = closest(spelling, [...FIELDS_BY_WORD.keys()].filter((word) => word.endsWith("tools"))) ?? spelling;
  const meant = [spelling, FIELDS_BY_WORD.get(word)];
  return fields.find((field) => meant.includes(normalizeKey(field))) ?? closest(visible, fields) ??
    // Without its separator, `x-tools` would be near `tools`.
    fields.find((field) => /[A-Z-]/.test(field) && closest(spelling, [normalizeKey(field)]));
}
