import { compileGlob } from "../../../core/text/glob.ts";

/** Matches paths from the repository's root. A glob with no slash matches at any depth, and a folder covers its files. */
export function globMatcher(glob: string): (path: string) => boolean {
  const bare = glob.replace(/^\.?\//, "").replace(/\/$/, "");
  const pattern = /\/./.test(glob) ? bare : `**/${bare}`;
  const [fits, fitsBelow] = [compileGlob(pattern), compileGlob(`${pattern}/**`)];
  return (path) => fits(path) || fitsBelow(path);
}

/** Matches a reviewer's `paths`. The last glob that fits decides, and one that starts with `!` takes files away. */
export function pathsMatcher(globs: readonly string[]): (path: string) => boolean {
  const rules = globs.map((glob) => ({ adds: !glob.startsWith("!"), fits: globMatcher(glob.replace(/^!/, "")) }));
  const startsWithAll = !rules[0]?.adds;
  return (path) => rules.findLast(({ fits }) => fits(path))?.adds ?? startsWithAll;
}
