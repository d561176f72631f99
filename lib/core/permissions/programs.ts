import { basename } from "node:path";
import { lookUp } from "../data.ts";
import { operandsOf, pathsIn, type Syntax, withoutText, withValue } from "./arguments.ts";
import { plainSed } from "./sed.ts";
import { type Command, CURRENT_DIR, isKnown, unwrap, type Word } from "./shell.ts";
import { innerCommands } from "./wrappers.ts";

/** Which files a command reads and writes, as far as its words tell. */
export interface FileAccess {
  /** `reads` changes nothing; `edits` changes only the files in `writes`; `other` could do anything. */
  kind: "reads" | "edits" | "other";
  reads: Word[];
  writes: Word[];
  /** It also reaches files below the folders that it names. */
  recursive: boolean;
}

/** A program that only reads files, unless it is given one of its `unsafe` options. */
interface ReadOnlyProgram extends Syntax {
  /** Options that make it write, run a program, follow symlinks or take file names from a file. */
  unsafe?: RegExp;
  /** The same, for the text of its program. */
  unsafeText?: RegExp;
  /** Options that make it descend into folders. */
  recursive?: RegExp;
  /** An operand past this many is a file that it writes. */
  maxOperands?: number;
}

/** Programs whose arguments are never opened as files. */
const NAMES_NO_FILE = new Set("echo true false pwd whoami uname sleep which basename dirname tr seq".split(" "));

/** GNU programs accept any unambiguous start of a long option, so the patterns here match the shortest. */
const READ_ONLY_PROGRAMS: Record<string, ReadOnlyProgram> = {
  cd: {},
  cat: {},
  head: {},
  tail: {},
  nl: {},
  cut: { flags: "s", text: "bcdf" },
  cmp: {},
  stat: { text: "c" },
  realpath: {},
  // Refuses -L, which follows symlinks.
  ls: { unsafe: /^-\w*L|^--de/ },
  // Refuses --files0-from, which takes file names from a file.
  wc: { unsafe: /^--f/ },
  // Refuses -L, which follows symlinks, and --files0-from.
  du: { unsafe: /^-\w*L|^--(f|de)/ },
  // Refuses a second operand, which is the output file.
  uniq: { text: "fsw", flags: "cdiu", maxOperands: 1 },
  // Refuses -o and -T, which write files, --compress-program, which runs one, and --files0-from.
  sort: { unsafe: /^-\w*[oT]|^--(o|co|fi|t)/, flags: "bdfghnrsuV", text: "kt" },
  // Refuses -r, which follows symlinks, and -l, which runs pr. Even without -r it reads the files in a folder.
  diff: { unsafe: /^-\w*[rl]|^--(rec|pag)/, recursive: /^/ },
  // Refuses -s and a bare date, which set the clock, and -rFILE, whose file would go unchecked.
  date: { unsafe: /^-(?!I)\w*s|^--s|^\d|^-\w*r./, flags: "uR", text: "d" },
  grep: {
    // Refuses -R, which follows symlinks.
    unsafe: /^-\w*R|^--der/,
    flags: "abcEFhHiIlLnoPqrsvwxzZ\\d",
    text: "ABCem",
    longText: /^--(regexp|include|exclude|exclude-dir)$/,
    patternOption: /^-\w*[ef]|^--(reg|file)/,
    recursive: /^-\w*[rd]|^--(rec|di)/,
  },
  rg: {
    // Refuses -L, which follows symlinks, and -z, --pre and --hostname-bin, which run programs.
    unsafe: /^-\w*[Lz]|^--(pre(?!tty)|follow|search-zip|hostname-bin)/,
    flags: "acFHiIlnNoPqsSuUvwx",
    text: "ABCegmrtT",
    longText: /^--(regexp|glob|type|replace)$/,
    patternOption: /^-\w*[ef]|^--(reg|files?$|file=)/,
  },
  jq: {
    // Refuses -f, -L and --run-tests, which load code that cannot be checked here.
    unsafe: /^-\w*[fL]|^--(from|lib|run)/,
    // Refuses a filter that reads the environment or loads a module.
    unsafeText: /(?<![.\w])(env|ENV|import|include|modulemeta)\b/,
    flags: "cejMnrRsS",
    patternOption: /^--(arg|slurpfile|rawfile)/,
  },
  // Refuses the actions that delete, run or write, -files0-from, and following symlinks.
  find: { unsafe: /^-(delete|exec|ok|fprint|fls|files0|follow|L$)/ },
};

