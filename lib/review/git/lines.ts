import { resolve } from "node:path";
import type { Env } from "../../core/data.ts";
import { within } from "../../core/permissions/paths.ts";
import { eachChunk } from "../../host/capture.ts";
import { tryStat } from "../../host/files.ts";
import { resolveLinks } from "../../host/tools/locate.ts";
import { Git } from "../../host/git/git.ts";
import type { ReviewEffects } from "../core/effects.ts";

/** The number of lines in each file, in the work tree or at `base`, whichever is greater; null when it is in neither. */
export async function countLines(
  { files, base }: ReviewEffects["countLines"]["request"],
  root: string,
  env: Env,
): Promise<(number | null)[]> {
  const isInside = (file: string): boolean => !!within(root, resolve(root, file)) && !file.includes("\0");
  const atBase = await new Git(root, env).readTexts(
    base ? files.filter(isInside).map((file) => `${base}:${file}`) : [],
  );
  const counts: (number | null)[] = [];
  for (const file of files) {
    const path = resolve(root, file);
    const now = isInside(file) && within(root, resolveLinks(path)) && tryStat(path)?.isFile
      ? await linesOnDisk(path)
      : undefined;
    const old = atBase.get(`${base}:${file}`)?.replace(/\n$/, "");
    counts.push(now === undefined && old === undefined ? null : Math.max(now ?? 0, old?.split("\n").length ?? 0));
  }
  return counts;
}

async function linesOnDisk(path: string): Promise<number> {
  const NEWLINE = 10;
  let [lines, last] = [0, NEWLINE];
  await eachChunk((await Deno.open(path)).readable, (chunk) => {
    for (let at = -1; (at = chunk.indexOf(NEWLINE, at + 1)) >= 0;) lines++;
    last = chunk.at(-1) ?? last;
  });
  return lines + Number(last !== NEWLINE);
}
