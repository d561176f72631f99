// A secret reaches no model, journal, log or result, whichever way it comes in. The model is scripted.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import * as fc from "npm:fast-check@5.0.1";
import { agentFile, call, Workbench } from "../testing/workbench.ts";

const PASS = call("StructuredOutput", { approve: true, findings: [] });
const BYPASS = "--dangerously-skip-permissions";
const bash = (command, more) => call("Bash", { command, ...more });
const hookSettings = (
  event,
  command,
) => ["--settings", JSON.stringify({ hooks: { [event]: [{ hooks: [{ type: "command", command }] }] } })];

function branch(bench, base, change) {
  bench.write({ "a.py": "one\n" }, base);
  bench.commit();
  bench.sh("git checkout -qb fix");
  bench.write({ "a.py": "two\n" }, change);
  bench.commit();
}

/** Each plants `secret`, and gives the command line, the model's turns and stdin. */
const WAYS_IN = {
  variable: () => ({ args: ["-p", "Go.", BYPASS], turns: [bash("env")] }),
  prompt: (_, secret) => ({ args: ["-p", `Use ${secret}.`, "--append-system-prompt", secret, "--name", secret] }),
  stdin: (_, secret) => ({ args: ["-p", "Go."], stdin: `log: ${secret}\n` }),
  file(bench, secret) {
    bench.write(
      { "a.txt": `${"x".repeat(1995)}${secret}\n${secret}\n`, "CLAUDE.md": secret },
      agentFile("a", "", secret),
    );
    const turns = [call("Read", { file_path: "a.txt" }), call("Grep", { pattern: ".", output_mode: "content" })];
    return { args: ["-p", "Go.", "--agent", "a"], turns };
  },
  "file name"(bench, secret) {
    branch(bench, {}, { [`notes/${secret}.txt`]: "text\n" });
    return {
      args: ["review", "--base", "main", "--out", "json=../out.json"],
      turns: [call("Glob", { pattern: "**" }), PASS],
    };
  },
  diff(bench, secret) {
    branch(bench, {}, { "b.py": `key = "${secret}"\n`, "c.ps1": Buffer.from(`\ufeff$key = "${secret}"\n`, "utf16le") });
    bench.sh(`git commit -q --amend -m 'Add ${secret}'`);
    return { args: ["review", "--base", "main", "--out", "sarif=../out.sarif"], turns: [PASS] };
  },
  "tool output"(bench, secret) {
    bench.write({ "../held": secret });
    return {
      args: ["-p", "Go.", BYPASS],
      turns: [bash("seq 20000; cat ../held; seq 9"), bash("cat ../held >&2; exit 1")],
    };
  },
  "background log": () => ({
    args: ["-p", "Go.", BYPASS],
    turns: [
      bash("env | head -c 99999 | fold -w 9999; touch ../ended", { run_in_background: true }),
      bash("until test -e ../ended; do sleep 0.02; done; sleep 0.1; cat $HOME/.local/state/deputy/sessions/*/logs/*"),
    ],
  }),
  hook: (_, secret) => ({ args: ["-p", "Go.", ...hookSettings("UserPromptSubmit", `echo ${secret}`)] }),
  "model's reply": (_, secret) => ({ args: ["-p", "Go."], turns: [{ text: `It is ${secret}.` }] }),
};

const variables = fc.oneof(
  fc.constantFrom(
    "NPM_TOKEN",
    "PGPASSWORD",
    "DB_PASS",
    "GH_PAT",
    "SECRET_KEY_BASE",
    "OPENAI_APIKEY",
    "SONAR_PROJECT_KEY",
  )
    .map((name) => (secret) => ({ [name]: secret })),
  fc.constant((secret) => ({ DATABASE_URL: `postgres://app:${secret}@db/app` })),
);

for (const [way, plant] of Object.entries(WAYS_IN)) {
  Deno.test(`a secret that comes in by ${way} is in no request, journal, log or result`, async () => {
    const property = fc.asyncProperty(
      fc.stringMatching(/^s7[A-Za-z0-9_.+=-]{14,40}$/),
      variables,
      async (secret, variable) => {
        using bench = new Workbench();
        Object.assign(bench.env, variable(secret));
        const { args, turns = [], stdin } = plant(bench, secret);
        const script = bench.script({ "0": [...turns, { text: "Done." }], "diff-reviewer": turns });
        const ran = await bench.cli([...args, ...script, "--debug-file", "../debug.log"], { stdin });
        assert.ok(ran.code <= 1, ran.stderr);
        // The journal holds every request.
        const stored = bench.sh(
          "cd ..; find home -type f -exec cat {} +; cat debug.log; cat out.* 2>/dev/null || true",
        );
        assert.match(stored, /\[redacted\]/);
        const everything = (stored + ran.stdout + ran.stderr).replaceAll("\\u0000", "");
        assert.ok(
          !everything.includes(secret.slice(0, 5)),
          everything.substr(everything.indexOf(secret.slice(0, 5)) - 200, 300),
        );
      },
    );
    await fc.assert(property, { seed: 18, numRuns: 4 });
  });
}

