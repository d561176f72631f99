import { basename } from "node:path";
import type { Word } from "./shell.ts";

/** Programs that run their arguments as a command, by the number of operands that come before it. */
const WRAPPERS = new Map([
  ..."sudo doas env command builtin exec time nice ionice nohup setsid stdbuf xargs watch parallel busybox strace npx"
    .split(" ").map((name) => [name, 0] as const),
  ..."su timeout chroot flock".split(" ").map((name) => [name, 1] as const),
]);
/** How many words of a wrapped command are looked at. */
const MAX_WORDS = 1000;
/** `commandStarts` gives up past this many, and its caller must then assume that commands are hidden. */
export const MAX_STARTS = 32;

/** Whether the word after this one could be its value. */
export function mayTakeValue(word: Word | undefined): boolean {
  return /^-(?!-$)[^=]*[A-Za-z]$/.test(word?.value ?? "");
}

/** The indexes at which a command could start: the first word, and whatever a wrapper such as `sudo` would run. */
export function commandStarts(words: readonly Word[]): number[] {
  const starts = new Set(words.length ? [0] : []);
  for (const start of starts) {
    const program = basename(words[start]!.value);
    let operands = WRAPPERS.get(program);
    // `command -v x` only looks x up.
    if (program === "command" && /^-[vV]$/.test(words[start + 1]?.value ?? "")) continue;
    for (let i = start + 1; i < words.length && (program === "find" || operands !== undefined); i++) {
      if (starts.size > MAX_STARTS) return [...starts];
      const { value } = words[i]!;
      if (operands === undefined) {
        if (/^-(exec|ok)(dir)?$/.test(words[i - 1]!.value)) starts.add(i);
      } else if (!/^-|^\w+=/.test(value)) {
        const mayBeValue = mayTakeValue(words[i - 1]);
        if (mayBeValue || operands === 0) starts.add(i);
        if (!mayBeValue && operands-- === 0) break;
        // An option without a value leaves this word to be the operand.
        if (mayBeValue && operands > 0 && i + 1 < words.length) starts.add(i + 1);
      }
    }
  }
  return [...starts];
}

/** The words of each command that `words` could be or run. */
export function innerCommands(words: readonly Word[]): [Word, ...Word[]][] {
  return commandStarts(words).map((start) => words.slice(start, start ? start + MAX_WORDS : undefined) as [Word]);
}
