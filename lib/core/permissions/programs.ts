import { lookUp } from "../data.ts";
import { type Command, isKnown, unwrap, type Word } from "./shell.ts";

/** What a command does to files, as far as its words tell. */
export interface Conduct {
  /** `reads` changes nothing; `edits` changes only the files in `writes`; `other` could do anything. */
  kind: "reads" | "edits" | "other";
  reads: Word[];
  writes: Word[];
  /** It also reaches files below the folders that it names. */
  recursive: boolean;
}

interface Reader {
  /** Options that make it write, run a program, follow symlinks or take file names from a file. */
  unsafe?: RegExp;
  /** Its first operand is a pattern or program, unless one of these options gave it. */
  script?: RegExp;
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
  cut: {},
  cmp: {},
  stat: {},
  realpath: {},
  ls: { unsafe: /^-\w*L|^--de/ },
  wc: { unsafe: /^--f/ },
  du: { unsafe: /^-\w*L|^--(f|de)/ },
  uniq: { mostOperands: 1 },
  sort: { unsafe: /^-\w*[oT]|^--(o|co|fi|t)/ },
  diff: { unsafe: /^-\w*[rl]|^--(rec|pag)/, recursive: /^/ },
  date: { unsafe: /^-\w*s|^--s|^\d/ },
  grep: { unsafe: /^-\w*R|^--der/, script: /^-\w*[ef]|^--(reg|file)/, recursive: /^-\w*[rd]|^--(rec|di)/ },
  rg: {
    unsafe: /^-\w*[Lz]|^--(pre|follow|search-zip|hostname-bin)/,
    script: /^-\w*[ef]|^--(reg|file)/,
    recursive: /^/,
  },
  jq: { unsafe: /\b(env|import|include)\b|\$ENV|^-\w*[fL]|^--(from|lib)/, script: /^--(arg|slurpfile|rawfile)/ },
  find: { unsafe: /^-(delete|exec|ok|fprint|fls|files0|follow|L$)/ },
};

const GIT_READERS = new Set("status diff log show blame rev-parse ls-files ls-tree merge-base shortlog".split(" "));
const GIT_UNSAFE = /^--(ou|ext|textc|show-sig|help)|%G/;
const GIT_BRANCH_LISTING = /^(-[arv]+|--(all|remotes|list|verbose|show-current|no-color))$/;
const SED_ADDRESS = String.raw`(\d+|\$|/[^/\\[]*/)`;
const SED_SAFE = new RegExp(
  String.raw`^((${SED_ADDRESS}(,${SED_ADDRESS})?)?([pdq]|s/([^/\\[\n]|\\.)*/([^/\\\n]|\\.)*/[gIp\d]*)(;|$))+$`,
);
const EDITORS = new Set("touch mkdir rm rmdir mv cp tee".split(" "));

