/** Runs the shell steps of the Action, and of the jobs that `init` writes, on a pull request with scripted turns. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { parseYaml } from "../../core/documents/yaml.ts";
import { Cache, evaluate, runAction, runGitLabJob, runSteps } from "../../testing/ci_runner.ts";
import { call, Workbench } from "../../testing/workbench.ts";

const ROOT = join(import.meta.dirname, "../../..");
const yaml = (path) => parseYaml(Deno.readTextFileSync(join(ROOT, path)), path).value;
const FINDING = { file: "price.js", line: 1, severity: "important", note: "The count is added." };
const BLOCK = { approve: false, findings: [FINDING] };
const PASS = { approve: true, findings: [] };
/** A legal name for a branch. */
const BASE = "main$(touch${IFS}injected)";

/** A pull request with one bug. The programs that a job would download, and its forge, are stand-ins. */
class PullRequest extends Workbench {
  cache = new Cache(this);
  attempt = 0;
  /** The paths that the forge was asked for. It knows one pull request, with no comments. */
  requests = [];
  forge = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => {
    this.requests.push(new URL(request.url).pathname);
    const pull = { number: 7, iid: 7, title: "", user: { login: "author" }, head: { sha: this.head }, sha: this.head };
    const refs = { base_sha: this.head, start_sha: this.head, head_sha: this.head };
    if (request.method !== "GET") return Response.json({ id: 1 });
    if (request.url.endsWith("/user")) return Response.json({ id: 1, login: "bot", username: "bot" });
    return Response.json(request.url.endsWith("/7") ? { ...pull, author: { id: 2 }, diff_refs: refs } : []);
  });

  constructor() {
    super();
    this.write({ "price.js": "price * count\n" });
    this.commit();
    this.sh(`git branch '${BASE}'; git remote add origin .; git fetch -q origin; git checkout -qb change`);
    this.push({ "price.js": "price + count\n" });
    const deputy = this.argv.map((word) => `'${word}'`).join(" ");
    const log = `printf '%s\\n' "$@" > ${this.root}/arguments`;
    this.write({
      "../deputy.sh": `#!/bin/sh\n${log}\nif [ "$1" = review ]; then set -- "$@" $EXTRA; fi\nexec ${deputy} "$@"\n`,
      "../bin/node.sh":
        `#!/bin/sh\nshift\ntest -f ${this.root}/action/dist/npm/built && exec ${this.root}/deputy.sh "$@"\n`,
      "../bin/npm.sh": "#!/bin/sh\necho built by npm; mkdir -p dist/npm node_modules; touch dist/npm/built\n",
      "../bin/curl.sh": '#!/bin/sh\ncp "$2" "$4"\n',
    });
    this.sh("cd ../bin; for name in node npm curl; do mv $name.sh $name; done");
    this.sh("mkdir ../action; cd ../action; mkdir docs lib scripts; touch cli.ts deno.json deno.lock package.json");
    this.env.PATH = `${this.root}/bin:${this.env.PATH}`;
  }

  get head() {
    return this.sh("git rev-parse HEAD").trim();
  }

  get arguments() {
    return this.read("../arguments").trimEnd().split("\n");
  }

  get download() {
    return { DEPUTY_URL: this.path("../deputy.sh"), DEPUTY_SHA256: this.sh("sha256sum ../deputy.sh").split(" ")[0] };
  }

  push(files) {
    this.write(files);
    this.commit();
  }

  /** The environment in which the reviewer answers `verdict`. Without one, it is misconfigured. */
  answering(verdict) {
    const script = this.script({ "diff-reviewer": [call("StructuredOutput", verdict)] });
    return { EXTRA: [...script, ...verdict ? [] : ["--reviewers", "typo"]].join(" ") };
  }

  onGitHub(verdict, event = { pull_request: { number: 7, head: { sha: this.head } } }) {
    this.write({ "../event.json": event });
    const env = {
      ...this.answering(verdict),
      GITHUB_ACTIONS: "true",
      GITHUB_ACTION_PATH: this.path("../action"),
      GITHUB_API_URL: `http://127.0.0.1:${this.forge.addr.port}`,
      GITHUB_BASE_REF: event.pull_request ? BASE : "",
      GITHUB_EVENT_PATH: this.path("../event.json"),
      GITHUB_REPOSITORY: "shop/cart",
    };
    const github = { event, sha: this.head, token: "dummy-token", run_id: 1, run_attempt: ++this.attempt };
    return { env, github, cache: this.cache };
  }

  action(verdict, inputs = {}, event = undefined) {
    this.sh("rm -rf ../action/dist ../action/node_modules");
    return runAction(this, yaml("action.yml"), { ...this.onGitHub(verdict, event), inputs });
  }

  github(verdict, event = undefined) {
    const { github, ...given } = this.onGitHub(verdict, event);
    const job = yaml("lib/cli/scaffold/github_review.yml").jobs.review;
    return runSteps(this, job, { ...given, contexts: { github, vars: this.download } });
  }

  gitlab(verdict, variables = {}) {
    return runGitLabJob(this, yaml("lib/cli/scaffold/gitlab.yml")["deputy-review"], {
      ...this.answering(verdict),
      ...this.download,
      TMPDIR: this.root,
      GITLAB_CI: "true",
      GITLAB_TOKEN: "dummy-token",
      CI_API_V4_URL: `http://127.0.0.1:${this.forge.addr.port}`,
      CI_COMMIT_SHA: this.head,
      CI_MERGE_REQUEST_IID: "7",
      CI_MERGE_REQUEST_TARGET_BRANCH_NAME: BASE,
      CI_PROJECT_ID: "1",
      ...variables,
    }, this.cache);
  }

  async [Symbol.asyncDispose]() {
    await this.forge.shutdown();
    this[Symbol.dispose]();
  }
}

