import { basename } from "node:path";
import { lookUp } from "../data.ts";
import { operandsOf, pathsIn, type Syntax, withoutText, withValue } from "./arguments.ts";
import { plainSed } from "./sed.ts";
import { type Command, HERE, isKnown, unwrap, type Word } from "./shell.ts";
import { innerCommands } from "./wrappers.ts";

/** What a command does to files, as far as its words tell. */
export interface Conduct {
  /** `reads` changes nothing; `edits` changes only the files in `writes`; `other` could do anything. */
  kind: "reads" | "edits" | "other";
  reads: Word[];
  writes: Word[];
  /** It also reaches files below the folders that it names. */
  recursive: boolean;
}

interface Reader extends Syntax {
  /** Options that make it write, run a program, follow symlinks or take file names from a file. */
  unsafe?: RegExp;
  /** The same, for the text of its program. */
  unsafeText?: RegExp;
  recursive?: RegExp;
  mostOperands?: number;
}

const NAMES_NO_FILE = new Set("echo true false pwd whoami uname sleep which basename dirname tr seq".split(" "));

/** GNU programs accept any unambiguous start of a long option, so the patterns here match the shortest. */
const READERS: Record<string, Reader> = {
  cd: {},
  cat: {},
  head: {},
  tail: {},
  nl: {},
  cut: { flags: "s", text: "bcdf" },
  cmp: {},
  stat: { text: "c" },
  realpath: {},
  ls: { unsafe: /^-\w*L|^--de/ },
  wc: { unsafe: /^--f/ },
  du: { unsafe: /^-\w*L|^--(f|de)/ },
  uniq: { text: "fsw", flags: "cdiu", mostOperands: 1 },
  sort: { unsafe: /^-\w*[oT]|^--(o|co|fi|t)/, flags: "bdfghnrsuV", text: "kt" },
  diff: { unsafe: /^-\w*[rl]|^--(rec|pag)/, recursive: /^/ },
  date: { unsafe: /^-(?!I)\w*s|^--s|^\d|^-\w*r./, flags: "uR", text: "d" },
  grep: {
    unsafe: /^-\w*R|^--der/,
    flags: "abcEFhHiIlLnoPqrsvwxzZ\\d",
    text: "ABCem",
    longText: /^--(regexp|include|exclude|exclude-dir)$/,
    script: /^-\w*[ef]|^--(reg|file)/,
    recursive: /^-\w*[rd]|^--(rec|di)/,
  },
  rg: {
    unsafe: /^-\w*[Lz]|^--(pre(?!tty)|follow|search-zip|hostname-bin)/,
    flags: "acFHiIlnNoPqsSuUvwx",
    text: "ABCegmrtT",
    longText: /^--(regexp|glob|type|replace)$/,
    script: /^-\w*[ef]|^--(reg|files?$|file=)/,
  },
  jq: {
    unsafe: /^-\w*[fL]|^--(from|lib|run)/,
    unsafeText: /(?<![.\w])(env|ENV|import|include|modulemeta)\b/,
    flags: "cejMnrRsS",
    script: /^--(arg|slurpfile|rawfile)/,
  },
  find: { unsafe: /^-(delete|exec|ok|fprint|fls|files0|follow|L$)/ },
};

