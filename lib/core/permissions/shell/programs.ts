/** Which files a simple command reads and writes, by what is known of its program. */
import { basename } from "node:path";
import { getOrInsert } from "../../data.ts";
import { listOperands, withValue } from "./arguments.ts";
import { combined, type FileAccess, reaching, readAccess, realFiles, writeAccess } from "../file_access.ts";
import { parseFind } from "./find.ts";
import { gitAccess } from "./git.ts";
import { widenGitReach } from "./git_doubt.ts";
import { hasOption, listOptionValues, parseOptions, valuesAfter } from "./options.ts";
import { WHOLE_FOLDER, WHOLE_FOLDER_AND_LINKS } from "../reach.ts";
import { readOnlyAccess } from "./read_only_programs.ts";
import { grepSearch, rgSearch } from "./searches.ts";
import { plainSed } from "./sed.ts";
import {
  hasMatch,
  isHarmlessAssignment,
  isKnown,
  OWN_VARIABLE,
  type SimpleCommand,
  unwrap,
  type Word,
} from "./shell.ts";
import { innerCommands } from "./wrappers.ts";
import { unknownProgramAccess } from "./writers.ts";

/** What a program gets on its standard input. */
type Input = Pick<SimpleCommand, "isPiped" | "input">;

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

/** Refuses a program that could run a command, open a file, read the environment, or redirect what it prints. */
const AWK_UNSAFE = /system|getline|ENVIRON|ARG[CV]|SYMTAB|@|\\\r?\n/;
const XARGS_FLAG = /^(-[0rt]+|--null|--no-run-if-empty|-[nPL]\d+|-I.+)$/;
/** Filters that pass on some of their input's lines unchanged. */
const KEEPS_LINES = /^(sort( -[ru]+)?|uniq|(head|tail)( -n)?( -?\d+)?|grep( -[viEF]+)* [^-\s]\S*)$/;
/** Bounds `xargs xargs …` and `find -exec find …`. */
const MAX_RUNNERS = 4;
const FILE_COMMANDS = new Set("touch mkdir rm rmdir mv cp tee".split(" "));

/** One decision asks about each command a dozen times. The parser, which alone changes a command, never asks. */
const accesses = new WeakMap<SimpleCommand, FileAccess>();

/** A program that is not modelled has the kind `other`. */
export function findFileAccess(command: SimpleCommand): FileAccess {
  return getOrInsert(accesses, command, () => workOutFileAccess(command));
}

function workOutFileAccess(command: SimpleCommand): FileAccess {
  const { words, assignments, expandsEnvironment, gitDoubts = [] } = command;
  const [name, ...args] = unwrap(command) ?? [];
  const access = !words.length && assignments.every(setsOwnVariable)
    ? readAccess([], true)
    : (name && knownAccess(name.value, args, command)) ?? guessAccess(words, command);
  const widen = (files: Word[]): Word[] => files.map((file) => widenGitReach(file, gitDoubts));
  const kind = expandsEnvironment ? "other" : access.kind;
  return { ...access, kind, reads: widen(access.reads), writes: widen(access.writes) };
}

function setsOwnVariable({ kind, value }: Word): boolean {
  return kind !== "dynamic" && OWN_VARIABLE.test(value.slice(0, value.indexOf("=")));
}

/** Under a wrapper, a path or another environment it may be another program, but it probably touches the same files. */
function guessAccess(words: Word[], input: Input): FileAccess {
  const inner = innerCommands(words).map(([name, ...args]) => ({ program: basename(name.value), args }));
  const known = inner.map(({ program, args }) => knownAccess(program, args, input)).filter((access) => !!access);
  const unknown = known.length ? [] : inner.map(({ program, args }) => unknownProgramAccess(program, args));
  const access = combined([...known, ...unknown]);
  // The environment may change the program's ignore rules.
  const reads = access.reads.map(withoutIgnoreRules);
  return { ...access, reads, enters: known.at(-1)?.enters, kind: "other" };
}

export function withoutIgnoreRules(word: Word): Word {
  const { reach } = word;
  if (reach?.by === "rg") return { ...word, reach: { by: "walk", isPassedOn: reach.isPassedOn } };
  if (reach?.by !== "git") return word;
  const listings = reach.listings.map((args) => args.filter((arg) => arg !== "--exclude-standard"));
  return { ...word, reach: { ...reach, listings } };
}

