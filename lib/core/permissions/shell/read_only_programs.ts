/** The programs that only read files, and the options with which each would do more. */
import { lookUp } from "../../data.ts";
import { listOperands, type Syntax, withoutText } from "./arguments.ts";
import { type FileAccess, readAccess, realFiles } from "../file_access.ts";
import { valuesAfter } from "./options.ts";
import { unknownSearch } from "./searches.ts";
import { hasMatch, isKnown, type Word } from "./shell.ts";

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
  /** Options whose value is a file that it writes. */
  output?: RegExp;
}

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
  readlink: {},
  df: {},
  tac: {},
  rev: {},
  comm: {},
  paste: { flags: "s", text: "d" },
  column: { flags: "t", text: "s" },
  fold: {},
  od: {},
  hexdump: {},
  // Refuses -o, which writes a file on macOS.
  base64: { unsafe: /^-\w*o|^--o/ },
  // Refuses @FILE, which takes options from a file.
  strings: { unsafe: /^@/ },
  // Refuses a second operand, which is the output file.
  xxd: { text: "cgls", flags: "p", maxOperands: 1 },
  // Refuses -c, which takes file names from a file.
  ...Object.fromEntries(["md5sum", "sha1sum", "sha256sum", "shasum"].map((name) => [name, { unsafe: /^-\w*c|^--c/ }])),
  // Refuses -v and -R, whose operand bash may evaluate.
  ...Object.fromEntries(["test", "["].map((name) => [name, { unsafe: /^-[vR]$/ }])),
  // Refuses -C, which writes a file, -f and -m, which take names from one, and -z, which runs programs.
  file: { unsafe: /^-\w*[CfmzZ]|^--(?!(brief|mime(-type|-encoding)?)$)/ },
  // Refuses -R, which writes files, and -l, which follows symlinks.
  tree: { unsafe: /^-\w*[Rlo]|^--(from|[hi]\w*(tro|file))/, flags: "adfhiCF", text: "ILP", output: /^-[a-zA-Z]*o$/ },
  // Refuses -L, which follows symlinks.
  ls: { unsafe: /^-\w*L|^--de/ },
  // Refuses --files0-from, which takes file names from a file.
  wc: { unsafe: /^--f/ },
  // Refuses -L, which follows symlinks, and --files0-from.
  du: { unsafe: /^-\w*L|^--(f|de)/ },
  // Refuses a second operand, which is the output file.
  uniq: { text: "fsw", flags: "cdiu", maxOperands: 1 },
  // Refuses -T, which writes files, --compress-program, which runs one, and --files0-from.
  sort: { unsafe: /^-\w*T|^--(co|fi|t)/, flags: "bdfghnrsuV", text: "kt", output: /^(-[a-zA-Z]*o|--o\w*)$/ },
  // Refuses -r, which follows symlinks, and -l, which runs pr. Even without -r it reads the files in a folder.
  diff: { unsafe: /^-\w*[rl]|^--(rec|pag)/, recursive: /^/ },
  // Refuses -s and a bare date, which set the clock, and -rFILE, whose file would go unchecked.
  date: { unsafe: /^-(?!I)\w*s|^--s|^\d|^-\w*r./, flags: "uR", text: "d" },
  // These two rows apply when an option is not among those that `searches.ts` knows.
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
    recursive: /^/,
  },
  jq: {
    // Refuses -f, -L and --run-tests, which load code that cannot be checked here.
    unsafe: /^-\w*[fL]|^--(from|lib|run)/,
    // Refuses a filter that reads the environment or loads a module.
    unsafeText: /(?<![.\w])(env|ENV|import|include|modulemeta)\b/,
    flags: "cejMnrRsS",
    patternOption: /^--(arg|slurpfile|rawfile)/,
  },
};

/** Whether a wildcard in the place of jq's filter could become a word such as `env`, through a file of that name. */
function mayExpandToName({ kind, value }: Word): boolean {
  return kind === "glob" && !/^\.|\.json$/.test(value);
}

/** Undefined for a program that is not in the table. */
export function readOnlyAccess(program: string, args: Word[]): FileAccess | undefined {
  const syntax = lookUp(READ_ONLY_PROGRAMS, program);
  if (!syntax) return undefined;
  const { rest, texts, hasOperand } = withoutText(args, syntax);
  const operands = listOperands(rest);
  const extra = syntax.maxOperands ? operands.slice(syntax.maxOperands) : [];
  const outputs = syntax.output ? valuesAfter(rest, syntax.output) : [];
  const isSafe = args.every(isKnown) && !hasMatch(rest, syntax.unsafe) &&
    !hasMatch(texts.length ? texts : args, syntax.unsafeText) &&
    !(syntax.unsafeText && !texts.length && args.some(mayExpandToName)) && !extra.length &&
    !(syntax.maxOperands ? operands : outputs).some(({ kind }) => kind === "glob");
  const access = { ...readAccess(rest, isSafe), outputs: realFiles([...outputs, ...extra]) };
  if (!hasMatch(rest, syntax.recursive)) return access;
  return { ...access, reads: unknownSearch(rest, hasOperand || !syntax.patternOption, !isSafe || program === "diff") };
}
