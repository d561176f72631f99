import { basename } from "node:path";
import { lookUp } from "../data.ts";
import { operandsOf, type Syntax, withoutText, withValue } from "./arguments.ts";
import { combined, type FileAccess, reaching, readAccess, realFiles, writeAccess } from "./file_access.ts";
import { parseFind } from "./find.ts";
import { gitAccess } from "./git.ts";
import { hasOption, parseOptions, valuesAfter, valuesOf } from "./options.ts";
import { WHOLE_FOLDER, WHOLE_FOLDER_AND_LINKS } from "./reach.ts";
import { grepSearch, rgSearch, type Search, unknownSearch } from "./searches.ts";
import { plainSed } from "./sed.ts";
import { type Command, hasMatch, isHarmlessAssignment, isKnown, unwrap, type Word } from "./shell.ts";
import { innerCommands } from "./wrappers.ts";
import { unknownProgramAccess } from "./writers.ts";

/** What a program gets on its standard input. */
type Input = Pick<Command, "isPiped" | "input">;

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

/** Programs whose arguments are never opened as files. */
const NAMES_NO_FILE = new Set(
  "echo true false : pwd whoami id uname nproc uptime free sleep which type basename dirname tr seq".split(" "),
);
/** Whole commands that report on the machine, or set a harmless option of the shell. */
const HARMLESS_LINES = [
  /^(node|python3?|git|deno|bun|npm|npx|pnpm|yarn|pip3?|uv|ruby|cargo|rustc|java|gcc|make|docker|tsc|jq) --version$/,
  /^((node|npm|ruby) -v|python3? -V|go version|java -version|hostname|exit( \d+)?)$/,
  /^command -[vV]( [\w.+-]+)+$/,
  /^set( [-+][eux]+| -[eux]*o pipefail)+$/,
];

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

/** Refuses a program that could run a command, open a file, read the environment, or redirect what it prints. */
const AWK_UNSAFE = /system|getline|ENVIRON|ARG[CV]|SYMTAB|@|\\\r?\n/;
const XARGS_FLAG = /^(-[0rt]+|--null|--no-run-if-empty|-[nPL]\d+|-I.+)$/;
/** Filters that pass on some of their input's lines unchanged. */
const KEEPS_LINES = /^(sort( -[ru]+)?|uniq|(head|tail)( -n)?( -?\d+)?|grep( -[viEF]+)* [^-\s]\S*)$/;
/** Bounds `xargs xargs …` and `find -exec find …`. */
const MAX_RUNNERS = 4;
const FILE_COMMANDS = new Set("touch mkdir rm rmdir mv cp tee".split(" "));

/** A program that is not in the tables above has the kind `other`. */
export function fileAccessOf(command: Command): Search {
  const [name, ...args] = unwrap(command) ?? [];
  return (name && classify(name.value, args, command)) ?? guessAccess(command.words, command);
}

/** Under a wrapper, a path or another environment it may be another program, but it probably touches the same files. */
function guessAccess(words: Word[], input: Input): FileAccess {
  const inner = innerCommands(words).map(([name, ...args]) => ({ program: basename(name.value), args }));
  const known = inner.map(({ program, args }) => classify(program, args, input)).filter((access) => !!access);
  const unknown = known.length ? [] : inner.map(({ program, args }) => unknownProgramAccess(program, args));
  const access = combined([...known, ...unknown]);
  // The environment may change the program's ignore rules.
  const reads = access.reads.map(withoutIgnoreRules);
  return { ...access, reads, enters: known.at(-1)?.enters, kind: "other" };
}

export function withoutIgnoreRules(word: Word): Word {
  const { reach } = word;
  return reach && reach.by !== "walk" ? { ...word, reach: { by: "walk", isPassedOn: reach.isPassedOn } } : word;
}

