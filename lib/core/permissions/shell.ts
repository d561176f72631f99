import { basename } from "node:path";
import { matchesWildcard } from "./rule.ts";

export interface Word {
  /** As typed. */
  text: string;
  /** With quotes removed. */
  value: string;
  /** `variable` holds a plain `$NAME`; `dynamic` holds anything else that only running it would tell. */
  kind: "literal" | "glob" | "variable" | "dynamic";
}

export interface Command {
  words: Word[];
  assignments: Word[];
  /** The `cd` arguments that lead to each directory in which it might run. */
  trails: string[][];
  /** It is `bash -c SCRIPT` and no more; the script's commands are listed on their own. */
  onlyRunsScript?: boolean;
}

/** What a shell line would run. */
export interface Shell {
  source: string;
  commands: Command[];
  redirects: { word: Word; writes: boolean; trails: string[][] }[];
  /** It has loops, substitutions or the like: no pattern allows it. */
  opaque: boolean;
  /** It may run commands that are not in `commands`: any rule that forbids some command applies. */
  hidden: boolean;
}

const HARMLESS_VARIABLE = /^(NODE_ENV|CI|TZ|LANG|LC_\w+|TERM|NO_COLOR|FORCE_COLOR|RUST_BACKTRACE|RUST_LOG)=/;
const WRAPPERS = new Set(
  ("sudo doas su env command builtin exec time timeout nice ionice nohup setsid stdbuf xargs find watch parallel " +
    "busybox chroot flock strace npx").split(" "),
);

export function isKnown(word: Word): boolean {
  return word.kind === "literal" || word.kind === "glob";
}

/** Whether some of the later words may be a command in their own right. */
export function isWrapper(words: readonly Word[]): boolean {
  return WRAPPERS.has(basename(words[0]?.value ?? ""));
}

/** The command without harmless variables and `timeout N`; undefined when it sets a variable that could matter. */
export function unwrap({ words, assignments }: Command): Word[] | undefined {
  if (!assignments.every((word) => word.kind === "literal" && HARMLESS_VARIABLE.test(word.value))) return undefined;
  if (words[0]?.value === "timeout" && /^[\d.]+[smhd]?$/.test(words[1]?.text ?? "")) return words.slice(2);
  return words;
}

/** `cmd:*` and `cmd *` match the bare command too, and need a word boundary. */
export function matchesLine(specifier: string, line: string): boolean {
  const pattern = specifier.replace(/\s+/g, " ").replace(/:\*$/, " *");
  return matchesWildcard(pattern, line) || (pattern.endsWith(" *") && matchesWildcard(pattern.slice(0, -2), line));
}

/** Whether `command` is certainly one that the specifier describes. */
export function certainlyMatches(specifier: string, command: Command): boolean {
  const forms = [[...command.assignments, ...command.words], unwrap(command) ?? []];
  return forms.some((words) =>
    words.length > 0 && words.every(isKnown) &&
    // A space inside one word must not pass for the gap between two.
    (matchesLine(specifier, words.map((word) => word.value.replace(/\s/g, "\0")).join(" ")) ||
      matchesLine(specifier, words.map((word) => word.text).join(" ")))
  );
}

/** Whether `command` could be one that the specifier describes, through a wrapper, a path, options or a variable. */
export function possiblyMatches(specifier: string, { words }: Command): boolean {
  const starts = isWrapper(words) ? [...words.keys()] : words.length ? [0] : [];
  const fixed = specifier.replace(/\s+/g, " ").replace(/:\*$/, " *").split("*")[0]!;
  // `xargs git` gets the rest of its words from its input.
  const isFed = words.some((word) => /^(xargs|parallel)$/.test(basename(word.value)));
  return starts.some((start) => {
    const [name, ...args] = words.slice(start, start + 1000) as [Word, ...Word[]];
    // Options may stand before a subcommand, as in `git -C dir push`, each with or without a value.
    const skips = [0, ...args.keys()].filter((skip) => skip <= 32 && areOptions(args.slice(0, skip)));
    return [name.value, basename(name.value)].some((program) =>
      skips.some((skip) => {
        const rest = args.slice(skip);
        const line = (some: Word[], form: "text" | "value" = "value"): string =>
          [program, ...some.map((word) => word[form])].join(" ");
        if (matchesLine(specifier, line(rest)) || matchesLine(specifier, line(rest, "text"))) return true;
        const unknown = rest.findIndex((word) => !isKnown(word));
        if (unknown < 0 && !isFed) return start > 0 && !isKnown(name) && start === 1;
        const known = `${line(unknown < 0 ? rest : rest.slice(0, unknown))} `;
        return fixed !== "" && (fixed.startsWith(known) || (specifier.includes("*") && known.startsWith(fixed)));
      })
    );
  });
}

function areOptions(words: readonly Word[]): boolean {
  return words.every((word, i) => word.value.startsWith("-") || words[i - 1]?.value.startsWith("-"));
}
