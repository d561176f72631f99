import ignore, { type Ignore } from "npm:ignore@7.0.18";
import { dirname, isAbsolute, relative, resolve, sep } from "node:path";
import { isException, isRelative } from "./exceptions.ts";
import type { Rule } from "./rule.ts";

/** The folders that give a path specifier its meaning. */
export interface Places {
  /** The agent's workspace: the session's directory, or its worktree. */
  workspace: string;
  session: string;
  /** The root of the session's repository, which a worktree mirrors. */
  root: string;
  home: string;
}

/** A gitignore pattern and the folder that it is read from. */
export interface PathPattern {
  base: string;
  glob: string;
  /** It is from a deny or ask rule. Such a pattern ignores case, as some file systems do. */
  forbids: boolean;
  /** Paths under this folder are left to other patterns. */
  except?: string;
  /** Gitignore negations that follow `glob`, from the exceptions of its rule. */
  negations?: string[];
}

/** Linux's PATH_MAX. Longer text cannot name a file. */
export const MAX_PATH_CHARS = 4096;

/** What keeps a path from being absolute and in its shortest form. */
const UNRESOLVED = /^(?!\/)|\/\.{0,2}(\/|$)/;

/** `path` relative to `folder`, with forward slashes; undefined when it lies outside. */
export function within(folder: string, path: string): string | undefined {
  // Rules ask this for each pair of a pattern and a file, and `relative` resolves both paths again.
  if (folder === "/" && !UNRESOLVED.test(path)) return path.slice(1);
  if (!UNRESOLVED.test(folder) && !UNRESOLVED.test(path)) {
    return path === folder || path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : undefined;
  }
  const rest = relative(folder, path).replaceAll(sep, "/");
  return rest === ".." || rest.startsWith("../") || isAbsolute(rest) ? undefined : rest;
}

/** Whether `path` is one of `folders`, or lies below one. */
export function isUnder(folders: readonly (string | undefined)[], path: string): boolean {
  return folders.some((folder) => folder !== undefined && within(folder, path) !== undefined);
}

/**
 * A path in `folder` with a name that no file can have. Only a pattern for everything in the folder covers it, so it
 * tests whether a folder is covered as a whole.
 */
export function anyFileIn(folder: string): string {
  return `${folder}/\0`;
}

/** `path` as a gitignore pattern in which no character is a wildcard. */
export function escapeGlob(path: string): string {
  return path.replace(/[\\*?[\]]/g, "\\$&");
}

/** The pattern with one star in place of all from its first `[` to its last `]`. It can only match more. */
export function widenBrackets(pattern: string): string {
  const [open, close] = [pattern.indexOf("["), pattern.lastIndexOf("]")];
  return open >= 0 && close > open ? `${pattern.slice(0, open)}*${pattern.slice(close + 1)}` : pattern;
}

/** What a path rule covers. A rule that forbids is read as widely as it could be meant, one that allows as narrowly. */
export function listPathPatterns(rule: Rule, places: Places, forbids: boolean): PathPattern[] {
  if (isException(rule)) return [];
  return expandBraces(rule.specifier ?? "//**").flatMap((specifier) => {
    const patterns = patternsFor(specifier, rule, places, forbids);
    if (!forbids || !rule.exceptions || !isRelative(specifier)) return patterns;
    const paths = rule.exceptions.flatMap((path) => expandBraces(path)).filter(isRelative);
    return patterns.map((one) => ({ ...one, negations: paths.flatMap((path) => listNegations(path, one, places)) }));
  });
}

/** An exception is read narrowly: a bare name at any depth, and any other path from the workspace's top. */
function listNegations(path: string, { base, except }: PathPattern, { workspace, session, root }: Places): string[] {
  // The pattern for what lies outside the repository has no top.
  const top = except === root ? undefined : within(base, workspace === session || base === root ? session : workspace);
  const isBareName = !/\/./.test(path);
  if (!isBareName && top === undefined) return [];
  const folder = isBareName ? "**" : top && `/${escapeGlob(top)}`;
  const glob = `${folder}/${path.replace(/^\.\//, "")}`;
  // The second is for the test of whether a name is a folder that is forbidden as a whole.
  return [`!${glob}`, `!${anyFileIn(glob)}`];
}

/** Each group multiplies the number of patterns. */
const MAX_BRACE_GROUPS = 4;

