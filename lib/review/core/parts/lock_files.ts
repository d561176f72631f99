import { posix } from "node:path";
import { type DiffLine, isOnOldSide, makeHunk } from "../diff/hunk.ts";
import type { FileChange } from "../diff/diff.ts";

/** Whole names only, so that a file of the project's own, such as `mutex.lock`, is still reviewed. */
const LOCK_FILES = new Set(
  `package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock bun.lockb deno.lock
  Cargo.lock go.sum go.work.sum Gopkg.lock glide.lock
  poetry.lock Pipfile.lock uv.lock pdm.lock pylock.toml pixi.lock conda-lock.yml
  Gemfile.lock gems.locked composer.lock mix.lock rebar.lock pubspec.lock renv.lock
  Podfile.lock Package.resolved Cartfile.resolved packages.lock.json paket.lock gradle.lockfile
  conan.lock stack.yaml.lock cabal.project.freeze flake.lock MODULE.bazel.lock .terraform.lock.hcl Chart.lock`
    .split(/\s+/),
);

/** Whether a package manager writes the file, to pin what it resolved. */
export function isLockFile(path: string): boolean {
  return LOCK_FILES.has(posix.basename(path));
}

/** A URL's host, the host of `git@host:path`, and the first step of a Go module's path. */
function listHosts(line: string): string[] {
  // JSON may escape a slash, or any letter of a host.
  const words = line.replaceAll("\\/", "/").toLowerCase().split(/[\s"',]/);
  return words.flatMap((word, i) => {
    const afterMarks = word.split(/\/\/|\bgit@/).slice(1);
    const isModule = i === 0 && /^[a-z\d-]+(?:\.[a-z\d-]+)+\//.test(word);
    // What follows a checksum's own slashes has no dot, and is no host.
    return [...afterMarks, ...isModule ? [word] : []].map((rest) =>
      rest.split(/[/?#]/, 1).join("").replace(/:[^@]{0,255}$/, "")
    )
      .filter((host) => word.includes("://") || host.includes("."));
  });
}

/**
 * The added lines of a lock file that name a host which its base version does not, as a change of their own. A new
 * download address is how a lock file does harm. `base` is that version's text, where it can be had.
 */
export function findNewHosts(file: FileChange, base = ""): FileChange | undefined {
  const lines = file.hunks.flatMap((hunk) => hunk.lines);
  const known = new Set([...base.split("\n"), ...lines.filter(isOnOldSide).map(({ text }) => text)].flatMap(listHosts));
  const isNew = ({ kind, text }: DiffLine): boolean =>
    kind === "added" && (text.includes("\\u00") || listHosts(text).some((host) => !known.has(host)));
  const hunks = lines.filter(isNew).map((line) => makeHunk([line]));
  return hunks.length ? { ...file, hunks } : undefined;
}
