/** What `grep`, `rg` and `git grep` would open. */
import { pathsIn } from "./arguments.ts";
import { type FileAccess, reaching } from "../file_access.ts";
import { listFiles, reachByGit } from "./git_listings.ts";
import { toPathspec } from "./git_prints.ts";
import { hasOption, listOptionValues, type OptionTable, type ParsedArguments, parseOptions } from "./options.ts";
import { widenBrackets } from "../paths.ts";
import { type FileTest, isSimplePattern, type Reach, WHOLE_FOLDER, WHOLE_FOLDER_AND_LINKS } from "../reach.ts";
import { CURRENT_DIR, type Word } from "./shell.ts";

const GREP: OptionTable = {
  flags: `a b c E F G h H i I l L n o P q r R s T U v w x y z Z color colour count extended-regexp fixed-strings
    perl-regexp files-with-matches files-without-match ignore-case invert-match line-number line-buffered line-regexp
    no-filename with-filename no-messages null only-matching quiet silent recursive dereference-recursive text word-regexp`,
  valued: `A B C e f m after-context before-context context regexp file max-count include exclude exclude-dir
    binary-files`,
};

/** Leaves out -L, which follows symlinks, and -z, --pre and --hostname-bin, which run programs. */
const RG: OptionTable = {
  flags:
    `a b c F H i I l n N o p P q s S u U v w x . 0 case-sensitive column count count-matches files files-with-matches
    files-without-match fixed-strings heading hidden ignore-case invert-match json line-number line-regexp multiline
    multiline-dotall no-filename no-heading no-ignore no-ignore-vcs no-ignore-dot no-ignore-parent no-line-number
    no-messages null only-matching pcre2 pretty quiet smart-case stats text trim unrestricted vimgrep with-filename
    word-regexp`,
  valued: `A B C d e f g j m M r t T after-context before-context color context file glob iglob max-columns max-count
    max-depth max-filesize regexp replace sort sortr threads type type-add type-not`,
};
const RG_CHOOSES_FILES = /^([dgtTu.]|i?glob|hidden|no-ignore.*|unrestricted|max-depth|type.*)$/;

/** Leaves out -O and --textconv, which run programs. */
const GIT_GREP: OptionTable = {
  flags: `a c E F G h H i I l L n o p P q v w W z all-match and break cached color column count extended-regexp
    files-with-matches files-without-match fixed-strings full-name function-context heading ignore-case invert-match
    line-number name-only no-color not only-matching or perl-regexp show-function untracked word-regexp`,
  valued: "A B C e f m after-context before-context context max-count max-depth",
};

const GIVES_PATTERN = /^(e|f|regexp|file|files)$/;
const PATTERN_FILE = /^(f|file)$/;
const LISTS_NAMES = /^(l|L|files|files-with-matches|files-without-match)$/;
/** Options that leave a list of names as it is. */
const KEEPS_NAMES = /^([eEFgiIlLrstTwxZ0]|files.*|include|exclude.*|i?glob|type|null|recursive|ignore-case)$/;

/** The operands after the pattern. A wildcard in the pattern's place may expand to the pattern and some files. */
function listSearchTargets(parsed: ParsedArguments): { named: Word[]; spilled: Word[] } {
  if (hasOption(parsed, GIVES_PATTERN)) return { named: parsed.operands, spilled: [] };
  const [pattern, ...named] = parsed.operands;
  return { named, spilled: pattern?.kind === "glob" ? [pattern] : [] };
}

function describeSearch(
  parsed: ParsedArguments,
  reach: Reach | undefined,
  isSafe: boolean,
  readsInput: boolean,
): FileAccess {
  const { named, spilled } = listSearchTargets(parsed);
  const targets = [...named.length || readsInput ? named : [CURRENT_DIR], ...spilled]
    .filter(({ value }) => value !== "/dev/null");
  const files = reach ? reaching(targets, reach) : targets;
  const listsNames = hasOption(parsed, LISTS_NAMES) && parsed.options.every(({ name }) => KEEPS_NAMES.test(name));
  return {
    kind: isSafe ? "reads" : "other",
    reads: [...hasOption(parsed, /^files$/) ? targets : files, ...listOptionValues(parsed, PATTERN_FILE)],
    writes: [],
    ...listsNames && files.length > 0 && { lists: files },
  };
}