export function conductOf(command: Command): Conduct {
  const [name, ...args] = unwrap(command) ?? command.words;
  const program = name?.value ?? "";
  const conduct = classify(program, args);
  // Under another name or environment it may be another program, but it probably still touches the same files.
  if (conduct && unwrap(command)) return conduct;
  const guess = conduct ?? classify(program.replace(/^.*\//, ""), args);
  return { ...guess ?? { reads: pathsIn(args), writes: [], recursive: false }, kind: "other" };
}

function classify(program: string, args: Word[]): Conduct | undefined {
  const has = (pattern?: RegExp): boolean => !!pattern && args.some((arg) => pattern.test(arg.value));
  const reading = (words: Word[], isSafe: boolean, recursive = false): Conduct => (
    { kind: isSafe && args.every(isKnown) ? "reads" : "other", reads: pathsIn(words), writes: [], recursive }
  );
  if (NAMES_NO_FILE.has(program) || (program === "printf" && !has(/^-|%n/) && args.every(isKnown))) {
    return { ...reading([], true), kind: args.some((arg) => arg.kind === "dynamic") ? "other" : "reads" };
  }
  if (/^(node|python3?|git|deno|npm)$/.test(program) && args.length === 1 && has(/^--version$/)) {
    return reading([], true);
  }
  if (program === "git") {
    const [subcommand, ...rest] = args.slice(args[0]?.value === "--no-pager" ? 1 : 0);
    const lists = subcommand?.value === "branch" && rest.every((arg) => GIT_BRANCH_LISTING.test(arg.value));
    // `REV:path` names a file too.
    const files = rest.flatMap((arg) =>
      arg.value.includes(":") ? [arg, withValue(arg, arg.value.replace(/^.*:/, ""))] : arg
    );
    return reading(files, lists || (GIT_READERS.has(subcommand?.value ?? "") && !has(GIT_UNSAFE)));
  }
  if (program === "sed") {
    const [script, ...files] = operandsOf(args);
    const isSafe = script?.kind === "literal" && SED_SAFE.test(script.value) && !has(/^-(?![nEri]+$)/);
    return has(/^-\w*i|^--in/) ? editing(files, [], isSafe && args.every(isKnown), false) : reading(files, isSafe);
  }
  if (EDITORS.has(program)) return fileCommand(program, args);
  const reader = lookUp(READERS, program);
  if (!reader) return undefined;
  const operands = operandsOf(args);
  const script = reader.script && !has(reader.script) && operands[0]?.kind === "literal" ? operands[0] : undefined;
  const isSafe = !has(reader.unsafe) && operands.length <= (reader.mostOperands ?? Infinity) &&
    !(reader.mostOperands && operands.some((word) => word.kind === "glob"));
  const files = args.filter((arg) => arg !== script && !(program === "cut" && arg.value.startsWith("-")));
  return reading(files, isSafe, has(reader.recursive));
}

function fileCommand(program: string, args: Word[]): Conduct {
  const operands = operandsOf(args);
  const isPlain = args.every((arg) => isKnown(arg) && (operands.includes(arg) || /^-([pfvrRna]+|-)$/.test(arg.value)));
  const recursive = program === "mv" || args.some((arg) => /^-\w*[rRa]|^--(rec|arc)/.test(arg.value));
  if (program !== "cp" && program !== "mv") return editing(operands, [], isPlain, recursive);
  const [sources, target] = [operands.slice(0, -1), operands.slice(-1)];
  const arrivals = target.flatMap((dir) =>
    sources.map((source) => withValue(source, `${dir.value}/${source.value.replace(/\/+$/, "").replace(/^.*\//, "")}`))
  );
  return editing([...program === "mv" ? sources : [], ...target, ...arrivals], sources, isPlain, recursive);
}

function editing(writes: Word[], reads: Word[], isPlain: boolean, recursive: boolean): Conduct {
  return { kind: isPlain ? "edits" : "other", reads: reads.filter(isKnown), writes: writes.filter(isKnown), recursive };
}

function operandsOf(args: readonly Word[]): Word[] {
  const end = args.findIndex((arg) => arg.value === "--");
  return args.filter((arg, i) => (end >= 0 && i > end) || !/^-./.test(arg.value));
}

function withValue(word: Word, value: string): Word {
  return { ...word, value };
}

/** Every word that could name a file, the values of options such as `--file=x` and `-fx` included. */
function pathsIn(args: readonly Word[]): Word[] {
  const operands = new Set(operandsOf(args));
  return args.filter(isKnown).flatMap((arg) => {
    if (operands.has(arg)) return [arg];
    if (arg.value.startsWith("--")) {
      return arg.value.includes("=") ? [withValue(arg, arg.value.replace(/^.*?=/, ""))] : [];
    }
    const attached = /^-\w*?[fXOS](.+)$/s.exec(arg.value)?.[1];
    return attached ? [withValue(arg, attached)] : [];
  }).filter((word) => word.value !== "" && word.value.length < 4096);
}
