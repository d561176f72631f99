/** Finds the files of the repository that a hook's command runs. What those files load in turn is not followed. */
import { basename, resolve } from "node:path";
import type { Hook } from "../core/hooks/config.ts";
import { within } from "../core/permissions/paths.ts";
import { parseShell } from "../core/permissions/shell/parse.ts";
import type { LoadedConfig } from "../host/config/load.ts";
import { readLoosely, tryStat } from "../host/files.ts";
import { Git } from "../host/git/git.ts";

const PROJECT_DIR =
  /\$CLAUDE_PROJECT_DIR\b|\$\{CLAUDE_PROJECT_DIR(:-[^}]{0,100})?\}|\$\(git rev-parse --show-toplevel\)|\$PWD\b/g;
/** Programs that run a file which they are given. Any other program's operands are data. */
const RUNNER =
  /^((ba|z|da|k)?sh|source|\.|exec|env|timeout|node|deno|bun|npx|tsx|uv|python[\d.]*|ruby|perl|php|go|awk|jq)$/;

/** The text of each, by its path in the checkout. */
export async function readHookScripts(hook: Hook, loaded: LoadedConfig): Promise<Map<string, string>> {
  const scripts = new Map<string, string>();
  if (hook.type !== "command") return scripts;
  const { command, args, projectDir = loaded.sources.cwd } = hook;
  const fill = (text: string): string => text.replace(PROJECT_DIR, ".");
  const commands = args
    ? [{ words: [command, ...args].map(fill), cdPaths: [[]] }]
    : parseShell(fill(command)).commands.map(({ words, cdPaths }) => ({
      words: words.map(({ value }) => value),
      cdPaths,
    }));
  for (const { words, cdPaths } of commands) {
    const candidates = RUNNER.test(basename(words[0] ?? "")) ? words : words.slice(0, 1);
    for (const steps of [[], ...cdPaths]) {
      for (const path of candidates.map((word) => resolve(projectDir, ...steps, word))) {
        const text = await readProjectFile(path, loaded);
        if (text === undefined) continue;
        scripts.set(path, text.replaceAll("\r\n", "\n"));
        break;
      }
    }
  }
  return scripts;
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
