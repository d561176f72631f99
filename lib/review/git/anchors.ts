import { resolve } from "node:path";
import { readLoosely, tryStat } from "../../host/files.ts";
import { resolveLinks } from "../../host/tools/locate.ts";
import { within } from "../../core/permissions/paths.ts";
import { makeOutline } from "../core/pushes/outline.ts";
import { decode } from "../../core/text/decode.ts";
import { Git } from "../../host/git/git.ts";
import type { Progress } from "../core/pushes/progress.ts";
import { type Anchor, type KnownLines, linesOfText, makeAnchors, unknownAnchor } from "../core/findings/ids.ts";
import { agreesWith, indexShown, isInDiff, linesOfShown, reviewedLines, type ShownFile } from "../core/diff/shown.ts";
import type { LoadedConfig } from "../../host/config/load.ts";
import type { ReviewEffects } from "../core/effects.ts";

/** Of a larger file, only the lines in the diff are known. */
const MAX_FILE_BYTES = 16 * 2 ** 20;
const MAX_CODE_CHARS = 200;

/** The anchor of each place in the version of its file that was reviewed, and the outline of each file. */
export async function anchorLines(
  { places, shown, base }: ReviewEffects["anchorLines"]["request"],
  root: string,
  { toolEnv, secrets }: Pick<LoadedConfig, "toolEnv" | "secrets">,
): Promise<ReviewEffects["anchorLines"]["outcome"]> {
  const shownFiles = indexShown(shown);
  const anchors = new Map<(typeof places)[number], Anchor & { code?: string }>();
  const outlines: Progress["outlines"] = [];
  const files = [...Map.groupBy(places, ({ file }) => file)].map(([file, own]) => {
    const diffs = shownFiles.get(file) ?? [];
    const text = readFromDisk(file, root);
    const onDisk = text === undefined ? [] : linesOfText(text);
    // Nearly always the work tree holds what was reviewed, and git need not be asked.
    const isCurrent = text !== undefined && diffs.every((diff) => agreesWith(onDisk, diff)) &&
      own.every(({ line }) => line <= onDisk.length);
    return { file, own, diffs, text, onDisk, isCurrent, names: isCurrent ? [] : nameVersions(file, base, root) };
  });
  const stored = await new Git(root, toolEnv).readBlobs(files.flatMap(({ names }) => names), MAX_FILE_BYTES + 1);
  for (const { file, own, diffs, text, onDisk, isCurrent, names } of files) {
    const texts = text?.split("\n") ?? [];
    const blobs = names.flatMap((name) => stored.get(name) ?? []).filter(({ length }) => length <= MAX_FILE_BYTES);
    const versions = [onDisk, ...[...new Set(blobs.map((blob) => decode(blob)))].map((one) => linesOfText(one))];
    const known = new Map<KnownLines, Map<number, Anchor>>();
    for (const place of own) {
      const lines = isCurrent ? onDisk : reviewedLines(versions, diffs, place.line);
      const byLine = known.get(lines) ?? makeAnchors(lines);
      known.set(lines, byLine);
      // Only a line of the diff is quoted, since a finding may name a file that nobody is meant to see.
      const code = lines === onDisk && isInDiff(place, shownFiles) &&
        secrets.redact(texts[place.line - 1] ?? "").trim();
      const anchor = byLine.get(place.line) ?? unknownAnchor(place.line);
      anchors.set(place, { ...anchor, ...code && { code: code.slice(0, MAX_CODE_CHARS).toWellFormed() } });
    }
    outlines.push({ path: file, outline: makeOutline(chooseCurrentLines(onDisk, diffs)) });
  }
  return { anchors: places.map((place) => anchors.get(place) ?? unknownAnchor(place.line)), outlines };
}

/** A file's lines as the change leaves them. Of a patch that is not applied, only those that it shows are known. */
export function readCurrentLines(file: string, root: string, diffs: readonly ShownFile[]): KnownLines {
  const text = readFromDisk(file, root);
  return chooseCurrentLines(text === undefined ? [] : linesOfText(text), diffs);
}

function chooseCurrentLines(onDisk: KnownLines, [diff]: readonly ShownFile[]): KnownLines {
  return !diff || agreesWith(onDisk, diff) ? onDisk : linesOfShown(diff);
}

/** What git calls a file as it is in the index, at `HEAD` and at `base`. */
function nameVersions(file: string, base: string | undefined, root: string): string[] {
  return base && within(root, resolve(root, file)) ? [":0", "HEAD", base].map((revision) => `${revision}:${file}`) : [];
}

function readFromDisk(file: string, root: string): string | undefined {
  const path = resolve(root, file);
  const stat = !file.includes("\0") && within(root, path) && within(root, resolveLinks(path))
    ? tryStat(path)
    : undefined;
  if (!stat?.isFile || stat.size > MAX_FILE_BYTES) return undefined;
  try {
    return readLoosely(path);
  } catch {
    // It may not be read, which leaves git's versions and the diff.
    return undefined;
  }
}