/** The tests of `find` whose value is a pattern and not a file. */
const FIND_PATTERN = /^-i?(name|path|wholename|regex)$/;
const READ_ONLY_GIT_COMMANDS = new Set(
  "status diff log show blame rev-parse ls-files ls-tree merge-base shortlog".split(" "),
);
/** Refuses --output, which writes a file, and whatever runs a diff driver, a text converter, gpg or a manual viewer. */
const GIT_UNSAFE = /^--(ou|ext|textc|show-sig|help)|%G|%\(signature/;
/** Options whose value is text and not a file. */
const GIT_TEXT = /^(-[SG]|--(grep|author|format|pretty|date)=)/;
/** `git branch NAME` creates a branch, unless one of these options makes it a listing. */
const GIT_BRANCH_FILTER = /^--(list|(no-)?(contains|merged)|points-at)$/;
const GIT_BRANCH_STYLE = /^(-[arv]+|--(all|remotes|verbose|show-current|no-color|(sort|format)=.*))$/;
const FILE_COMMANDS = new Set("touch mkdir rm rmdir mv cp tee".split(" "));

/** A program that is not in the tables above has the kind `other`. */
export function fileAccessOf(command: Command): FileAccess {
  const [name, ...args] = unwrap(command) ?? [];
  const access = name && classify(name.value, args);
  if (access) return access;
  // Under a wrapper, a path or another environment it may be another program, but it probably touches the same files.
  const guess = innerCommands(command.words).map(([name, ...args]) => classify(basename(name.value), args))
    .findLast(Boolean);
  return { ...guess ?? { reads: pathsIn(command.words.slice(1)), writes: [], recursive: false }, kind: "other" };
}

function classify(program: string, args: Word[]): FileAccess | undefined {
  // Refuses printf -v and %n, which set a shell variable.
  if (NAMES_NO_FILE.has(program) || (program === "printf" && !hasMatch(args, /^-|%[^a-z%]*n/) && args.every(isKnown))) {
    const wildcards = args.filter((arg) => arg.kind === "glob");
    return readAccess(wildcards, !args.some((arg) => arg.kind === "dynamic"));
  }
  if (/^(node|python3?|git|deno|npm)$/.test(program) && args.length === 1 && hasMatch(args, /^--version$/)) {
    return readAccess([], true);
  }
  if (program === "git") return git(args);
  if (program === "sed") return sed(args);
  if (FILE_COMMANDS.has(program)) return fileCommand(program, args);
  const syntax = lookUp(READ_ONLY_PROGRAMS, program);
  if (!syntax) return undefined;
  const { rest, texts, hasOperand } = withoutText(args, syntax);
  const operands = operandsOf(rest);
  const isSafe = args.every(isKnown) && !hasMatch(rest, syntax.unsafe) &&
    !hasMatch(texts.length ? texts : args, syntax.unsafeText) &&
    !(syntax.maxOperands && (operands.length > syntax.maxOperands || operands.some(({ kind }) => kind === "glob")));
  const isPattern = (arg: Word, i: number): boolean =>
    program === "find" && arg.kind === "literal" && FIND_PATTERN.test(rest[i - 1]?.value ?? "");
  const recursive = program === "rg" || hasMatch(rest, syntax.recursive);
  const files = rest.filter((arg, i) => !isPattern(arg, i));
  return readAccess(
    recursive && !hasOperand && syntax.patternOption ? [CURRENT_DIR, ...files] : files,
    isSafe,
    recursive,
  );
}

function hasMatch(args: readonly Word[], pattern?: RegExp): boolean {
  return !!pattern && args.some((arg) => pattern.test(arg.value));
}

function git(args: Word[]): FileAccess {
  const [subcommand, ...rest] = args.slice(args[0]?.value === "--no-pager" ? 1 : 0);
  const filters = hasMatch(rest, GIT_BRANCH_FILTER);
  const lists = subcommand?.value === "branch" &&
    rest.every(({ value }) =>
      GIT_BRANCH_STYLE.test(value) || GIT_BRANCH_FILTER.test(value) || (filters && !value.startsWith("-"))
    );
  const operands = new Set(operandsOf(rest));
  // `REV:path` names a file too.
  const files = rest.filter((arg) => operands.has(arg) || !GIT_TEXT.test(arg.value))
    .flatMap((arg) => arg.value.includes(":") ? [arg, withValue(arg, arg.value.replace(/^.*:/, ""))] : arg);
  const isSafe = (lists || READ_ONLY_GIT_COMMANDS.has(subcommand?.value ?? "")) && !hasMatch(args, GIT_UNSAFE) &&
    args.every(isKnown);
  return readAccess(files, isSafe, hasMatch(rest, /^--no-index$/));
}

function sed(args: Word[]): FileAccess {
  const plain = plainSed(args);
  const isSafe = !!plain && args.every(isKnown);
  const files = plain?.files ?? operandsOf(args).slice(1);
  // -i and --in-place write the files.
  const writes = plain ? plain.writes : hasMatch(args, /^-\w*i|^--in/) ? files : undefined;
  return writes ? writeAccess(writes, [], isSafe, false) : readAccess(files, isSafe);
}

function fileCommand(program: string, args: Word[]): FileAccess {
  const operands = operandsOf(args);
  const named = new Set(operands);
  // Refuses any other option, such as cp -t, which moves the target, or cp -s, which makes a link.
  const isPlain = args.every((arg) => isKnown(arg) && (named.has(arg) || /^-([pfvrRna]+|-)$/.test(arg.value)));
  const recursive = program === "mv" || hasMatch(args, /^-\w*[rRa]|^--(rec|arc)/);
  if (program !== "cp" && program !== "mv") return writeAccess(operands, [], isPlain, recursive && program === "rm");
  const [sources, target] = [operands.slice(0, -1), operands.slice(-1)];
  const destinations = target.flatMap((dir) =>
    sources.map((file) => withValue(file, `${dir.value}/${basename(file.value)}`))
  );
  // The current directory only receives the files, unless a wildcard hides which dotfiles they are.
  const onlyReceives = hasMatch(target, /^\.\/?$/) &&
    !sources.some(({ kind, value }) => kind === "glob" && basename(value).startsWith("."));
  const writes = [...program === "mv" ? sources : [], ...onlyReceives ? [] : target, ...destinations];
  return writeAccess(writes, sources, isPlain, recursive);
}

function readAccess(words: Word[], isSafe: boolean, recursive = false): FileAccess {
  return { kind: isSafe ? "reads" : "other", reads: pathsIn(words), writes: [], recursive };
}

function writeAccess(writes: Word[], reads: Word[], isPlain: boolean, recursive: boolean): FileAccess {
  const files = writes.filter((word) => isKnown(word) && word.value !== "/dev/null");
  return { kind: isPlain ? "edits" : "other", reads: reads.filter(isKnown), writes: files, recursive };
}
