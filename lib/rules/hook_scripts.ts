/** Finds the files of the repository that a hook's command may run. What those files load in turn is not followed. */
import { basename, join, relative, resolve } from "node:path";
import type { Hook } from "../core/hooks/config.ts";
import { within } from "../core/permissions/paths.ts";
import { parseShell } from "../core/permissions/shell/parse.ts";
import type { LoadedConfig } from "../host/config/load.ts";
import { exists, readLoosely, realPath, tryStat } from "../host/files.ts";
import { Git, type GitEntry, SUBMODULE_MODE } from "../host/git/git.ts";
import { locate } from "../host/tools/locate.ts";
import { getOrInsert } from "../core/data.ts";

const PROJECT_DIR =
  /\$(CLAUDE_PROJECT_DIR|PWD)\b|\$\{CLAUDE_PROJECT_DIR(:[-?][^}]{0,100})?\}|\$\((pwd|git rev-parse --show-toplevel[^()]{0,100})\)/g;
/** Programs whose operands are only data. Any other may run a file that it is given. */
const TAKES_DATA = /^(cat|[ef]?grep|rg|head|tail|wc|diff|cmp|ls|test|\[|echo|printf|tee|touch|mkdir|rm|git|cd)$/;
/** Programs that, given no operand, run what they read. */
const RUNS_INPUT = /^((ba|z|da|k)?sh|node|python[\d.]*|ruby|perl|php)$/;

const submodules = new WeakMap<LoadedConfig, Promise<GitEntry[]>>();

/** A word of a command, and for each folder in which that may run, the `cd` arguments that lead there. */
interface Mention {
  name: string;
  /** It is a pattern for files that are surely run, as in `sh checks/*.sh`. */
  isGlob?: boolean;
  cdPaths: string[][];
}

/** The text of each, by its path in the checkout. */
export async function readHookScripts(hook: Hook, loaded: LoadedConfig): Promise<Map<string, string>> {
  const scripts = new Map<string, string>();
  if (hook.type !== "command") return scripts;
  const { projectDir = loaded.sources.cwd } = hook;
  for (const { name, isGlob, cdPaths } of listMentions(hook.command, hook.args)) {
    const named = [...new Set([[], ...cdPaths].map((steps) => resolve(projectDir, ...steps, name)))];
    for (const path of isGlob ? await expandGlobs(named, loaded) : named) {
      const text = await describeSubmodule(path, loaded) ?? await readProjectFile(path, loaded);
      if (text !== undefined) scripts.set(path, text.replaceAll("\r\n", "\n"));
    }
  }
  return scripts;
}

function listMentions(command: string, args: readonly string[] | undefined): Mention[] {
  const fill = (text: string): string => text.replace(PROJECT_DIR, ".");
  if (args) return listRunFiles([command, ...args].map(fill)).map((name) => ({ name, cdPaths: [] }));
  const { commands, redirects } = parseShell(fill(command));
  // As in `cat guard.sh | sh`, `sh < guard.sh` and `sh -c "$(cat guard.sh)"`.
  const runsText = commands.some(({ words: [program, ...rest] }) =>
    RUNS_INPUT.test(basename(program?.value ?? "")) && rest.every(({ value }) => /^(-|\$\()/.test(value))
  );
  return [
    ...commands.flatMap(({ words, likelyWords = words, assignments, cdPaths }) => {
      const values = likelyWords.map(({ value }) => value);
      const assigned = assignments.map(({ value }) => value.slice(value.indexOf("=") + 1));
      const surelyRun = runsText || RUNS_INPUT.test(basename(values[0] ?? "")) ? likelyWords : likelyWords.slice(0, 1);
      const globs = surelyRun.flatMap(({ kind, value }) => kind === "glob" ? value : []);
      return [...assigned, ...runsText ? values : [], ...listRunFiles(values)]
        .map((name) => ({ name, isGlob: globs.includes(name), cdPaths }));
    }),
    ...redirects.filter(({ writes }) => runsText && !writes).map(({ word, cdPaths }) => ({
      name: word.value,
      cdPaths,
    })),
  ];
}

function listRunFiles(words: readonly string[]): string[] {
  if (TAKES_DATA.test(basename(words[0] ?? ""))) return words.slice(0, 1);
  return words.flatMap((word, i) => {
    if (words[i - 1] === "node") return [word, `${word}.js`, `${word}/index.js`];
    if (words[i - 1] === "-m") return [".py", "/__main__.py"].map((ending) => word.replaceAll(".", "/") + ending);
    return word.replace(/^--[\w-]+=/, "");
  });
}

/** The patterns themselves, and the paths in the checkout of the files that match them. */
async function expandGlobs(patterns: readonly string[], { root, project }: LoadedConfig): Promise<string[]> {
  await project.complete();
  return patterns.filter((pattern) => within(root, pattern))
    .flatMap((pattern) => locate({ path: project.onDisk(pattern), glob: true }))
    .map(({ path }) => join(root, relative(project.onDisk(root), path)));
}

/** A submodule's files are in no commit of this repository, so its own commit stands for each of them. */
async function describeSubmodule(path: string, loaded: LoadedConfig): Promise<string | undefined> {
  const all = await getOrInsert(submodules, loaded, () => listSubmodules(loaded));
  const holder = all.find((submodule) => within(join(loaded.root, submodule.path), path) !== undefined);
  return holder && `in a submodule at ${holder.id}`;
}

async function listSubmodules({ root, project, source, toolEnv }: LoadedConfig): Promise<GitEntry[]> {
  const declarations = join(root, ".gitmodules");
  await project.provide(declarations);
  if (!exists(project.onDisk(declarations))) return [];
  const entries = await new Git(root, toolEnv).listEntries(source.kind === "ref" ? source.commit : undefined);
  return entries.filter(({ mode }) => mode === SUBMODULE_MODE);
}

/** What git ignores, such as an installed program, is in no commit and so in no change. */
async function readProjectFile(path: string, loaded: LoadedConfig): Promise<string | undefined> {
  const { root, project, source, toolEnv } = loaded;
  if (!within(root, path) || path.includes("\0")) return undefined;
  await project.provide(path);
  if (!tryStat(project.onDisk(path))?.isFile) return undefined;
  if (source.kind === "work-tree") {
    // git lists nothing beyond a link.
    const listing = ["ls-files", "--cached", "--others", "--exclude-standard", "--", realPath(path)];
    if (!await new Git(root, toolEnv).attempt(listing)) return undefined;
  }
  return readLoosely(project.onDisk(path));
}