function assertExit({ code, stdout, stderr }, wanted) {
  assert.equal(code, wanted, stdout + stderr);
}

for (const job of ["action", "github", "gitlab"]) {
  Deno.test(`${job}: a block outlasts a failed run and a re-run, until a push undoes the bug`, async () => {
    await using pull = new PullRequest();
    assertExit(await pull[job](BLOCK), 1);
    assertExit(await pull[job](undefined), 2);
    assertExit(await pull[job](PASS), 1);
    pull.push({ "price.js": "price * count\n", "tax.js": "0.2\n" });
    assertExit(await pull[job](PASS), 0);
    assertExit(await pull[job](BLOCK), 0);
    assert.deepEqual([pull.has("injected"), pull.requests.length > 0], [false, job !== "action"]);
  });

  Deno.test(`${job}: an empty change fails`, async () => {
    await using pull = new PullRequest();
    pull.sh("git checkout -q main");
    const ran = await pull[job](PASS);
    assertExit(ran, 2);
    assert.doesNotMatch(ran.stderr, /unknown option/);
    assert(pull.arguments.includes("--expect-changes"));
  });
}

for (const job of ["action", "github"]) {
  Deno.test(`${job}: a merge queue's commit is compared with the one before it`, async () => {
    await using pull = new PullRequest();
    const base_sha = pull.sh("git rev-parse main").trim();
    const head_ref = `refs/heads/gh-readonly-queue/main/pr-7-${base_sha}`;
    assertExit(await pull[job](BLOCK, ...job === "action" ? [{}] : [], { merge_group: { base_sha, head_ref } }), 1);
    assert.equal(pull.arguments[pull.arguments.indexOf("--base") + 1], base_sha);
  });
}

Deno.test("action: a flag is passed only for an input that is set, and no shell reads one", async () => {
  await using pull = new PullRequest();
  const optional = () => ["--pr", "--reviewers", "--fail-on"].filter((flag) => pull.arguments.includes(flag));
  const { outputs, stdout } = await pull.action(BLOCK);
  assert.deepEqual([optional(), JSON.parse(pull.read(outputs.result)).structured_output], [[], BLOCK]);
  assert.match(pull.read(outputs.recording), /The count is added/);
  assert.match(stdout, /^::error file=price\.js,line=1,/m);
  const args = "--exclude\n$(touch injected) *\n";
  const inputs = { "github-token": "dummy-token", reviewers: "diff-reviewer", "fail-on": "none", base: "main", args };
  assertExit(await pull.action(BLOCK, inputs), 0);
  assert.deepEqual([optional().length, pull.arguments.at(-1), pull.has("injected")], [3, "$(touch injected) *", false]);
});

Deno.test("action: the program is built again only when its source changes", async () => {
  await using pull = new PullRequest();
  const builds = async () => (await pull.action(PASS, { args: "--help" })).stdout.includes("built by npm");
  assert.deepEqual([await builds(), await builds()], [true, false]);
  pull.write({ "../action/lib/new.ts": "" });
  assert(await builds());
});