/** The names that a command prints, if that is all that it prints. */
export function namesPrintedBy(command: Command): Word[] | undefined {
  const [name, ...args] = innerCommands(command.words).at(-1) ?? [];
  if (name?.value === "echo" && !hasMatch(command.words, /(^|\/)(find|xargs)$/)) {
    return hasMatch(args, /^(-|$)|[\s'"\\]/) ? undefined : args.map((arg) => ({ ...arg, splits: true }));
  }
  const line = command.words.map(({ value }) => value).join(" ");
  if (command.words.every(({ kind }) => kind === "literal") && KEEPS_LINES.test(line)) return command.input;
  const { lists, enters } = innerListing(command);
  return enters?.length ? undefined : lists?.map((word) => (
    { ...word, kind: "glob", reach: { ...word.reach ?? WHOLE_FOLDER, isPassedOn: true } }
  ));
}

/** A wrapper does not change what its command prints. */
function innerListing(command: Command): Partial<Search> {
  const listings = innerCommands(command.words).map(([name, ...args]) => classify(basename(name.value), args, command));
  const listing = listings.find(Boolean) ?? {};
  const isDirect = unwrap(command) && listings[0];
  return isDirect ? listing : { ...listing, lists: listings.find(Boolean)?.lists?.map(withoutIgnoreRules) };
}

function classify(program: string, args: Word[], input: Input): Search | undefined {
  // Refuses printf -v and %n, which set a shell variable.
  if (NAMES_NO_FILE.has(program) || (program === "printf" && !hasMatch(args, /^-|%[^a-z%]*n/) && args.every(isKnown))) {
    const wildcards = args.filter((arg) => arg.kind === "glob");
    return readAccess(wildcards, !args.some((arg) => arg.kind === "dynamic"));
  }
  const line = [program, ...args.map(({ value }) => value)].join(" ");
  if (HARMLESS_LINES.some((pattern) => pattern.test(line))) return readAccess([], args.every(isKnown));
  if (program === "export" && args.length > 0 && args.every(isHarmlessAssignment)) return readAccess([], true);
  if (program === "git") return gitAccess(args);
  if (program === "sed") return sed(args);
  if (program === "awk") return awk(args);
  if (program === "find" || program === "xargs") {
    if (args.filter(({ value }) => /(^|\/)(find|xargs)$/.test(value)).length > MAX_RUNNERS) return undefined;
    return program === "find" ? find(args) : xargs(args, input.input);
  }
  if (FILE_COMMANDS.has(program)) return fileCommand(program, args);
  if (/^[ef]?grep$/.test(program)) return grepSearch(args) ?? byTable("grep", args);
  return (program === "rg" ? rgSearch(args, !!input.isPiped) : undefined) ?? byTable(program, args);
}

function byTable(program: string, args: Word[]): FileAccess | undefined {
  const syntax = lookUp(READ_ONLY_PROGRAMS, program);
  if (!syntax) return undefined;
  const { rest, texts, hasOperand } = withoutText(args, syntax);
  const operands = operandsOf(rest);
  const extra = syntax.maxOperands ? operands.slice(syntax.maxOperands) : [];
  const outputs = syntax.output ? valuesAfter(rest, syntax.output) : [];
  const isSafe = args.every(isKnown) && !hasMatch(rest, syntax.unsafe) &&
    !hasMatch(texts.length ? texts : args, syntax.unsafeText) && !extra.length &&
    !(syntax.maxOperands ? operands : outputs).some(({ kind }) => kind === "glob");
  const access = { ...readAccess(rest, isSafe), outputs: realFiles([...outputs, ...extra]) };
  if (!hasMatch(rest, syntax.recursive)) return access;
  return { ...access, reads: unknownSearch(rest, hasOperand || !syntax.patternOption, !isSafe || program === "diff") };
}

function awk(args: Word[]): FileAccess | undefined {
  const parsed = parseOptions(args, { flags: "", valued: "F v" });
  const [script, ...files] = parsed?.operands ?? [];
  if (!parsed || script?.kind !== "literal") return undefined;
  // After the program, a word that looks like an option is a file.
  const hasLateOption = args.slice(args.indexOf(script)).some(({ value }) => value.startsWith("-"));
  const afterPrint = script.value.split("print").slice(1).join("");
  if (hasLateOption || hasMatch([script, ...valuesOf(parsed, /v/)], AWK_UNSAFE) || /[>|]/.test(afterPrint)) {
    return undefined;
  }
  return readAccess(files, !hasOption(parsed, /\d/));
}

function find(args: Word[]): Search {
  const { found, isPlain, named, commands, outputs, deletes, printsNames } = parseFind(args);
  const access = combined([
    { ...readAccess(named, isPlain && !deletes), writes: deletes ? found : [], outputs: realFiles(outputs) },
    ...commands.map((words) => runWith(words, "{}", found)),
  ]);
  return printsNames ? { ...access, lists: found } : access;
}

function xargs(args: Word[], names: Word[] | undefined): FileAccess | undefined {
  const options: string[] = [];
  let at = 0;
  while (args[at]?.value.startsWith("-")) {
    const { value } = args[at++]!;
    options.push(/^-[nPLI]$/.test(value) ? value + args[at++]?.value : value);
  }
  const words = args.slice(at);
  if (!names || !words.length || !options.every((option) => XARGS_FLAG.test(option))) return undefined;
  const marker = options.findLast((option) => option.startsWith("-I"))?.slice(2);
  // A later -n or -L cancels -I.
  if (marker) return hasMatch(args.slice(0, at), /^-[nL]/) ? undefined : runWith(words, marker, names);
  const withNames = run([...words, ...names]);
  // With no input, xargs runs the command once with no names, and a search then takes the current folder.
  const skipsEmpty = options.some((option) => /^-[0t]*r|^--no-run/.test(option));
  return skipsEmpty ? withNames : combined([withNames, { ...run(words), kind: "reads" }]);
}

/** The access of a command in which `marker` stands for `names`. */
function runWith(words: Word[], marker: string, names: Word[]): FileAccess {
  const access = run(words.flatMap((word) => word.value === marker ? names : [word]));
  const isEmbedded = words.some(({ value }) => value !== marker && value.includes(marker));
  return isEmbedded ? combined([access, readAccess(names, false)]) : access;
}

/** The access of a command that `find` or `xargs` runs. */
function run(words: Word[]): FileAccess {
  const [name, ...args] = words;
  const access = (name?.kind === "literal" ? classify(name.value, args, {}) : undefined) ?? guessAccess(words, {});
  // Git would read a name as a pattern.
  return name?.value === "git" ? { ...access, kind: "other" } : access;
}

function sed(args: Word[]): FileAccess {
  const plain = plainSed(args);
  const isSafe = !!plain && args.every(isKnown);
  const files = plain?.files ?? operandsOf(args).slice(1);
  // -i and --in-place write the files.
  const writes = plain ? plain.writes : hasMatch(args, /^-\w*i|^--in/) ? files : undefined;
  return writes ? writeAccess(writes, [], isSafe) : readAccess(files, isSafe);
}

function fileCommand(program: string, args: Word[]): FileAccess {
  const operands = operandsOf(args);
  const named = new Set(operands);
  // Refuses any other option, such as cp -t, which moves the target, or cp -s, which makes a link.
  const isPlain = args.every((arg) => isKnown(arg) && (named.has(arg) || /^-([pfvrRna]+|-)$/.test(arg.value)));
  const recursive = program === "mv" || hasMatch(args, /^-\w*[rRa]|^--(rec|arc)/);
  const whole = (words: Word[]): Word[] =>
    recursive ? reaching(words, hasMatch(args, /^-\w*L|^--der/) ? WHOLE_FOLDER_AND_LINKS : WHOLE_FOLDER) : words;
  if (program === "rm") return { ...writeAccess(whole(operands), [], isPlain), recursive };
  if (program !== "cp" && program !== "mv") return writeAccess(operands, [], isPlain);
  const folders = valuesAfter(args, /^(-[a-zA-Z]*t|--t[\w-]*)$/);
  const target = folders.length ? folders : operands.slice(-1);
  const sources = operands.filter((operand) => !target.includes(operand));
  const destinations = target.flatMap((dir) =>
    sources.map((file) => ({ ...withValue(file, `${dir.value}/${basename(file.value)}`), reach: undefined }))
  );
  // The current directory only receives the files, unless a wildcard hides which dotfiles they are.
  const onlyReceives = hasMatch(target, /^\.\/?$/) &&
    !sources.some(({ kind, value }) => kind === "glob" && basename(value).startsWith("."));
  const writes = [...program === "mv" ? whole(sources) : [], ...onlyReceives ? [] : target, ...destinations];
  // Where names are passed on, the destinations are not known.
  const isListed = operands.some(({ reach }) => reach);
  return { ...writeAccess(writes, whole(sources), isPlain && !isListed), recursive };
}