Deno.test("a hook that spells out a secret runs as it was written", async () => {
  using bench = new Workbench();
  bench.env.HOOK_TOKEN = "made-up-value-1";
  await bench.run({ "0": [{ text: "Done." }] }, ...hookSettings("SessionStart", "printf made-up-value-1 >got"));
  assert.equal(bench.read("got"), "made-up-value-1");
});

Deno.test("a variable that holds the name of a denied folder does not unbind the rule", async () => {
  using bench = new Workbench();
  bench.env.SONAR_PROJECT_KEY = "acme-shop-1";
  bench.write({ "acme-shop-1/a.txt": "private" });
  const turns = [call("Grep", { pattern: "private", output_mode: "content" }), { text: "Done." }];
  const { replies } = await bench.run({ "0": turns }, "--disallowedTools", "Read(acme-shop-1/**)");
  assert.equal(replies()[0].text, "No matches found.");
});

Deno.test("a background log is cut at its limit, and says so", async () => {
  using bench = new Workbench();
  const turns = [
    bash("head -c 70000000 /dev/zero | tr '\\0' x; touch ended", { run_in_background: true }),
    bash("until test -e ended; do sleep 0.05; done; tail -n 1 $HOME/.local/state/deputy/sessions/*/logs/1.log"),
    { text: "Done." },
  ];
  const { replies } = await bench.run({ "0": turns }, BYPASS);
  assert.equal(replies()[1].text, "[log truncated: the rest is past the limit of 64 MiB]");
});

/** What a review of the branch stores, with a reviewer that makes `calls`. */
async function journalOfReview(bench, ...calls) {
  const ran = await bench.cli([
    "review",
    "--base",
    "main",
    "--record",
    "../r.jsonl",
    ...bench.script({ "diff-reviewer": [...calls, PASS] }),
  ]);
  assert.equal(ran.code, 0, ran.stderr);
  return bench.read("../r.jsonl");
}

Deno.test("a review leaves out an untracked file that is denied, names credentials, or the base ignores", async () => {
  using bench = new Workbench();
  branch(bench, { ".claude/settings.json": { permissions: { deny: ["Read(.env)"] } }, ".gitignore": "*.local\n" }, {
    ".gitignore": "\n",
  });
  bench.write({ ".env": "private", "creds.json": "{ private }", "x.local": "private", "new.py": "public" });
  bench.env.GOOGLE_APPLICATION_CREDENTIALS = bench.path("creds.json");
  const reads = ["creds.json", "x.local"].map((file_path) => call("Read", { file_path }));
  const journal = await journalOfReview(bench, ...reads);
  assert.deepEqual([journal.includes("private"), journal.includes("public")], [false, true]);
});

Deno.test("a reviewer reads only what git tracks or the change adds", async () => {
  using bench = new Workbench();
  branch(bench, { ".gitignore": ".env\n", "old.py": "tracked-text" }, {});
  bench.sh("ln -s .env link; git add link; git config x.y private-text");
  bench.write({ ".env": "private-text" });
  const calls = [".env", "link", ".git/config", "old.py"].flatMap((path) => [
    call("Read", { file_path: path }),
    call("Grep", { pattern: "-text", path, output_mode: "content" }),
  ]);
  const journal = await journalOfReview(
    bench,
    ...calls,
    call("Grep", { pattern: "-text", path: ".git", output_mode: "content" }),
  );
  assert.deepEqual([journal.includes("private-text"), journal.includes("tracked-text")], [false, true]);
});

Deno.test("a review stops at a file whose name is not UTF-8", async () => {
  using bench = new Workbench();
  branch(bench, {}, {});
  bench.sh(`echo x > "$(printf 'caf\\351.py')"`);
  const ran = await bench.cli(["review", "--base", "main", "--dry-run"]);
  assert.equal(ran.code, 2);
  assert.match(ran.stderr, /caf\ufffd\.py: its name is not UTF-8/);
});

Deno.test("the token that a CI checkout leaves in git's configuration is a secret", async () => {
  using bench = new Workbench();
  bench.commit();
  bench.sh(
    "git config http.extraheader 'AUTHORIZATION: basic bWFkZS11cDE='; git remote add origin https://ci:made-up-2@host/r",
  );
  const { replies } = await bench.run({ "0": [call("Read", { file_path: ".git/config" }), "Done."] });
  assert.match(replies()[0].text, /basic \[redacted\][^]*ci:\[redacted\]@host/);
});

Deno.test("a command cannot save the marker over a secret that the model was shown", async () => {
  using bench = new Workbench();
  bench.env.NPM_TOKEN = "made-up-value-1";
  bench.write({ ".npmrc": "token=made-up-value-1\n" });
  await bench.run({ "0": [bash("cat .npmrc"), bash("echo 'token=[redacted]' > .npmrc"), "Done."] }, BYPASS);
  assert.equal(bench.read(".npmrc"), "token=made-up-value-1\n");
});