/** Undefined, here and below, when an option is not known. */
export function grepSearch(args: readonly Word[]): FileAccess | undefined {
  const parsed = parseOptions(args, GREP);
  if (!parsed) return undefined;
  const followsLinks = hasOption(parsed, /^(R|dereference-recursive)$/);
  if (!followsLinks && !hasOption(parsed, /^(r|recursive)$/)) return describeSearch(parsed, undefined, true, true);
  const skipped = listOptionValues(parsed, /^exclude-dir$/).filter(isCertainPattern).map(({ value }) => value);
  return describeSearch(parsed, { by: "walk", tests: grepTests(parsed), skipped, followsLinks }, !followsLinks, false);
}

function isCertainPattern({ kind, value }: Word): boolean {
  return kind === "literal" && isSimplePattern(value);
}

/** In grep the last filter that matches wins, and a file that matches none is left out only if the first includes. */
function grepTests({ options }: ParsedArguments): FileTest[] {
  const filters = options.filter(({ name }) => /^(in|ex)clude$/.test(name));
  const includes = filters.filter(({ name }) => name === "include").map(({ value }) => value!.value);
  const excludes = filters.slice(filters.findLastIndex(({ name }) => name === "include") + 1).map(({ value }) =>
    value!
  );
  const tests = excludes.filter(isCertainPattern).map(({ value }): FileTest => (
    { on: "name", pattern: value, negated: true }
  ));
  if (filters[0]?.name !== "include" || includes.some((pattern) => /[\\/]/.test(pattern))) return tests;
  // Reading `?` and `[…]` as a star can only take in more files.
  const widened = includes.map((pattern) => widenBrackets(pattern).replaceAll("?", "*"));
  return [...tests, { anyOf: widened.map((pattern) => [{ on: "name", pattern }]) }];
}

/** With no path, rg searches its input if that is a pipe, and otherwise the current folder. */
export function rgSearch(args: readonly Word[], isPiped: boolean): FileAccess | undefined {
  const parsed = parseOptions(args, RG);
  if (!parsed) return undefined;
  const options = parsed.options.filter(({ name }) => RG_CHOOSES_FILES.test(name)).flatMap(({ name, value }) => [
    `${name.length > 1 ? "--" : "-"}${name}`,
    ...value ? [value.value] : [],
  ]);
  return describeSearch(parsed, { by: "rg", options }, true, isPiped && !hasOption(parsed, /^(f|files?)$/));
}

export function gitGrepSearch(args: readonly Word[]): FileAccess | undefined {
  const parsed = parseOptions(args, GIT_GREP);
  if (!parsed) return undefined;
  const { named, spilled } = listSearchTargets(parsed);
  const afterDashes = parsed.operands.length - parsed.beforeDashes;
  const revisions = named.slice(0, Math.max(0, named.length - afterDashes)).map(({ value }) => value);
  // `REV:folder` names a tree whose paths are not those of the current folder.
  if (spilled.length || revisions.some((revision) => /^[^:]+:/.test(revision))) return undefined;
  const options = hasOption(parsed, /^untracked$/) ? ["--cached", "--others", "--exclude-standard"] : [];
  const pathspecs = named.map(toPathspec);
  const inRevisions = revisions.map((tree) =>
    listFiles([`--with-tree=${tree}`, "--", ...pathspecs.slice(revisions.length)])
  );
  const reach = { ...reachByGit(listFiles([...options, "--", ...pathspecs]), ...inRevisions), objects: revisions };
  const reads = [...reaching([CURRENT_DIR], reach), ...pathsIn(named), ...listOptionValues(parsed, PATTERN_FILE)];
  return { kind: "reads", reads, writes: [] };
}

/** With an unknown option, any word may be a folder, and none may be, which means the current one. */
export function unknownSearch(files: readonly Word[], hasOperand: boolean, mayFollowLinks: boolean): Word[] {
  const folders = [...hasOperand ? [] : [CURRENT_DIR], ...pathsIn(files)];
  return reaching(folders, mayFollowLinks ? WHOLE_FOLDER_AND_LINKS : WHOLE_FOLDER);
}
