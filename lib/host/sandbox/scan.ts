import { anyFileIn, covers, type PathPattern, within } from "../../core/permissions/paths.ts";
import { unnameable } from "../../core/text/mount_wording.ts";
import { decode } from "../../core/text/decode.ts";
import { tryStat } from "../files.ts";
import { createCommand } from "../programs.ts";

const ANY_DEPTH = "**";
/** What Deno puts in a name for bytes that are not UTF-8. */
const REPLACEMENT = "\ufffd";
/** Where a checkout keeps its worktrees, in which its rules hold too. */
const WORKTREES = [{ name: ".claude" }, { name: "worktrees" }, /^subagent-/];

/** One level of a pattern: an exact name, a test of names, or any number of folders. */
type Step = { name: string } | RegExp | typeof ANY_DEPTH;

/** A pattern, and the steps of it that are left at some folder. The steps only find candidates; `covers` decides. */
interface Cursor {
  pattern: PathPattern;
  steps: Step[];
}

export interface ScanRequest {
  denyRead: PathPattern[];
  denyWrite: PathPattern[];
  /** `denyWrite` matters only in these. */
  writable: string[];
  /** A pattern for any folder of the machine is looked for below these, and at the top of `home`. */
  roots: string[];
  home: string;
}

/** The paths that match, from one walk that enters only the folders that some pattern could match in. */
export function scan(request: ScanRequest): { denyRead: string[]; denyWrite: string[] } {
  const found: Record<"denyRead" | "denyWrite", string[]> = { denyRead: [], denyWrite: [] };
  const forReads = new Set(request.denyRead);
  const note = (pattern: PathPattern, path: string): void =>
    void found[forReads.has(pattern) ? "denyRead" : "denyWrite"].push(path);
  const touchesWritable = (path: string): boolean =>
    request.writable.some((root) => `${path}/`.startsWith(slashed(root)) || root.startsWith(slashed(path)));

  function visit(folder: string, given: Cursor[]): void {
    const isWritable = touchesWritable(folder);
    const cursors = given.filter(({ pattern }) => pattern.except !== folder && (isWritable || forReads.has(pattern)))
      .flatMap(withSkips);
    const entries = entriesFor(folder, cursors);
    // A command could open the folder again with chmod, so it counts as a match.
    if (!entries) return cursors.forEach(({ pattern }) => note(pattern, folder));
    const odd = entries.find(({ name }) => name.includes(REPLACEMENT));
    if (odd) {
      const patterns = [...new Set(cursors.map(({ pattern }) => pattern))];
      const match = unnameablePaths(folder, odd.name).find((path) =>
        patterns.some((pattern) => covers([pattern], path))
      );
      if (match) throw new Error(unnameable(match));
    }
    for (const entry of entries) {
      const path = slashed(folder) + entry.name;
      const below: Cursor[] = [];
      for (const cursor of cursors) {
        const { pattern, steps } = cursor;
        const step = steps[0]!;
        if (step === ANY_DEPTH && steps.length > 1) {
          if (entry.isDirectory && entry.name !== ".git") below.push(cursor);
          continue;
        }
        if (step !== ANY_DEPTH && !(step instanceof RegExp ? step.test(entry.name) : step.name === entry.name)) {
          continue;
        }
        const isFolder = entry.isDirectory || (step !== ANY_DEPTH && entry.isSymlink && !!tryStat(path)?.isDirectory);
        const rest = steps.slice(1);
        const isLast = rest.every((one) => one === ANY_DEPTH);
        if (isLast && isMatch(pattern, path, isFolder)) note(pattern, path);
        else if (isFolder) below.push({ pattern, steps: isLast ? [ANY_DEPTH] : rest });
      }
      if (below.length) visit(path, below);
    }
  }

  visit("/", [...request.denyRead, ...request.denyWrite].flatMap((pattern) => startCursors(pattern, request)));
  return found;
}

