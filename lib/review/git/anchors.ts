import { resolve } from "node:path";
import type { Env } from "../../core/data.ts";
import { within } from "../../core/permissions/paths.ts";
import type { ReviewEffects } from "../core/effects.ts";
import { type Anchor, type KnownLines, linesOfText, makeAnchors, unknownAnchor } from "../core/findings/ids.ts";
import { reviewedLines } from "../core/diff/shown.ts";
import { readLoosely, tryStat } from "../../host/files.ts";
import { resolveLinks } from "../../host/tools/locate.ts";
import { Git } from "../../host/git/git.ts";

/** Of a larger file, only the lines in the diff are known. */
const MAX_FILE_BYTES = 16 * 2 ** 20;

/** The anchor of each place, in the version of its file that was reviewed. */
export async function anchorLines(
  { places, shown, base }: ReviewEffects["anchorLines"]["request"],
  root: string,
  env: Env,
): Promise<Anchor[]> {
  const versions = new Map<string, KnownLines[]>();
  for (const file of new Set(places.map(({ file }) => file))) {
    versions.set(file, await readVersions(file, base, root, env));
  }
  return places.map(({ file, line }) => {
    const lines = reviewedLines(versions.get(file)!, shown.filter(({ path }) => path === file), line);
    return makeAnchors(lines).get(line) ?? unknownAnchor(line);
  });
}

/** A file as it is in the work tree and, given a `base`, in the index, at `HEAD` and there. Absent ones are left out. */
export async function readVersions(
  file: string,
  base: string | undefined,
  root: string,
  env: Env,
): Promise<KnownLines[]> {
  const path = resolve(root, file);
  if (!within(root, path) || file.includes("\0")) return [];
  const git = new Git(root, env);
  const blobs = await Promise.all(
    (base ? [":0", "HEAD", base] : []).map((revision) => git.blob(`${revision}:${file}`)),
  );
  const texts = [textOnDisk(path, root), ...blobs];
  return [...new Set(texts)].flatMap((text) =>
    text === undefined || text.length > MAX_FILE_BYTES ? [] : [linesOfText(text)]
  );
}

function textOnDisk(path: string, root: string): string | undefined {
  const stat = within(root, resolveLinks(path)) ? tryStat(path) : undefined;
  if (!stat?.isFile || stat.size > MAX_FILE_BYTES) return undefined;
  try {
    return readLoosely(path);
  } catch {
    // It may not be read, which leaves git's versions and the diff.
    return undefined;
  }
}
