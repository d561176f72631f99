// A build replaces this module with one that holds the files themselves.

import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { namesIn, readLoosely, tryStat } from "../host/files.ts";

const ROOT = fileURLToPath(new URL("../../testdata/suite", import.meta.url));

/** A case's other files, such as the program that shows its defect, are for maintainers. */
const NEEDED = /^suite\.yaml$|(^|\/)(before|after)\//;

function filesIn(dir: string): string[] {
  return namesIn(join(ROOT, dir)).map((name) => dir + name)
    .flatMap((path) => tryStat(join(ROOT, path))?.isDirectory ? filesIn(`${path}/`) : path);
}

/** The text of each file of the bundled suite, by its path from the suite's folder. */
export const BUNDLED_FILES: Record<string, string> = Object.fromEntries(
  filesIn("").filter((path) => NEEDED.test(path)).map((path) => [path, readLoosely(join(ROOT, path))]),
);