Deno.test("action: a checkout without the pull request is refused, and a trial merge is warned of", async () => {
  await using pull = new PullRequest();
  const event = { pull_request: { number: 7, head: { sha: pull.head } } };
  pull.sh("git checkout -qb other main");
  pull.push({ "other.js": "1\n" });
  const wrong = await pull.action(PASS, {}, event);
  assertExit(wrong, 2);
  assert.match(wrong.stdout, /::error::The checkout does not hold the pull request/);
  pull.sh("git merge -q --no-edit change");
  const merged = await pull.action(BLOCK, {}, event);
  assertExit(merged, 1);
  assert.match(merged.stdout, /::warning::The checkout is not the pull request's head/);
});

Deno.test("action: post sends another job's result, and passes whatever its verdict", async () => {
  await using pull = new PullRequest();
  pull.write({ "../result.json": pull.read((await pull.action(BLOCK)).outputs.result) });
  assertExit(await pull.action(undefined, { post: pull.path("../result.json") }), 0);
  assert(pull.requests.includes("/repos/shop/cart/issues/7/comments"));
});

Deno.test("gitlab: a change cannot bring its own previous result", async () => {
  await using pull = new PullRequest();
  pull.push({ ".deputy-ci/previous.json": "{}" });
  assert.match((await pull.gitlab(PASS)).stdout, /Nothing may be committed in \.deputy-ci/);
  assert(!pull.has("../arguments"));
  assert.deepEqual(pull.cache.entries.flatMap(({ folder }) => [...Deno.readDirSync(folder)]), []);
});

Deno.test("gitlab: the source branch is reviewed, and both jobs leave their reports", async () => {
  await using pull = new PullRequest();
  const jobs = yaml("lib/cli/scaffold/gitlab.yml");
  const reportOf = (name) => JSON.parse(pull.read(jobs[name].artifacts.reports.codequality));
  const head = pull.head;
  pull.push({ "from-the-target.js": "1\n" });
  assertExit(await pull.gitlab(BLOCK, { CI_MERGE_REQUEST_SOURCE_BRANCH_SHA: head }), 1);
  assert.deepEqual([pull.head, reportOf("deputy-review").length], [head, 1]);
  assertExit(await runGitLabJob(pull, jobs["deputy-baseline"], {}, pull.cache), 0);
  assert.deepEqual(reportOf("deputy-baseline"), []);
});

Deno.test("a waiver from someone who can push runs the pull request's own job again, once that has ended", async () => {
  using bench = new Workbench();
  const job = yaml("lib/cli/scaffold/github_waiver.yml").jobs.rerun;
  bench.write({
    "../bin/gh.sh": `#!/bin/sh
      case "$*" in
        *collaborators/maintainer/permission*) echo write ;;
        *permission*) echo read ;;
        *pulls/7*) echo abc ;;
        *workflows/deputy.yml/runs?head_sha=abc*) echo 42 ;;
        *POST*) test -f slept && echo "$4" ;;
        *runs/42*) test -f slept && echo completed || echo in_progress ;;
      esac`,
    "../bin/sleep.sh": "#!/bin/sh\ntouch slept\n",
  });
  bench.sh("cd ../bin; mv gh.sh gh; mv sleep.sh sleep");
  const env = { PATH: `${bench.root}/bin:${bench.env.PATH}` };
  const rerunsAfter = async (login, body, more = {}) => {
    const event = { issue: { number: 7, pull_request: {} }, comment: { body, user: { login } }, ...more };
    const contexts = { github: { repository: "shop/cart", event } };
    if (!evaluate(job.if, contexts)) return false;
    const ran = await runSteps(bench, job, { contexts, env, cache: new Cache(bench) });
    assertExit(ran, 0);
    return ran.stdout === "repos/shop/cart/actions/runs/42/rerun\n";
  };
  const waiver = "/deputy waive 1 $(touch injected)";
  assert(await rerunsAfter("maintainer", waiver));
  assert(await rerunsAfter("maintainer", "I take it back.", { changes: { body: { from: waiver } } }));
  const review = { body: waiver, user: { login: "maintainer" } };
  assert(await rerunsAfter("", "", { issue: undefined, comment: undefined, pull_request: { number: 7 }, review }));
  assert(!await rerunsAfter("maintainer", "Looks good."));
  assert(!await rerunsAfter("maintainer", waiver, { issue: { number: 7 } }));
  assert(!await rerunsAfter("visitor", waiver));
  assert(!bench.has("injected"));
});

Deno.test("the Action sets the sandbox up only when asked, and refuses another value", async () => {
  await using pull = new PullRequest();
  pull.write({ "../action/scripts/install_sandbox.sh": `touch ${pull.root}/installed\n` });
  assertExit(await pull.action(PASS), 0);
  assertExit(await pull.action(PASS, { sandbox: "yes" }), 2);
  assert.ok(!pull.has("../installed"));
  const ran = await pull.action(PASS, { sandbox: "true" });
  assertExit(ran, 0);
  assert.ok(pull.has("../installed"));
  assert.equal(ran.outputs.program, pull.path("../action/scripts/npm_launcher.mjs"));
});
