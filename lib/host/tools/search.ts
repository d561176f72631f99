import { basename, dirname } from "node:path";
import { asString, type Env, type Fields } from "../../core/data.ts";
import { covers, within } from "../../core/permissions/paths.ts";
import { StreamDecoder } from "../../core/text/decode.ts";
import { splitGlob } from "../../core/tools/target.ts";
import { eachChunk } from "../capture.ts";
import { describeSystemError, repositoryRoot, tryStat } from "../files.ts";
import { onAbortDuring } from "../abort.ts";
import type { PathRequest } from "./read.ts";
import { createCommand } from "../programs.ts";

const MAX_OUTPUT_CHARS = 30_000;
const DEFAULT_GREP_LINES = 250;
const MAX_GLOB_FILES = 1000;
const MAX_LINE_BYTES = 1000;
const RIPGREP_ERROR_CODE = 2;
/** ripgrep finds git's global ignore file by these, and gets no other variable. */
const GIT_CONFIG_VARIABLES = ["HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL"];

/** Where ripgrep is, and the environment of the run's commands. */
export interface Searcher {
  path: string;
  env: Env;
  /** Whether a file may be in the results. */
  mayShow(path: string): boolean;
}

interface Search {
  args: string[];
  /** Each file's name is followed by a matching line or a count. */
  hasDetail: boolean;
  /** ripgrep always numbers lines, since only the mark after the number tells a match from its context. */
  hidesNumbers?: boolean;
  glob?: string;
  offset: number;
  limit: number;
}

export async function grep(request: PathRequest, ripgrep: Searcher, signal?: AbortSignal): Promise<string> {
  const { input } = request;
  const mode = input.output_mode ?? "files_with_matches";
  const args = [
    ...mode === "content" ? contentFlags(input) : [mode === "count" ? "--count" : "--files-with-matches"],
    ...input["-i"] ? ["--ignore-case"] : [],
    ...input.multiline ? ["--multiline", "--multiline-dotall"] : [],
    ...input.type ? [`--type=${input.type}`] : [],
    `--regexp=${input.pattern}`,
  ];
  const limit = input.head_limit === undefined ? DEFAULT_GREP_LINES : Number(input.head_limit) || Infinity;
  const search = {
    args,
    hasDetail: mode !== "files_with_matches",
    hidesNumbers: input["-n"] === false,
    glob: asString(input.glob),
    offset: Number(input.offset ?? 0),
    limit,
  };
  return await runSearch(request, search, ripgrep, signal) || "No matches found.";
}

function contentFlags(input: Fields): string[] {
  const around = input["-C"] ?? input.context ?? 0;
  return [
    "--line-number",
    ...input["-o"] ? ["--only-matching"] : [],
    `--before-context=${input["-B"] ?? around}`,
    `--after-context=${input["-A"] ?? around}`,
    `--max-columns=${MAX_LINE_BYTES}`,
  ];
}

export async function glob(request: PathRequest, ripgrep: Searcher, signal?: AbortSignal): Promise<string> {
  const { pattern } = splitGlob(String(request.input.pattern));
  const search = { args: ["--files"], hasDetail: false, glob: pattern, offset: 0, limit: MAX_GLOB_FILES };
  return await runSearch(request, search, ripgrep, signal) || "No files found.";
}

/** ripgrep's own `--glob` would override `.gitignore`, so names are filtered here. */
async function compileNameFilter(glob: string, target: string, cwd: string): Promise<(path: string) => boolean> {
  const { compileGlob } = await import("../../core/text/glob.ts");
  const isNegated = glob.startsWith("!");
  const pattern = glob.replace(/^!?(\.\/)?/, "");
  // A comma or a space may be part of a name, or separate several patterns, so both readings are tried.
  const readings = new Set(
    [pattern, ...pattern.match(/(?:\{[^{}]*\}|[^,\s])+/g) ?? []].filter((one, i) => !i || one.includes("*")),
  );
  const tests = [...readings].filter(Boolean).map((reading) => {
    // A glob would take the parentheses of `app/(auth)` for a group.
    const fits = compileGlob(reading.replace(/(?<![?*+@!\\])\(([^()|]*)\)/g, "[(]$1[)]"));
    return (path: string): boolean =>
      (reading.includes("/") ? [...new Set([within(target, path), within(cwd, path), path])] : [basename(path)])
        .some((name) => !!name && fits(name.replace(/[\n\r]/g, " ")));
  });
  return (path) => tests.some((test) => test(path)) !== isNegated;
}