/** Expands `*.{pem,key}` to `*.pem` and `*.key`. Gitignore would read the braces as part of a name. */
export function expandBraces(specifier: string, groupsLeft = MAX_BRACE_GROUPS): string[] {
  const [, before, list, after] = /^([^{]*)\{([^{},]*,[^{}]*)\}(.*)$/s.exec(specifier) ?? [];
  if (list === undefined || groupsLeft === 0) return [specifier];
  return list.split(",").flatMap((choice) => expandBraces(before + choice + after, groupsLeft - 1));
}

function patternsFor(specifier: string, rule: Rule, places: Places, forbids: boolean): PathPattern[] {
  const at = (base: string, glob: string, except?: string): PathPattern => {
    // Gitignore knows no `..`, so each one at the start moves the base up.
    while (/^\/\.\.(\/|$)/.test(glob)) {
      base = dirname(base);
      glob = glob.slice("/..".length);
    }
    return { base, glob: glob.replace(/^\/?\.?$/, "/**"), forbids, ...except && { except } };
  };
  if (specifier.startsWith("//")) return [at("/", specifier.slice(1))];
  if (/^~(\/|$)/.test(specifier)) return [at(places.home, specifier.slice(1))];
  if (specifier.startsWith("/")) {
    const anchor = rule.anchor ?? places.session;
    const inRoot = places.workspace === places.session ? undefined : within(places.root, anchor);
    const own = inRoot === undefined ? anchor : resolve(places.workspace, inRoot);
    if (!forbids) return [at(own, specifier)];
    // It may be meant as an absolute path, but `Edit(/app/**)` is not about all of a checkout in /app.
    const absolute = covers([at("/", specifier)], anyFileIn(places.root)) ? [] : ["/"];
    return [...new Set([own, anchor, places.workspace, ...absolute])].map((base) => at(base, specifier));
  }
  const glob = specifier.replace(/^\.\//, "");
  if (!forbids) {
    return [at(places.workspace, specifier.includes("*") && !specifier.includes("/") ? `**/${glob}` : `/${glob}`)];
  }
  const bases = [...new Set([places.workspace, places.session, places.root])];
  if (/^\.{0,2}$|^\.\.\//.test(glob)) return bases.map((base) => at(base, `/${glob}`));
  // The folders above a workspace must not match: `Read(build/**)` is not about a checkout in /build.
  const own = places.workspace === places.session ? places.root : places.workspace;
  const outside = at("/", `**/${glob}`, places.root);
  return [at(own, `**/${glob}`), ...own === places.root ? [] : [at(places.root, `**/${glob}`, own)], outside];
}

/** Whether one of the forbidding `patterns` could cover something below the absolute `folder`. */
export function mayCoverBelow(patterns: readonly PathPattern[], folder: string): boolean {
  return patterns.some(({ base, glob }) => {
    const wildcard = glob.search(/[*?[\\]/);
    const fixed = wildcard < 0 ? glob : glob.slice(0, glob.lastIndexOf("/", wildcard) + 1);
    const [top, start] = [resolve(base, `./${fixed}`).toLowerCase(), folder.toLowerCase()];
    return within(top, start) !== undefined || within(start, top) !== undefined;
  });
}

const IN_WORKTREE = /\/\.claude\/worktrees\/subagent-[^/]+(?=\/)/;
const compiled = new Map<string, Ignore>();
/** A matcher remembers every path that it is asked about, so all are dropped after this many. */
const MAX_PATHS_REMEMBERED = 20_000;
let pathsRemembered = 0;

/** Whether one of `patterns` covers the absolute `path`, or a folder above it. */
export function covers(patterns: readonly PathPattern[], path: string): boolean {
  // What is forbidden in a checkout is forbidden in its worktrees' copies too.
  const original = path.replace(IN_WORKTREE, "");
  return coversExactly(patterns, path) ||
    (original !== path && coversExactly(patterns.filter(({ forbids }) => forbids), original));
}

function coversExactly(patterns: readonly PathPattern[], path: string): boolean {
  return patterns.some(({ base, glob, forbids, except, negations = [] }) => {
    const rest = within(base, path);
    if (!rest || (except !== undefined && within(except, path) !== undefined)) return false;
    // No file has such a name, and the matcher would run out of stack on it.
    if (rest.length > MAX_PATH_CHARS) return forbids;
    if (++pathsRemembered % MAX_PATHS_REMEMBERED === 0) compiled.clear();
    const lines = [glob, ...negations];
    const key = `${forbids}${lines.join("\n")}`;
    const matcher = compiled.get(key) ?? ignore({ ignorecase: forbids, allowRelativePaths: true }).add(lines);
    compiled.set(key, matcher);
    return matcher.ignores(rest);
  });
}
