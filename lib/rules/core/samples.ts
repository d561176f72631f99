/** Files and commands that a pattern names. They are drawn from the project's rules too, since that is where holes are. */
import { basename, dirname, join } from "node:path";
import {
  covers,
  expandBraces,
  listPathPatterns,
  type PathPattern,
  type Places,
  within,
} from "../../core/permissions/paths.ts";
import { respellPrefixPattern, type Rule, ruleText } from "../../core/permissions/rule.ts";
import { isEditable, rulesWithSpecifier, type Scope } from "../../core/permissions/scope.ts";
import { matchesLine } from "../../core/permissions/shell/shell.ts";
import { READ_TOOLS, WRITE_TOOLS } from "../../core/tools/table.ts";
import type { Delegation } from "./delegation.ts";
import { expandSets, findCommonLine, findCommonPath } from "./glob_overlap.ts";
import { listExceptions } from "../../core/permissions/exceptions.ts";
import { distinct } from "../../core/data.ts";

/** What stands for a wildcard. */
const FILLER = "x";

/** What a path pattern covers: as much as a deny rule would, but a relative one stays in the project. */
export function coveredBy(pattern: Rule, places: Places): PathPattern[] {
  return listPathPatterns({ ...pattern, specifier: pattern.specifier ?? "**" }, places, true)
    .filter(({ except }) => except !== places.root);
}

/** An escaped character, a set such as `[a-z]` with its first character, or a wildcard. */
const GLOB_SYNTAX = /\\(.)|\[([^\]])[^[\]]*\]|\*+|\?/g;

/** A path that a glob matches. */
function samplePath(pattern: PathPattern): string {
  return fillGlob(pattern, FILLER, "");
}

/** A path that a glob matches, with `name` for each `*` and `folders` for each run of folders. */
export function fillGlob({ base, glob }: PathPattern, name: string, folders: string): string {
  const fill = (wildcard: string, escaped?: string, firstInSet?: string): string => {
    if (firstInSet === undefined) return escaped ?? (wildcard === "?" ? FILLER : name);
    const isNegatedSet = "!^".includes(firstInSet);
    return isNegatedSet ? "_" : firstInSet;
  };
  return join(
    base,
    glob.replace(/\*\*$/, "**/*").replaceAll("**/", folders).replace(/\/$/, "/*").replace(GLOB_SYNTAX, fill),
  );
}

/**
 * Absolute paths that `pattern` covers: one for each way in which the project's rules could tell two files apart.
 * `onDisk` holds files of the project, which come first.
 */
export function filesNamedBy(pattern: Rule, delegation: Delegation, onDisk: ReadonlySet<string>): string[] {
  const setting = readPathSetting(delegation);
  const own = coveredBy(pattern, setting.scope);
  const paths = [...new Set([...onDisk, ...makeUpPaths(pattern, setting)])].filter((path) => covers(own, path));
  return keepOneOfEachKind(paths, pattern, setting, onDisk);
}

/** All that decides a call on a path. */
interface PathSetting {
  scope: Scope;
  /** The rules for paths, of every agent. */
  rules: Rule[];
  /** The same, with each rule only once. */
  distinctRules: Rule[];
  denials: ReadonlySet<Rule>;
  exceptions: Rule[];
  /** The folders outside the workspace that agents may use. */
  openFolders: string[];
}

function readPathSetting({ main: { scope }, settings: { config }, rules: all }: Delegation): PathSetting {
  const rules = rulesWithSpecifier(all, [...READ_TOOLS, ...WRITE_TOOLS]);
  const distinctRules = distinct(rules, (rule) => `${ruleText(rule)} ${rule.anchor} ${rule.exceptions}`);
  const { policy: { deny, ask }, definitions, memories } = config;
  return {
    scope,
    rules,
    distinctRules,
    denials: new Set([deny, ask, ...definitions.map((one) => one.disallowedTools)].flat()),
    exceptions: distinctRules.flatMap(listExceptions),
    openFolders: [...scope.extraDirs, ...Object.values(memories).map(({ dir }) => dir)],
  };
}