async function runSearch(
  { cwd, target, hide = [] }: PathRequest,
  search: Search,
  ripgrep: Searcher,
  signal?: AbortSignal,
): Promise<string> {
  const info = tryStat(target);
  if (!info?.isFile && !info?.isDirectory) throw new Error(`${target} is not a file or folder`);
  const args = [
    ...[
      "--no-config",
      "--hidden",
      "--glob=!.git",
      "--sort=path",
      "--null",
      "--with-filename",
      "--no-heading",
      "--no-messages",
    ],
    // Inside a repository this flag would also apply the .gitignore files above it, which hide every worktree.
    ...repositoryRoot(target) ? [] : ["--no-require-git"],
    // A file that is asked for by name is searched even if it looks binary.
    ...info.isFile ? ["--text"] : [],
    ...search.args,
    "--",
    target,
  ];
  const isWanted = search.glob ? await compileNameFilter(search.glob, target, cwd) : () => true;
  signal?.throwIfAborted();
  const dir = info.isDirectory ? target : dirname(target);
  const child = spawnRipgrep(ripgrep, args, dir);
  const stop = (): void => {
    try {
      child.kill("SIGKILL");
    } catch {
      // It has exited.
    }
  };
  const stderrText = new Response(child.stderr).text();
  const lines: string[] = [];
  let [seen, chars, isCut] = [0, 0, false];
  let current = { path: "", shown: "" };
  const reading = eachRecord(child.stdout, target, search.hasDetail, (path, detail) => {
    if (path !== current.path) {
      current = {
        path,
        shown: isWanted(path) && !covers(hide, path) && ripgrep.mayShow(path) ? within(cwd, path) ?? path : "",
      };
    }
    if (!current.shown || seen++ < search.offset) return true;
    const rest = search.hidesNumbers ? detail.replace(/^\d+[:-]/, "") : detail;
    const line = search.hasDetail ? `${current.shown}${/^\d+-/.test(detail) ? "-" : ":"}${rest}` : current.shown;
    isCut = lines.length >= search.limit || (chars += line.length + 1) > MAX_OUTPUT_CHARS;
    if (!isCut) lines.push(line);
    return !isCut;
  });
  await onAbortDuring(reading, signal, stop);
  if (isCut) stop();
  const [{ code }, stderr] = await onAbortDuring(Promise.all([child.status, stderrText]), signal, stop);
  signal?.throwIfAborted();
  if (code === RIPGREP_ERROR_CODE && !lines.length && stderr.trim()) throw new Error(stderr.trim());
  return lines.join("\n") + (isCut ? `\n[truncated after ${lines.length} results; narrow the search]` : "");
}

function spawnRipgrep({ path, env: given }: Searcher, args: string[], cwd: string): Deno.ChildProcess {
  const env = Object.fromEntries(GIT_CONFIG_VARIABLES.flatMap((name) => given[name] ? [[name, given[name]]] : []));
  try {
    return createCommand(path, { args, cwd, env, stdin: "null", stdout: "piped", stderr: "piped" })
      .spawn();
  } catch (error) {
    throw new Error(
      `${describeSystemError(error)}; if ripgrep cannot run from there, set DEPUTY_RIPGREP to the path of another`,
    );
  }
}

/** Gives `take` each record of `--null` output until it returns false: a path and, with `hasDetail`, the rest of a line. */
function eachRecord(
  stream: ReadableStream<Uint8Array>,
  target: string,
  hasDetail: boolean,
  take: (path: string, detail: string) => boolean,
): Promise<void> {
  const decoder = new StreamDecoder();
  let text = "";
  return eachChunk(stream, (chunk) => {
    text += decoder.add(chunk);
    let from = 0;
    for (let nul; (nul = text.indexOf("\0", from)) >= 0;) {
      const end = hasDetail ? text.indexOf("\n", nul) : nul;
      if (end < 0) break;
      // Separators and notes about binary files stand on lines of their own before the path.
      const before = text.slice(from, nul);
      const path = before.slice(before.lastIndexOf(`\n${target}`) + 1);
      if (!take(path, text.slice(nul + 1, end).replace(/\r$/, ""))) return false;
      from = end + 1;
    }
    text = text.slice(from);
  });
}
