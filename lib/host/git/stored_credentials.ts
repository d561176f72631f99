import { dirname, join, resolve } from "node:path";
import type { Variable } from "../../core/secrets/variables.ts";
import { readLoosely, tryStat } from "../files.ts";

/**
 * What a CI checkout leaves in `.git/config`, or in a file that it includes, so that git can push: a header, or a URL
 * with a password. The files are read directly, since starting git would slow every run.
 */
export function readGitCredentials(root: string): Variable[] {
  const file = join(root, ".git", "config");
  const own = readEntries(file);
  const included = own.flatMap(([key, value]) => key === "path" ? readEntries(resolve(dirname(file), value)) : []);
  return [...own, ...included].map(([key, value]) =>
    key === "extraheader" ? ["GIT_AUTHORIZATION", value.slice(value.lastIndexOf(" ") + 1)] : ["GIT_URL", value]
  );
}

function readEntries(file: string): Variable[] {
  try {
    return (tryStat(file)?.isFile ? readLoosely(file) : "").split("\n").map((line) => {
      const [key = "", ...value] = line.split("=");
      return [key.trim().toLowerCase(), value.join("=").replaceAll('"', "").trim()];
    });
  } catch {
    // A tool could not read it either.
    return [];
  }
}