/** The names that a command prints, if that is all that it prints. */
export function namesPrintedBy(command: SimpleCommand): Word[] | undefined {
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
function innerListing(command: SimpleCommand): Partial<FileAccess> {
  const listings = innerCommands(command.words).map(([name, ...args]) =>
    knownAccess(basename(name.value), args, command)
  );
  const listing = listings.find(Boolean) ?? {};
  const isDirect = unwrap(command) && listings[0];
  return isDirect ? listing : { ...listing, lists: listings.find(Boolean)?.lists?.map(withoutIgnoreRules) };
}

/** Undefined for a program, or a use of one, that is not modelled. */
function knownAccess(program: string, args: Word[], input: Input): FileAccess | undefined {
  // Refuses printf -v and %n, which set a shell variable.
  if (NAMES_NO_FILE.has(program) || (program === "printf" && !hasMatch(args, /^-|%[^a-z%]*n/) && args.every(isKnown))) {
    const wildcards = args.filter((arg) => arg.kind === "glob");
    return readAccess(wildcards, !args.some((arg) => arg.kind === "dynamic"));
  }
  const line = [program, ...args.map(({ value }) => value)].join(" ");
  if (HARMLESS_LINES.some((pattern) => pattern.test(line))) return readAccess([], args.every(isKnown));
  if (program === "export" && args.length > 0 && args.every(isHarmlessAssignment)) return readAccess([], true);
  if (program === "git") return gitAccess(args, (operands) => fileCommandAccess("mv", operands).writes);
  if (program === "sed") return sedAccess(args);
  if (program === "awk") return awkAccess(args);
  if (program === "find" || program === "xargs") {
    if (args.filter(({ value }) => /(^|\/)(find|xargs)$/.test(value)).length > MAX_RUNNERS) return undefined;
    return program === "find" ? findAccess(args) : xargsAccess(args, input.input);
  }
  if (FILE_COMMANDS.has(program)) return fileCommandAccess(program, args);
  if (/^[ef]?grep$/.test(program)) return grepSearch(args) ?? readOnlyAccess("grep", args);
  return (program === "rg" ? rgSearch(args, !!input.isPiped) : undefined) ?? readOnlyAccess(program, args);
}

function awkAccess(args: Word[]): FileAccess | undefined {
  const parsed = parseOptions(args, { flags: "", valued: "F v" });
  const [script, ...files] = parsed?.operands ?? [];
  if (!parsed || script?.kind !== "literal") return undefined;
  // After the program, a word that looks like an option is a file.
  const hasLateOption = args.slice(args.indexOf(script)).some(({ value }) => value.startsWith("-"));
  const afterPrint = script.value.split("print").slice(1).join("");
  if (hasLateOption || hasMatch([script, ...listOptionValues(parsed, /v/)], AWK_UNSAFE) || /[>|]/.test(afterPrint)) {
    return undefined;
  }
  return readAccess(files, !hasOption(parsed, /\d/));
}

function findAccess(args: Word[]): FileAccess {
  const { found, isPlain, named, commands, outputs, deletes, printsNames } = parseFind(args);
  const access = combined([
    { ...readAccess(named, isPlain && !deletes), writes: deletes ? found : [], outputs: realFiles(outputs) },
    ...commands.map((words) => innerAccessWith(words, "{}", found)),
  ]);
  return printsNames ? { ...access, lists: found } : access;
}

function xargsAccess(args: Word[], names: Word[] | undefined): FileAccess | undefined {
  const options: string[] = [];
  let at = 0;
  for (let value; (value = args[at]?.value)?.startsWith("-"); at++) {
    options.push(/^-[nPLI]$/.test(value) ? value + args[++at]?.value : value);
  }
  const words = args.slice(at);
  if (!names || !words.length || !options.every((option) => XARGS_FLAG.test(option))) return undefined;
  const marker = options.findLast((option) => option.startsWith("-I"))?.slice(2);
  // A later -n or -L cancels -I.
  if (marker) return hasMatch(args.slice(0, at), /^-[nL]/) ? undefined : innerAccessWith(words, marker, names);
  const withNames = innerAccess([...words, ...names]);
  // With no input, xargs runs the command once with no names, and a search then takes the current folder.
  const skipsEmpty = options.some((option) => /^-[0t]*r|^--no-run/.test(option));
  return skipsEmpty ? withNames : combined([withNames, { ...innerAccess(words), kind: "reads" }]);
}

/** The access of a command in which `marker` stands for `names`. */
function innerAccessWith(words: Word[], marker: string, names: Word[]): FileAccess {
  const access = innerAccess(words.flatMap((word) => word.value === marker ? names : [word]));
  const isEmbedded = words.some(({ value }) => value !== marker && value.includes(marker));
  return isEmbedded ? combined([access, readAccess(names, false)]) : access;
}

/** The access of a command that `find` or `xargs` runs. */
function innerAccess(words: Word[]): FileAccess {
  const [name, ...args] = words;
  const access = (name?.kind === "literal" ? knownAccess(name.value, args, {}) : undefined) ?? guessAccess(words, {});
  // Git would read a name as a pattern.
  return name?.value === "git" ? { ...access, kind: "other" } : access;
}

function sedAccess(args: Word[]): FileAccess {
  const plain = plainSed(args);
  const isSafe = !!plain && args.every(isKnown);
  const files = plain?.files ?? listOperands(args).slice(1);
  // -i and --in-place write the files.
  const writes = plain ? plain.writes : hasMatch(args, /^-\w*i|^--in/) ? files : undefined;
  return writes ? writeAccess(writes, [], isSafe) : readAccess(files, isSafe);
}

function fileCommandAccess(program: string, args: Word[]): FileAccess {
  const operands = listOperands(args);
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
