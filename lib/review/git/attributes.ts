import type { Git } from "../../host/git/git.ts";

/** What `git check-attr` says of the attribute `name` for each path: `set`, `unset`, `unspecified` or a value. */
export async function checkAttribute(
  git: Git,
  name: string,
  paths: readonly string[],
  flags: string[] = [],
): Promise<[path: string, state: string][]> {
  if (!paths.length) return [];
  const input = paths.map((path) => `${path}\0`).join("");
  const output = await git.run(["check-attr", ...flags, "-z", "--stdin", name], input);
  // Each row is a path, the attribute's name and its state.
  return [...output.matchAll(/([^\0]*)\0[^\0]*\0([^\0]*)\0/gy)].map(([, path = "", state = ""]) => [path, state]);
}

/** The value of an attribute for each of `files` that gives it one. */
export async function readAttribute(
  git: Git,
  name: string,
  files: readonly { path: string }[],
): Promise<Map<string, string>> {
  const rows = await checkAttribute(git, name, files.map(({ path }) => path));
  return new Map(rows.filter(([, state]) => !["unspecified", "unset", "set"].includes(state)));
}
