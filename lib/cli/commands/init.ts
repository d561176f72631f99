import { join, resolve } from "node:path";
import { withDefault } from "../../core/documents/json_edit.ts";
import { loggable } from "../../core/text/plain.ts";
import { exists, readText, realDir, writeOutput } from "../../host/files.ts";
import { findCases } from "../golden/cases.ts";
import { checkCase } from "../golden/check.ts";
import type { Io } from "../io.ts";
import githubReview from "../scaffold/github_review.yml" with { type: "text" };
import githubWaiver from "../scaffold/github_waiver.yml" with { type: "text" };
import gitlabJobs from "../scaffold/gitlab.yml" with { type: "text" };
import { CASE_DIR, CASE_FILES, PROPERTIES, REVIEWER } from "../scaffold/reviewer.ts";
import { warn } from "../text.ts";

const SETTINGS = ".claude/settings.json";
/** What `init` puts in `deputy.review`, where the settings do not say otherwise. */
const POLICY = { reviewers: ["diff-reviewer", "code-reviewer"], skipGenerated: true };

export async function init(io: Io, flags: { ci?: "github" | "gitlab"; cwd?: string }): Promise<number> {
  const root = realDir(resolve(io.cwd, flags.cwd ?? "."), "--cwd");
  // First, so that settings which cannot be read stop the command before it has written anything.
  addPolicy(join(root, SETTINGS), io);
  const hasPipeline = exists(join(root, ".gitlab-ci.yml"));
  const isGitLab = (flags.ci ?? (hasPipeline ? "gitlab" : "github")) === "gitlab";
  const isNewCase = !exists(join(root, CASE_DIR));
  const files = {
    ...REVIEWER,
    ...isNewCase && CASE_FILES,
    ...PROPERTIES,
    ...isGitLab
      ? { ".gitlab/deputy.yml": gitlabJobs }
      : { ".github/workflows/deputy.yml": githubReview, ".github/workflows/deputy-waiver.yml": githubWaiver },
    ...isGitLab && !hasPipeline && { ".gitlab-ci.yml": "include:\n  - local: .gitlab/deputy.yml\n" },
  };
  for (const [name, text] of Object.entries(files)) {
    const alreadyExists = exists(join(root, name));
    if (!alreadyExists) writeOutput(join(root, name), text, { createNew: true });
    io.out(`${alreadyExists ? "kept   " : "created"} ${name}\n`);
  }
  const failure = isNewCase ? await checkCase(findCases(join(root, CASE_DIR), root)[0]!, true, io) : undefined;
  if (failure) io.err(`deputy: warning: the golden case has no expected transcript yet: ${loggable(failure)}\n`);
  else io.out(isNewCase ? `created ${CASE_DIR}/expected.txt\n` : `kept    ${CASE_DIR}\n`);
  io.out(
    "\nNext:\n  1. Run deputy lint and deputy test; neither needs a key.\n" +
      "  2. In your CI, set the secret ANTHROPIC_API_KEY, and the variables DEPUTY_URL and DEPUTY_SHA256 for your copy of the binary.\n" +
      (isGitLab ? "     Set GITLAB_TOKEN to a project access token with the api scope, for the comments.\n" : "") +
      (isGitLab && hasPipeline ? "     Add .gitlab/deputy.yml to the include list of .gitlab-ci.yml.\n" : "") +
      "  3. Merge the reviewer and the settings before the job: a review reads them from the base branch.\n",
  );
  return 0;
}

/** Adds the keys of `POLICY` that the settings lack. A link is left alone, as other projects may share its target. */
function addPolicy(path: string, io: Io): void {
  const isNew = !exists(path);
  if (!isNew && isLink(path)) {
    io.out(`kept    ${SETTINGS}\n`);
    warn(io, `${SETTINGS} is a link, so set deputy.review yourself: ${JSON.stringify(POLICY)}`);
    return;
  }
  const before = isNew ? "" : readText(path, SETTINGS);
  let after = before.trim() ? before : "{}\n";
  for (const [key, value] of Object.entries(POLICY)) {
    after = withDefault(after, SETTINGS, ["deputy", "review", key], value);
  }
  if (after !== before) writeOutput(path, after, { createNew: isNew });
  io.out(`${isNew ? "created" : after === before ? "kept   " : "updated"} ${SETTINGS}\n`);
  const reviewers = String(JSON.parse(after).deputy.review.reviewers).split(",").map((name) => name.trim());
  if (!reviewers.includes("code-reviewer")) {
    warn(io, `code-reviewer will not run until you add it to deputy.review.reviewers in ${SETTINGS}`);
  }
}

function isLink(path: string): boolean {
  try {
    return Deno.lstatSync(path).isSymlink;
  } catch {
    // Reading the file will say what is wrong.
    return false;
  }
}
