/** The first git whose `rev-parse` knows `--end-of-options`, which keeps a ref from being read as an option. */
export const OLDEST_GIT = "2.30";
/** The first git that takes settings from variables, the only way to pass a key that holds "=". */
export const OLDEST_GIT_FOR_ANY_KEY = "2.31";

/** What is wrong with a git whose `--version` printed this, if it is older than `oldest`. */
export function describeOldGit(printed: string, oldest = OLDEST_GIT): string | undefined {
  const [version, major, minor] = /^git version (\d+)\.(\d+)(?:\.\d+)?/.exec(printed) ?? [];
  const [oldestMajor, oldestMinor] = oldest.split(".");
  const isOld = (Number(major) - Number(oldestMajor) || Number(minor) - Number(oldestMinor)) < 0;
  return isOld ? `${version} is too old: deputy needs git ${oldest} or newer` : undefined;
}
