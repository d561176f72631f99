// This folder parses instructions: files such as `CLAUDE.md`, which tell agents how to work.
// This file finds the `@path` imports in such a text.

/** An `@word` outside code. It is an import if it names a file. */
export interface Mention {
  line: number;
  /** The paths that it may mean, as typed first, then without the punctuation of the sentence around it. */
  readings: string[];
  /** It cannot be a person's or a package's name, so a missing file is worth a warning. */
  isPath: boolean;
}

const FENCE = /^[\s>]*(?:(?:[-*+]|\d+\.)\s+)?(`{3,}(?=[^`]*$)|~{3,}(?!~))(.*)$/;
/** A comment, or a code span, which ends within its paragraph at a run of as many backticks. */
const COMMENT_OR_SPAN = /<!--[^]*?(?:-->|$)|(?<![`\\])(`{1,8})(?!`)(?:(?!\n\s*\n)[^])*?(?<!`)\1(?!`)/g;
const MENTION = /(?<=^|[\s(*_])@(?:\\ |[^\s\\]){1,1024}/g;

export function mentionsIn(text: string): Mention[] {
  if (!text.includes("@")) return [];
  const prose = withoutFencedCode(text).replace(COMMENT_OR_SPAN, (code) => code.replace(/[^\n]/g, " "));
  return prose.split("\n").flatMap((line, i) =>
    [...line.matchAll(MENTION)].flatMap(([mention]): Mention | [] => {
      const typed = mention.slice(1).replaceAll("\\ ", " ");
      const bare = typed.replace(/#.*/, "").replace(/(?<![.,;:!?)\]*_"'])[.,;:!?)\]*_"']+$/, "");
      if (!bare) return [];
      return { line: i + 1, readings: [...new Set([typed, bare])], isPath: /^(\.\.?|~)\/|\.md$/i.test(bare) };
    })
  );
}

/** Every line keeps its number. */
function withoutFencedCode(text: string): string {
  let open: string | undefined;
  return text.split("\n").map((line) => {
    const [, fence, rest] = FENCE.exec(line) ?? [];
    if (!open && !fence) return line;
    if (!open) open = fence;
    else if (fence?.startsWith(open) && !rest?.trim()) open = undefined;
    return "";
  }).join("\n");
}
