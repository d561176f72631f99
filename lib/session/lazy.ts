import type { Run } from "./run.ts";

const loaded = new WeakMap<Run, Map<string, Promise<unknown>>>();

function once<T>(run: Run, name: string, importer: () => Promise<T>): Promise<T> {
  const modules = loaded.get(run) ?? new Map<string, Promise<unknown>>();
  loaded.set(run, modules);
  if (!modules.has(name)) modules.set(name, run.gate.load(importer));
  return modules.get(name) as Promise<T>;
}

/** Most runs need neither the validator nor the shell parser, and each adds to start-up. */
export function validator(run: Run): Promise<typeof import("../core/schema.ts")> {
  return once(run, "validator", () => import("../core/schema.ts"));
}

export function shellParser(run: Run): Promise<typeof import("../core/permissions/shell_parse.ts")> {
  return once(run, "shell", () => import("../core/permissions/shell_parse.ts"));
}
