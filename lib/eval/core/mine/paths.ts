import { isLockFile } from "../../../review/core/parts/lock_files.ts";

const DOCS =
  /(^|\/)(docs?|documentation|man|changelog\.d)\/|\.(md|rst|adoc|scd|[1-8])$|(?<!CMakeLists|requirements)\.txt$/i;
const NOTES = /(^|\/)(README|CHANGES|CHANGELOG|NEWS|RELEASE-NOTES|AUTHORS|THANKS|TODO)$/;
const TESTS = /(^|\/)(tests?|__tests__|spec|testdata|fixtures)\/|(^|\/)test_[^/]+$|[._-](test|spec)\.\w+$/i;

/** Whether a path looks like the product itself: not its docs, its tests or a lock file. */
export function isCode(path: string): boolean {
  return !isLockFile(path) && ![DOCS, NOTES, TESTS].some((pattern) => pattern.test(path));
}