/** Paths where `pattern` may meet another rule. Not all of them match it. */
function makeUpPaths(
  pattern: Rule,
  { scope, rules, distinctRules, denials, exceptions, openFolders }: PathSetting,
): string[] {
  const listGlobs = (list: Rule[]): PathPattern[] => list.flatMap((rule) => coveredBy(rule, scope)).flatMap(expandSets);
  const [ownGlobs, exceptionGlobs] = [listGlobs([pattern]), listGlobs(exceptions)];
  const ownFiles = ownGlobs.map(samplePath);
  const named = [...ownFiles, ...[...listGlobs(distinctRules), ...exceptionGlobs].map(samplePath)];
  const folders = new Set([...named.map((path) => dirname(path)), ...openFolders, join(scope.session, "sub")]);
  const tails = ownFiles.flatMap((path) => within(scope.root, path) ?? basename(path));
  const isWrite = ({ tool }: Rule): boolean => WRITE_TOOLS.includes(tool);
  const openGlobs = rules.filter((rule) => !denials.has(rule) && isWrite(rule) === isWrite(pattern))
    .flatMap((rule) => listPathPatterns(rule, scope, false)).flatMap(expandSets);
  return [
    // A hole may need three patterns at once: an allow, this one, and an exception to it.
    ...listCommonPaths(openGlobs, exceptionGlobs)
      .flatMap((path) => ownFiles.map((file) => join(dirname(path), basename(file)))),
    ...named,
    ...[...folders].flatMap((folder) => tails.flatMap((tail) => [join(folder, basename(tail)), join(folder, tail)])),
    ...ownFiles.flatMap((file) => named.map((path) => join(dirname(file), basename(path)))),
    ...listCommonPaths(ownGlobs, openGlobs),
  ];
}

/** What gets through to a file also gets through to one of the same kind that fewer rules protect, so only that is kept. */
function keepOneOfEachKind(
  paths: readonly string[],
  pattern: Rule,
  { scope, rules, denials, exceptions, openFolders }: PathSetting,
  onDisk: ReadonlySet<string>,
): string[] {
  const grants = rules.filter((rule) => rule !== pattern && !denials.has(rule)).map((rule) =>
    listPathPatterns(rule, scope, false)
  );
  const protections = [...rules.filter((rule) => denials.has(rule)), ...exceptions].map((rule) =>
    listPathPatterns(rule, scope, true)
  );
  const files = paths.map((path) => ({
    path,
    deniedBy: protections.filter((patterns) => covers(patterns, path)),
    kind: JSON.stringify([
      grants.map((patterns) => covers(patterns, path)),
      [scope.session, ...openFolders].map((folder) => within(folder, path) !== undefined),
      isEditable({ path, real: path }, scope),
    ]),
  }));
  const kept: typeof files = [];
  for (const file of files.toSorted((a, b) => a.deniedBy.length - b.deniedBy.length)) {
    const isCovered = kept.some(({ path, kind, deniedBy }) =>
      kind === file.kind && deniedBy.every((patterns) => file.deniedBy.includes(patterns)) &&
      (onDisk.has(path) || !onDisk.has(file.path))
    );
    if (!isCovered) kept.push(file);
  }
  return kept.map(({ path }) => path);
}

function listCommonPaths(some: readonly PathPattern[], others: readonly PathPattern[]): string[] {
  return some.flatMap((one) => others.flatMap((other) => findCommonPath(one, other) ?? []));
}

/** The files that a path pattern names as it is written: one for each choice in its braces. */
export function filesAsWritten(pattern: Rule, places: Places): string[] {
  return expandBraces(pattern.specifier ?? "**")
    .flatMap((specifier) => listPathPatterns({ ...pattern, specifier }, places, false)).map(samplePath);
}

/** A command pattern with `filler` for each `*`. */
export function commandAsWritten(specifier: string, filler = FILLER): string {
  return respellPrefixPattern(specifier).replaceAll("*", filler).trim();
}

/** Command lines that a `Bash` pattern matches. */
export function commandsNamedBy({ specifier }: Rule, { rules }: Delegation): string[] {
  const own = specifier ?? "pwd";
  const tail = own.includes("*") ? own.slice(own.lastIndexOf("*") + 1).trim() : "";
  const lines = [
    commandAsWritten(own.replace(/^git commit[ :]\*$/, "git commit -m *")),
    commandAsWritten(own.replace(/[ :]\*$/, "")),
    ...rulesWithSpecifier(rules, ["Bash"]).flatMap(({ specifier: other = "" }) => [
      commandAsWritten(other),
      commandAsWritten(other, tail),
      findCommonLine(own, other) ?? "",
      commandAsWritten(other, commandAsWritten(own.slice(own.indexOf("*") + 1))),
    ]),
  ];
  return [...new Set(lines)].filter((line) => line && matchesLine(specifier ?? "*", line));
}
