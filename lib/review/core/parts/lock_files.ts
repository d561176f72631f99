import { posix } from "node:path";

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
