/** The first git whose `rev-parse` takes `--end-of-options`, which is the newest option that deputy passes. */
const OLDEST = { major: 2, minor: 30 };

export const OLDEST_GIT = `${OLDEST.major}.${OLDEST.minor}`;

/** What is wrong with a git whose `--version` printed this, if it is too old. */
export function describeOldGit(printed: string): string | undefined {
  const [version, major, minor] = /^git version (\d+)\.(\d+)(?:\.\d+)?/.exec(printed) ?? [];
  const isOld = (Number(major) - OLDEST.major || Number(minor) - OLDEST.minor) < 0;
  return version && isOld ? `${version} is too old: deputy needs git ${OLDEST_GIT} or newer` : undefined;
}
