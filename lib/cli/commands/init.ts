import { join, resolve } from "node:path";
import { withDefault } from "../../core/documents/json_edit.ts";
import { loggable } from "../../core/text/plain.ts";
import { exists, readText, realDir, writeOutput } from "../../host/files.ts";
import { findCases } from "../golden/cases.ts";
import { checkCase } from "../golden/check.ts";
import type { Io } from "../io.ts";
import githubWorkflow from "../scaffold/github.yml" with { type: "text" };
import gitlabJobs from "../scaffold/gitlab.yml" with { type: "text" };
import gitlabPipeline from "../scaffold/gitlab_pipeline.yml" with { type: "text" };
import { CASE_DIR, CASE_FILES, PROPERTIES, REVIEWER } from "../scaffold/reviewer.ts";
import { warn } from "../text.ts";

const SETTINGS = ".claude/settings.json";
/** What `init` puts in `deputy.review`, where the settings do not say otherwise. */
const POLICY = { reviewers: ["diff-reviewer", "code-reviewer"], skipGenerated: true };

const GITHUB_STEPS = [
  "In .github/workflows/deputy.yml, replace OWNER/deputy@COMMIT with your copy of deputy's repository.",
  "Set the secret ANTHROPIC_API_KEY. If strangers can fork, give the environment deputy-forks required reviewers.",
  'Merge these files. Then require the check "review", and a code owner\'s approval for .github/.',
];
const GITLAB_STEPS = [
  "Set the CI/CD variables ANTHROPIC_API_KEY, GITLAB_TOKEN (a project access token with the api scope), and DEPUTY_URL and DEPUTY_SHA256 for your copy of the binary.",
  "Merge the reviewer and the settings before the job: a review reads them from the target branch.",
];

export async function init(
  io: Io,
  flags: { ci?: "github" | "gitlab"; cwd?: string; tests?: boolean },
): Promise<number> {
  const root = realDir(resolve(io.cwd, flags.cwd ?? "."), "--cwd");
  // First, so that settings which cannot be read stop the command before it has written anything.
  addPolicy(join(root, SETTINGS), io);
  const hasPipeline = exists(join(root, ".gitlab-ci.yml"));
  const isGitLab = (flags.ci ?? (hasPipeline ? "gitlab" : "github")) === "gitlab";
  addFiles(root, io, {
    ...REVIEWER,
    ...PROPERTIES,
    ...isGitLab ? { ".gitlab/deputy.yml": gitlabJobs } : { ".github/workflows/deputy.yml": githubWorkflow },
    ...isGitLab && !hasPipeline && { ".gitlab-ci.yml": gitlabPipeline },
  });
  if (flags.tests) await addGoldenCase(root, io);
  const steps = [
    "Run deputy lint and deputy test; neither needs a key.",
    ...isGitLab && hasPipeline ? ["Add .gitlab/deputy.yml to the include list of .gitlab-ci.yml."] : [],
    ...isGitLab ? GITLAB_STEPS : GITHUB_STEPS,
  ];
  io.out(`\nNext:\n${steps.map((step, index) => `  ${index + 1}. ${step}\n`).join("")}`);
  return 0;
}

function addFiles(root: string, io: Io, files: Record<string, string>): void {
  for (const [name, text] of Object.entries(files)) {
    const alreadyExists = exists(join(root, name));
    if (!alreadyExists) writeOutput(join(root, name), text, { createNew: true });
    io.out(`${alreadyExists ? "kept   " : "created"} ${name}\n`);
  }
}

async function addGoldenCase(root: string, io: Io): Promise<void> {
  if (exists(join(root, CASE_DIR))) return io.out(`kept    ${CASE_DIR}\n`);
  addFiles(root, io, CASE_FILES);
  const failure = await checkCase(findCases(join(root, CASE_DIR), root)[0]!, true, io);
  if (failure) warn(io, `the golden case has no expected transcript yet: ${loggable(failure)}`);
  else io.out(`created ${CASE_DIR}/expected.txt\n`);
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
