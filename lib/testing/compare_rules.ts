import { JOB_KINDS } from "../job_kinds.ts";
import { readOptions } from "../library/sdk/read_options.ts";
import { Decider } from "../rules/decider.ts";
import type { Workbench } from "./workbench.ts";

export type Files = Record<string, string | object>;

/** Replaces the workspace's configuration with `files`, and loads it. */
export function loadConfiguration(bench: Workbench, files: Files): Promise<Decider> {
  for (const name of [".claude", ".mcp.json"]) {
    if (bench.has(name)) Deno.removeSync(bench.path(name), { recursive: true });
  }
  bench.write(files);
  const { sources, options, env } = readOptions({ cwd: bench.work, env: bench.env });
  return Decider.load(sources, options, env, JOB_KINDS);
}
