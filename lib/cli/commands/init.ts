import { join, resolve } from "node:path";
import { exists, realDir, writeOutput } from "../../host/files.ts";
import { findCases } from "../golden/cases.ts";
import { checkCase } from "../golden/check.ts";
import type { Io } from "../io.ts";
import { CASE_DIR, CASE_FILES, GITHUB_JOB, GITLAB_JOB, REVIEWER } from "../scaffold.ts";
import { loggable } from "../text.ts";

export async function init(io: Io, flags: { ci?: "github" | "gitlab"; cwd?: string }): Promise<number> {
  const root = realDir(resolve(io.cwd, flags.cwd ?? "."), "--cwd");
  const hasPipeline = exists(join(root, ".gitlab-ci.yml"));
  const isGitLab = (flags.ci ?? (hasPipeline ? "gitlab" : "github")) === "gitlab";
  const isNewCase = !exists(join(root, CASE_DIR));
  const files = {
    ...REVIEWER,
    ...isNewCase && CASE_FILES,
    ...isGitLab ? { ".gitlab/deputy.yml": GITLAB_JOB } : { ".github/workflows/deputy.yml": GITHUB_JOB },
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
      (isGitLab && hasPipeline ? "     Add .gitlab/deputy.yml to the include list of .gitlab-ci.yml.\n" : "") +
      "  3. Merge the reviewer before the job: a review reads its reviewers from the base branch.\n",
  );
  return 0;
}
