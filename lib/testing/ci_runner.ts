/** For deputy's own tests: runs the steps of a CI job on this machine, as GitHub's and GitLab's runners would. */
import assert from "node:assert/strict";
import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { type Fields, isFields } from "../core/data.ts";
import type { Ran, Workbench } from "./workbench.ts";

type Env = Record<string, string>;

export interface Step {
  id?: string;
  if?: string;
  run?: string;
  uses?: string;
  with?: Env;
  env?: Env;
}

export interface Action {
  inputs: Record<string, { default?: string }>;
  outputs: Record<string, { value: string }>;
  runs: { steps: Step[] };
}

/** A CI system's cache. The entries are copies of files, and the newest comes first. */
export class Cache {
  readonly entries: { key: string; paths: string[]; folder: string }[] = [];

  constructor(private readonly bench: Workbench) {}

  save(key: string, paths: string[]): void {
    const folder = Deno.makeTempDirSync({ dir: this.bench.root });
    for (const [index, path] of paths.entries()) copy(path, join(folder, String(index)));
    this.entries.unshift({ key, paths, folder });
  }

  /** Restores the newest entry with these paths for the first prefix that has one, and returns its key. */
  restore(prefixes: string[], paths: string[]): string | undefined {
    const [entry] = prefixes.flatMap((prefix) =>
      this.entries.filter((entry) => entry.key.startsWith(prefix) && String(entry.paths) === String(paths))
    );
    if (entry) { for (const [index, path] of paths.entries()) copy(join(entry.folder, String(index)), path); }
    return entry?.key;
  }
}

function copy(from: string, to: string): void {
  if (existsSync(from)) cpSync(from, to, { recursive: true, verbatimSymlinks: true });
}

/** Adds the script's output to `ran`, and returns its exit code. */
async function bash(bench: Workbench, script: string, env: Env, ran: Ran): Promise<number> {
  const args = ["--noprofile", "--norc", "-eo", "pipefail", "-c", script];
  const options = { args, cwd: bench.work, env: { ...bench.env, ...env }, clearEnv: true, stdin: "null" } as const;
  const { code, stdout, stderr } = await new Deno.Command("bash", options).output();
  ran.stdout += new TextDecoder().decode(stdout);
  ran.stderr += new TextDecoder().decode(stderr);
  return code;
}

/** The value of one of GitHub's expressions. Those that the jobs use are JavaScript, but for their names. */
export function evaluate(expression: string, contexts: Fields): unknown {
  const valueAt = (name: string): unknown =>
    name.split(".").reduce<unknown>((value, key) => isFields(value) ? value[key] : undefined, contexts) ?? "";
  const code = expression.replace(
    /'[^']*'|\b\w+(\.[\w-]+)+/g,
    (token, isName) => isName ? JSON.stringify(valueAt(token)) : token,
  );
  const contains = (text: string, part: string): boolean => text.toLowerCase().includes(part.toLowerCase());
  return new Function("always", "contains", `return (${code});`)(() => true, contains);
}

export function expand(table: Env, contexts: Fields): Env {
  const filled = (text: string): string =>
    text.replace(/\$\{\{([^{}]*)\}\}/g, (_, it) => String(evaluate(it, contexts)));
  return Object.fromEntries(Object.entries(table).map(([name, text]) => [name, filled(String(text))]));
}

/**
 * Runs the steps of a GitHub job or composite action with an empty temporary folder. Of other actions, only the cache's
 * are acted out. The exit code is that of the first step that failed.
 */
export async function runSteps(
  bench: Workbench,
  job: { steps: Step[]; env?: Env },
  given: { contexts: Fields; env: Env; cache: Cache },
): Promise<Ran & { contexts: Fields }> {
  const temp = join(bench.root, "runner");
  bench.sh("rm -rf ../runner; mkdir ../runner");
  const steps: Record<string, { outputs: Env }> = {};
  const jobEnv = expand(job.env ?? {}, given.contexts);
  const contexts = { ...given.contexts, runner: { temp }, env: jobEnv, steps };
  const ran = { code: 0, stdout: "", stderr: "", contexts };
  for (const step of job.steps) {
    if (ran.code && !step.if?.includes("always()") || step.if && !evaluate(step.if, contexts)) continue;
    const { key = "", path = "", "restore-keys": older = "" } = expand(step.with ?? {}, contexts);
    const splitLines = (text: string): string[] => text.split("\n").filter(Boolean);
    let outputs: Env = {};
    if (step.run) {
      assert(!step.run.includes("${{"), "an expression in script text could inject commands");
      const file = Deno.makeTempFileSync({ dir: temp });
      const runner = { RUNNER_TEMP: temp, RUNNER_OS: "Linux", RUNNER_ARCH: "X64", GITHUB_OUTPUT: file };
      const env = { ...given.env, ...runner, ...jobEnv, ...expand(step.env ?? {}, contexts) };
      const code = await bash(bench, step.run, env, ran);
      ran.code ||= code;
      outputs = Object.fromEntries(splitLines(bench.read(file)).map((line) => line.split(/=(.*)/)));
    } else if (step.uses?.startsWith("actions/cache/restore@")) {
      outputs = { "cache-hit": String(given.cache.restore([key, ...splitLines(older)], splitLines(path)) === key) };
    } else if (step.uses?.startsWith("actions/cache/save@")) {
      // GitHub never replaces an entry.
      if (!given.cache.entries.some((entry) => entry.key === key)) given.cache.save(key, splitLines(path));
    }
    if (step.id) steps[step.id] = { outputs };
  }
  return ran;
}

export async function runAction(
  bench: Workbench,
  action: Action,
  { inputs, github, ...given }: { inputs: Env; github: Fields; env: Env; cache: Cache },
): Promise<Ran & { outputs: Env }> {
  assert.deepEqual(Object.keys(inputs).filter((name) => !action.inputs[name]), []);
  const defaults = Object.entries(action.inputs).map(([name, input]) => [name, input.default]);
  const contexts = { github, inputs: { ...Object.fromEntries(defaults), ...inputs } };
  const ran = await runSteps(bench, action.runs, { ...given, contexts });
  const outputs = Object.entries(action.outputs).map(([name, { value }]) => [name, value]);
  return { ...ran, outputs: expand(Object.fromEntries(outputs), ran.contexts) };
}

export interface GitLabJob {
  script: string[];
  after_script?: string[];
  cache?: { key: string; paths: string[]; when?: string };
}

/** Runs a GitLab job in the workspace, which is cleaned first. */
export async function runGitLabJob(bench: Workbench, job: GitLabJob, env: Env, cache: Cache): Promise<Ran> {
  bench.sh("git clean -qffdx");
  const key = job.cache?.key.replace(/\$(\w+)/g, (_, name) => env[name] ?? "") ?? "";
  const paths = job.cache?.paths.map((path) => bench.path(path)) ?? [];
  cache.restore([key], paths);
  const ran = { code: 0, stdout: "", stderr: "" };
  ran.code = await bash(bench, job.script.join("\n"), env, ran);
  await bash(bench, job.after_script?.join("\n") ?? "", env, ran);
  if (job.cache && (!ran.code || job.cache.when === "always")) cache.save(key, paths);
  return ran;
}