const FIND_PATTERN = /^-i?(name|path|wholename|regex)$/;
const GIT_READERS = new Set("status diff log show blame rev-parse ls-files ls-tree merge-base shortlog".split(" "));
const GIT_UNSAFE = /^--(ou|ext|textc|show-sig|help)|%G|%\(signature/;
const GIT_TEXT = /^(-[SG]|--(grep|author|format|pretty|date)=)/;
const GIT_BRANCH_FILTER = /^--(list|(no-)?(contains|merged)|points-at)$/;
const GIT_BRANCH_STYLE = /^(-[arv]+|--(all|remotes|verbose|show-current|no-color|(sort|format)=.*))$/;
const EDITORS = new Set("touch mkdir rm rmdir mv cp tee".split(" "));

export function conductOf(command: Command): Conduct {
  const [name, ...args] = unwrap(command) ?? [];
  const conduct = name && classify(name.value, args);
  if (conduct) return conduct;
  // Under a wrapper, a path or another environment it may be another program, but it probably touches the same files.
  const guess = innerCommands(command.words).map(([name, ...args]) => classify(basename(name.value), args))
    .findLast(Boolean);
  return { ...guess ?? { reads: pathsIn(command.words.slice(1)), writes: [], recursive: false }, kind: "other" };
}

function classify(program: string, args: Word[]): Conduct | undefined {
  if (NAMES_NO_FILE.has(program) || (program === "printf" && !has(args, /^-|%[^a-z%]*n/) && args.every(isKnown))) {
    const wildcards = args.filter((arg) => arg.kind === "glob");
    return reading(wildcards, !args.some((arg) => arg.kind === "dynamic"));
  }
  if (/^(node|python3?|git|deno|npm)$/.test(program) && args.length === 1 && has(args, /^--version$/)) {
    return reading([], true);
  }
  if (program === "git") return git(args);
  if (program === "sed") return sed(args);
  if (EDITORS.has(program)) return fileCommand(program, args);
  const reader = lookUp(READERS, program);
  if (!reader) return undefined;
  const { rest, texts, hasOperand } = withoutText(args, reader);
  const operands = operandsOf(rest);
  const isSafe = args.every(isKnown) && !has(rest, reader.unsafe) &&
    !has(texts.length ? texts : args, reader.unsafeText) &&
    !(reader.mostOperands && (operands.length > reader.mostOperands || operands.some(({ kind }) => kind === "glob")));
  const isPattern = (arg: Word, i: number): boolean =>
    program === "find" && arg.kind === "literal" && FIND_PATTERN.test(rest[i - 1]?.value ?? "");
  const recursive = program === "rg" || has(rest, reader.recursive);
  const files = rest.filter((arg, i) => !isPattern(arg, i));
  return reading(recursive && !hasOperand && reader.script ? [HERE, ...files] : files, isSafe, recursive);
}

function has(args: readonly Word[], pattern?: RegExp): boolean {
  return !!pattern && args.some((arg) => pattern.test(arg.value));
}

function git(args: Word[]): Conduct {
  const [subcommand, ...rest] = args.slice(args[0]?.value === "--no-pager" ? 1 : 0);
  const filters = has(rest, GIT_BRANCH_FILTER);
  const lists = subcommand?.value === "branch" &&
    rest.every(({ value }) =>
      GIT_BRANCH_STYLE.test(value) || GIT_BRANCH_FILTER.test(value) || (filters && !value.startsWith("-"))
    );
  const operands = new Set(operandsOf(rest));
  // `REV:path` names a file too.
  const files = rest.filter((arg) => operands.has(arg) || !GIT_TEXT.test(arg.value))
    .flatMap((arg) => arg.value.includes(":") ? [arg, withValue(arg, arg.value.replace(/^.*:/, ""))] : arg);
  const isSafe = (lists || GIT_READERS.has(subcommand?.value ?? "")) && !has(args, GIT_UNSAFE) && args.every(isKnown);
  return reading(files, isSafe, has(rest, /^--no-index$/));
}

function sed(args: Word[]): Conduct {
  const plain = plainSed(args);
  const isSafe = !!plain && args.every(isKnown);
  const files = plain?.files ?? operandsOf(args).slice(1);
  const writes = plain ? plain.writes : has(args, /^-\w*i|^--in/) ? files : undefined;
  return writes ? editing(writes, [], isSafe, false) : reading(files, isSafe);
}

function fileCommand(program: string, args: Word[]): Conduct {
  const operands = operandsOf(args);
  const named = new Set(operands);
  const isPlain = args.every((arg) => isKnown(arg) && (named.has(arg) || /^-([pfvrRna]+|-)$/.test(arg.value)));
  const recursive = program === "mv" || has(args, /^-\w*[rRa]|^--(rec|arc)/);
  if (program !== "cp" && program !== "mv") return editing(operands, [], isPlain, recursive && program === "rm");
  const [sources, target] = [operands.slice(0, -1), operands.slice(-1)];
  const arrivals = target.flatMap((dir) =>
    sources.map((file) => withValue(file, `${dir.value}/${basename(file.value)}`))
  );
  // The current directory only receives the files, unless a wildcard hides which dotfiles they are.
  const onlyReceives = has(target, /^\.\/?$/) &&
    !sources.some(({ kind, value }) => kind === "glob" && basename(value).startsWith("."));
  const writes = [...program === "mv" ? sources : [], ...onlyReceives ? [] : target, ...arrivals];
  return editing(writes, sources, isPlain, recursive);
}

function reading(words: Word[], isSafe: boolean, recursive = false): Conduct {
  return { kind: isSafe ? "reads" : "other", reads: pathsIn(words), writes: [], recursive };
}

function editing(writes: Word[], reads: Word[], isPlain: boolean, recursive: boolean): Conduct {
  const files = writes.filter((word) => isKnown(word) && word.value !== "/dev/null");
  return { kind: isPlain ? "edits" : "other", reads: reads.filter(isKnown), writes: files, recursive };
}
