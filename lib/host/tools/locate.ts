import { dirname, isAbsolute, join, parse, sep } from "node:path";
import type { Probe } from "../../core/permissions/shell/decide.ts";
import type { Located } from "../../core/permissions/scope.ts";
import { widenBrackets } from "../../core/permissions/paths.ts";
import { entriesIn, exists, tryStat } from "../files.ts";
import { refuseUndecoded } from "../undecoded_names.ts";

const MAX_LINKS = 40;
const MAX_MATCHES = 20_000;
const SEPARATOR = sep === "/" ? "/" : /[\\/]/;

/** The files that a path names, as the system would find them. Throws rather than guess. */
export function locate({ path, glob, isGuarded, seeksRepository }: Probe): Located[] {
  if (isGuarded && !glob) refuseUndecoded(path);
  return [path, ...glob ? expandGlob(path, isGuarded) : []].map((one) => ({
    path: one,
    real: resolveLinks(one),
    ...tryStat(one)?.isFile && { isFile: true },
    ...seeksRepository && isInBareRepository(resolveLinks(one)) && { isInBareRepository: true },
  }));
}

/** Git takes the nearest folder that has a `.git`, or that is itself laid out as one. */
function isInBareRepository(dir: string): boolean {
  const hasHead = (folder: string): boolean => exists(join(folder, "HEAD"));
  if (hasHead(join(dir, ".git")) || tryStat(join(dir, ".git"))?.isFile) return false;
  return hasHead(dir) || (dirname(dir) !== dir && isInBareRepository(dirname(dir)));
}

/** Follows links step by step, so that it also works for a file that does not exist yet and for `link/..`. */
export function resolveLinks(path: string): string {
  let real = parse(path).root;
  const segments = path.slice(real.length).split(SEPARATOR).reverse();
  for (let links = 0, segment; (segment = segments.pop()) !== undefined;) {
    const next = segment === ".." ? dirname(real) : join(real, segment);
    const target = linkTarget(next);
    if (target === undefined) {
      real = next;
      continue;
    }
    if (++links > MAX_LINKS) throw new Error(`${path} has too many levels of symbolic links`);
    if (isAbsolute(target)) real = parse(target).root;
    segments.push(...target.slice(parse(target).root.length).split(SEPARATOR).reverse());
  }
  return real;
}

function linkTarget(path: string): string | undefined {
  try {
    return Deno.lstatSync(path).isSymlink ? Deno.readLinkSync(path) : undefined;
  } catch {
    return undefined;
  }
}

/** At least what a shell would expand the pattern to. */
function expandGlob(pattern: string, isGuarded = false): string[] {
  let found = [""];
  const segments = pattern.split("/").slice(1);
  for (const [i, segment] of segments.entries()) {
    const isLast = i === segments.length - 1;
    found = found.flatMap((dir) =>
      (/[*?[]/.test(segment) ? matchesIn(dir, segment, isLast) : [segment]).map((name) => `${dir}/${name}`)
    );
    if (isGuarded) found.forEach((path) => refuseUndecoded(path));
    if (found.length > MAX_MATCHES) throw new Error(`${pattern} matches too many files to check`);
  }
  return found;
}

/** Reads every wildcard, and every character that a shell might not take literally, as a star. */
function splitAtWildcards(segment: string): string[] {
  return widenBrackets(segment).split(/[^\w.-]/u);
}

function matchesIn(dir: string, segment: string, mayBeFile: boolean): string[] {
  if (!tryStat(dir || "/")?.isDirectory) return [];
  const [start = "", ...pieces] = splitAtWildcards(segment);
  const fits = (name: string): boolean => {
    let at = start.length;
    for (const piece of pieces) {
      at = name.indexOf(piece, at);
      if (at < 0) return false;
      at += piece.length;
    }
    return name.startsWith(start) && name.endsWith(pieces.at(-1) ?? start);
  };
  const listed = entriesIn(dir || "/").flatMap(({ name, isFile }) => mayBeFile || !isFile ? name : []);
  // Some shells let `.*` match the parent.
  const names = [...segment.startsWith(".") ? [".."] : [], ...listed];
  return names.filter((name) => fits(name) && (segment.startsWith(".") || !name.startsWith(".")));
}
