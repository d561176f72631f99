/** Finds the files of the repository that a hook's command may run. What those files load in turn is not followed. */
import { basename, resolve } from "node:path";
import type { Hook } from "../core/hooks/config.ts";
import { within } from "../core/permissions/paths.ts";
import { parseShell } from "../core/permissions/shell/parse.ts";
import type { LoadedConfig } from "../host/config/load.ts";
import { readLoosely, tryStat } from "../host/files.ts";
import { Git } from "../host/git/git.ts";

const PROJECT_DIR =
  /\$CLAUDE_PROJECT_DIR\b|\$\{CLAUDE_PROJECT_DIR(:-[^}]{0,100})?\}|\$\(git rev-parse --show-toplevel\)|\$PWD\b/g;
/** Programs whose operands are only data. Any other may run a file that it is given. */
const TAKES_DATA = /^(cat|[ef]?grep|rg|head|tail|wc|diff|cmp|ls|test|\[|echo|printf|tee|touch|mkdir|rm|git)$/;
/** What an interpreter adds to a name, as in `node guard` and `python -m guard`. */
const ENDINGS = ["", ".js", ".py", "/index.js", "/__main__.py"];

/** A word of a command, and for each folder in which that may run, the `cd` arguments that lead there. */
interface Mention {
  name: string;
  cdPaths: string[][];
}

/** The text of each, by its path in the checkout. */
export async function readHookScripts(hook: Hook, loaded: LoadedConfig): Promise<Map<string, string>> {
  const scripts = new Map<string, string>();
  if (hook.type !== "command") return scripts;
  const { projectDir = loaded.sources.cwd } = hook;
  for (const { name, cdPaths } of listMentions(hook.command, hook.args)) {
    const paths = [[], ...cdPaths].flatMap((steps) => ENDINGS.map((end) => resolve(projectDir, ...steps, name + end)));
    for (const path of new Set(paths)) {
      const text = await readProjectFile(path, loaded);
      if (text !== undefined) scripts.set(path, text.replaceAll("\r\n", "\n"));
    }
  }
  return scripts;
}

function listMentions(command: string, args: readonly string[] | undefined): Mention[] {
  const fill = (text: string): string => text.replace(PROJECT_DIR, ".");
  if (args) return listRunWords([command, ...args].map(fill)).map((name) => ({ name, cdPaths: [] }));
  const { commands, redirects } = parseShell(fill(command));
  return [
    ...commands.flatMap(({ words, assignments, cdPaths }, i) => {
      const values = words.map(({ value }) => value);
      // As in `cat guard.sh | sh`.
      const feedsProgram = commands[i + 1]?.isPiped && !takesData(commands[i + 1]?.words[0]?.value);
      const assigned = assignments.map(({ value }) => value.slice(value.indexOf("=") + 1));
      return [...assigned, ...feedsProgram ? values : listRunWords(values)].map((name) => ({ name, cdPaths }));
    }),
    ...redirects.filter(({ writes }) => !writes).map(({ word, cdPaths }) => ({ name: word.value, cdPaths })),
  ];
}

function listRunWords(words: readonly string[]): string[] {
  if (takesData(words[0])) return words.slice(0, 1);
  return words.flatMap((word, i) => words[i - 1] === "-m" ? word.replaceAll(".", "/") : word.replace(/^--[\w-]+=/, ""));
}

function takesData(program = ""): boolean {
  return TAKES_DATA.test(basename(program));
}

/** What git ignores, such as an installed program, is in no commit and so in no change. */
async function readProjectFile(path: string, loaded: LoadedConfig): Promise<string | undefined> {
  const { root, project, source, toolEnv } = loaded;
  if (!within(root, path) || path.includes("\0")) return undefined;
  await project.provide(path);
  if (!tryStat(project.onDisk(path))?.isFile) return undefined;
  const listing = ["ls-files", "--cached", "--others", "--exclude-standard", "--", path];
  if (source.kind === "work-tree" && !await new Git(root, toolEnv).attempt(listing)) return undefined;
  return readLoosely(project.onDisk(path));
}
