// Runs a pull request's review again, from a job that a comment started. Such a job does not review by itself, since
// only a re-run replaces the pull request's check.
import { readFileSync } from "node:fs";
import process from "node:process";
import { setTimeout as delay } from "node:timers/promises";

const { GITHUB_API_URL, GITHUB_EVENT_PATH, GITHUB_REPOSITORY, GITHUB_TOKEN, GITHUB_WORKFLOW_REF } = process.env;
const POLL_MS = 5000;

/**
 * @param {string} path
 * @param {string} method
 */
async function ask(path, method = "GET") {
  const response = await fetch(`${GITHUB_API_URL}/repos/${GITHUB_REPOSITORY}/${path}`, {
    method,
    headers: { authorization: `Bearer ${GITHUB_TOKEN}` },
    redirect: "error",
  });
  if (!response.ok) throw new Error(`GitHub answered ${response.status} to ${method} ${path}`);
  return method === "GET" ? await response.json() : undefined;
}

/** Returns what it did, for the log. */
async function rerunReview() {
  const event = JSON.parse(readFileSync(GITHUB_EVENT_PATH, "utf8"));
  const [comment, pull] = [event.comment ?? event.review, event.issue ?? event.pull_request];
  if (!comment || !pull) throw new Error("no comment on a pull request started this job");
  // This only spares a run. The review decides whether the command counts.
  const { permission } = await ask(`collaborators/${encodeURIComponent(comment.user.login)}/permission`);
  if (!["admin", "write"].includes(permission)) return "The comment's writer cannot push, so nothing runs again.";

  const { head } = await ask(`pulls/${pull.number}`);
  const workflow = GITHUB_WORKFLOW_REF.split(/\/\.github\/workflows\/|@/)[1];
  const runs = await ask(`actions/workflows/${workflow}/runs?event=pull_request_target&head_sha=${head.sha}`);
  const [newest] = runs.workflow_runs;
  if (!newest) throw new Error(`${workflow} has not run on the head commit`);
  // A run that is under way may have read the comments already.
  while ((await ask(`actions/runs/${newest.id}`)).status !== "completed") await delay(POLL_MS);
  await ask(`actions/runs/${newest.id}/rerun`, "POST");
  return `Started run ${newest.id} again.`;
}

try {
  console.log(await rerunReview());
} catch (error) {
  console.log(`::error::The review was not started again: ${error.message}. Re-run its job by hand.`);
  process.exitCode = 1;
}