/** The entries of a folder whose names are not UTF-8, and all below them. Deno can neither list these nor mount them. */
function unnameablePaths(folder: string, example: string): string[] {
  const skipAscii = ["-path", "./*", "!", "-path", "./*/*", "!", "-name", "*[! -~]*", "-prune"];
  const env = { PATH: "/usr/bin:/bin", LC_ALL: "C" };
  const options = { args: [".", ...skipAscii, "-o", "-print0"], cwd: folder, env };
  const { success, stdout } = createCommand("find", options).outputSync();
  if (!success) throw new Error(unnameable(slashed(folder) + example));
  return decode(stdout).split("\0").filter((path) => path.split("/")[1]?.includes(REPLACEMENT))
    .map((path) => slashed(folder) + path.slice("./".length));
}

function slashed(folder: string): string {
  return folder === "/" ? folder : `${folder}/`;
}

/** A folder matches as a whole only if no exception could lie in it. */
function isMatch(pattern: PathPattern, path: string, isFolder: boolean): boolean {
  return isFolder ? !pattern.negations?.length && covers([pattern], anyFileIn(path)) : covers([pattern], path);
}

/** `**` may stand for no folder at all. */
function withSkips(cursor: Cursor): Cursor[] {
  const [first, ...rest] = cursor.steps;
  return first === ANY_DEPTH && rest.length ? [cursor, ...withSkips({ ...cursor, steps: rest })] : [cursor];
}

type Entry = Pick<Deno.DirEntry, "name" | "isDirectory" | "isSymlink">;

/** Lists a folder only if some step needs that. Undefined for a folder of this user's that cannot be listed. */
function entriesFor(folder: string, cursors: Cursor[]): Entry[] | undefined {
  const names = cursors.map(({ steps: [step] }) => typeof step === "object" && "name" in step ? step.name : undefined);
  if (names.includes(undefined)) {
    try {
      return [...Deno.readDirSync(folder)];
    } catch (error) {
      if (error instanceof Deno.errors.PermissionDenied && tryStat(folder)?.uid === Deno.uid()) return undefined;
    }
  }
  return [...new Set(names)].flatMap((name) => {
    const info = name && tryStat(slashed(folder) + name);
    return info ? [{ name, isDirectory: info.isDirectory, isSymlink: false }] : [];
  });
}

function startCursors(pattern: PathPattern, { roots, home }: ScanRequest): Cursor[] {
  const exact = (path: string): Step[] => path.split("/").filter(Boolean).map((name) => ({ name }));
  const from = (base: string, steps: Step[]): Cursor => ({ pattern, steps: [...exact(base), ...steps] });
  // As in gitignore, a name with no slash before its end matches at any depth.
  const glob = /\/./.test(pattern.glob) ? pattern.glob : `**/${pattern.glob}`;
  const steps = glob.trimEnd().split("/").filter(Boolean).map(parseStep);
  if (steps[0] !== ANY_DEPTH) return [from(pattern.base, steps), from(pattern.base, [...WORKTREES, ...steps])];
  if (pattern.base !== "/") return [from(pattern.base, steps)];
  const outermost = roots.filter((root) => !roots.some((other) => within(other, root)));
  return [...outermost.map((root) => from(root, steps)), ...steps.length > 1 ? [from(home, steps.slice(1))] : []];
}

/** Lets through at least the names that gitignore would: brackets, escapes and `?` are all read as `*`. */
function parseStep(segment: string): Step {
  if (segment === ANY_DEPTH) return ANY_DEPTH;
  const [open, close] = [segment.indexOf("["), segment.lastIndexOf("]")];
  const starred = open >= 0 && close > open ? `${segment.slice(0, open)}*${segment.slice(close + 1)}` : segment;
  const [first, ...rest] = starred.split(/\\.|[*?]/s).map((piece) => piece.replace(/[^\w\s]/g, "\\$&"));
  const last = rest.pop();
  // The inner pieces may come in any order, since a chain of `.*` would backtrack.
  const inner = rest.filter(Boolean).map((piece) => `(?=.*${piece})`).join("");
  return new RegExp(`^${inner}${first}${last === undefined ? "" : `.*${last}`}$`, "is");
}
