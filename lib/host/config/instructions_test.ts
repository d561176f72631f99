import assert from "node:assert/strict";
import { parseRuleFile } from "../../core/instructions/rule_file.ts";
import { agentFile, call, Workbench } from "../../testing/workbench.ts";
import { loadConfig } from "./load.ts";

const load = (w, rest = {}) =>
  loadConfig(
    {
      ...{ settings: [], mcpConfigs: [], pluginDirs: [], addDirs: [], allowedTools: [], disallowedTools: [] },
      ...{ cwd: w.work, settingSources: ["user", "project", "local"], ...rest },
    },
    w.env,
    { kind: "run" },
  );
const marks = (text) => (text.match(/(?<=MARK-)\w+/g) ?? []).join(" ");
const read = (file_path) => call("Read", { file_path });
const LATE = {
  "billing/a.py": "x",
  "billing/CLAUDE.md": "MARK-folder @notes.md",
  "billing/notes.md": "MARK-notes",
  ".claude/rules/py.md": "\uFEFF---\r\nPaths: *.{py,pyi} \r\n---\r\nMARK-rule\r\n",
};

Deno.test("imports go five deep, skip code, and end at a cycle", async () => {
  using w = new Workbench();
  w.write(...[1, 2, 3, 4, 5, 6].map((n) => ({ [`d/${n}.md`]: `MARK-${n} @${n + 1}.md @../CLAUDE.md` })), {
    "CLAUDE.md": "MARK-top, see @d/1.md.\n`a @no.md b` me@no.md @alice\n```\n@no.md\n```\n",
    "no.md": "MARK-no",
    ".claude/rules/deep/always.md": "MARK-always",
    ...LATE,
  });
  const { config, diagnostics } = await load(w);
  assert.equal(marks(config.instructions), "top 1 2 3 4 5 always");
  assert.deepEqual(diagnostics.map(({ message }) => message), [
    "@6.md is not imported: it is more than 5 imports deep",
  ]);
});

Deno.test("nothing comes from outside, from a denied file or from an excluded one", async () => {
  using w = new Workbench();
  w.write({
    "CLAUDE.md": "@../out.md @link.md @.env @alias.md @big.md",
    "../out.md": "MARK-out",
    ".env": "MARK-env",
    "big.md": "x".repeat(2 ** 20 + 1),
    ".claude/rules/theirs.md": "MARK-theirs",
    ".claude/settings.json": { permissions: { deny: ["Read(.env)"] }, claudeMdExcludes: ["**/theirs.md"] },
    "../home/.claude/CLAUDE.md": "@~/.claude/own.md @~/other.md",
    "../home/.claude/own.md": "MARK-own",
    "../home/other.md": "MARK-other",
  });
  w.sh("ln -s ../out.md link.md; ln -s .env alias.md; ln -s ../../../out.md .claude/rules/link.md");
  const { config, diagnostics } = await load(w);
  assert.equal(marks(config.instructions), "own");
  assert.deepEqual(diagnostics.map(({ severity }) => severity[0]).join(""), "wwwwwew");
});

Deno.test("under a trusted ref, a change brings no instructions of its own", async () => {
  using w = new Workbench();
  w.write(LATE, { "CLAUDE.md": "@docs/style.md @new.md", "docs/style.md": "MARK-style" });
  w.commit();
  const changed = ["docs/style.md", "new.md", "billing/notes.md", "billing/AGENTS.md", ".claude/rules/new.md"];
  w.write(Object.fromEntries(changed.map((name) => [name, "MARK-change"])));
  const { config, instructions, project } = await load(w, { configRef: "HEAD" });
  const { guidelines } = await instructions.guidelinesFor([w.path("billing/a.py")]);
  project.dispose();
  assert.equal(marks(config.instructions), "style");
  assert.equal(marks(JSON.stringify(guidelines)), "style rule folder notes");
});

Deno.test("late instructions come once for each agent, also in a worktree and after a resume", async () => {
  using w = new Workbench();
  w.write(LATE, agentFile("apart", "isolation: worktree"), agentFile("plain", "omitClaudeMd: true"));
  w.commit();
  const spawn = (subagent_type) => call("Agent", { subagent_type, description: "d", prompt: "p" });
  const turns = [read("billing/a.py"), read("billing/a.py"), "Done."];
  const ran = await w.run({ main: [spawn("apart"), spawn("plain"), ...turns], apart: turns, plain: turns });
  const got = (ran, id) => marks(ran.replies(id).map(({ text }) => text).join("\n"));
  assert.deepEqual(["0", "0.1", "0.2"].map((id) => got(ran, id)), ["rule folder notes", "rule folder notes", ""]);
  assert.equal((await w.cli(["replay", ran.result.session_id])).code, 0);
  const again = await w.run({ main: turns }, "--resume", ran.result.session_id);
  assert.deepEqual([again.replies().length, got(again)], [2, ""]);
});

Deno.test("paths may be written in any of the usual ways", () => {
  for (const paths of ['\n  - "a/**"\n  - *.{b,c} # why', ' ["a/**", *.{b,c}]', " a/**, *.{b,c}", ' "a/**, *.{b,c}"']) {
    assert.deepEqual(parseRuleFile(`---\npaths:${paths}\nother: 1\n---\nText`).paths, ["a/**", "*.{b,c}"]);
  }
});

Deno.test("a folder's file that cannot be read is named, and costs no other", async () => {
  using w = new Workbench();
  w.write(LATE, { "billing/AGENTS.md": "x".repeat(2 ** 20 + 1) });
  const ran = await w.run({ main: [read("billing/a.py"), "Done."] });
  assert.equal(marks(ran.replies()[0].text), "rule folder notes");
  assert.match(ran.stderr, /AGENTS\.md:1: larger than/);
});

Deno.test("a rule that cannot be read is an error, and so are too many instructions", async () => {
  using w = new Workbench();
  w.write(...[1, 2, 3, 4, 5].map((n) => ({ [`.claude/rules/${n}.md`]: String(n).repeat(2 ** 20) })), {
    ".claude/rules/0.md": "x".repeat(2 ** 20 + 1),
  });
  const ran = await w.cli(["lint"]);
  assert.equal(ran.code, 1);
  assert.match(ran.stdout, /0\.md.*limit of 1 MiB[^]*5\.md.*limit of 4 MiB/);
});

Deno.test("an agent and its children get no import that its disallowedTools forbid", async () => {
  using w = new Workbench();
  w.write(agentFile("blind", "disallowedTools: Read(private/**)\nisolation: worktree"), agentFile("plain"), {
    "CLAUDE.md": "MARK-top @private/a.md @link.md @open.md",
    "private/a.md": "MARK-private",
    "private/b.md": "MARK-linked",
    "open.md": "MARK-open",
  });
  w.sh("ln -s private/b.md link.md");
  w.commit();
  const explained = async (type) => marks((await w.cli(["explain", type, "--json"])).stdout);
  assert.deepEqual([await explained("blind"), await explained("plain")], ["top open", "top private linked open"]);
  const spawn = (subagent_type) => [call("Agent", { subagent_type, description: "d", prompt: "p" }), "Done."];
  await w.run({ main: spawn("blind"), blind: spawn("plain"), plain: ["Done."] }, "--record", "../run.jsonl");
  const systems = [...w.read("../run.jsonl").matchAll(/"system":"((?:[^"\\]|\\.)+)"/g)].map(([, text]) => marks(text));
  assert.deepEqual(systems, ["top private linked open", "top open", "top open"]);
  assert.equal((await w.cli(["replay", "--current", "../run.jsonl"])).code, 0);
});

Deno.test("CLAUDE.md may be saved in another case, also in a trusted ref", async () => {
  using w = new Workbench();
  w.write({ "Claude.MD": "MARK-top", ".claude/claude.md": "MARK-inner", "agents.md": "MARK-page" });
  w.commit();
  for (const configRef of [undefined, "HEAD"]) {
    const { config, project } = await load(w, { configRef });
    project.dispose();
    assert.equal(marks(config.instructions), "top inner");
  }
});

Deno.test("lines may end in a lone CR", async () => {
  using w = new Workbench();
  w.write({ "CLAUDE.md": "MARK-top\r```\r@no.md\r```\r", "no.md": "MARK-no" }, {
    ".claude/rules/a.md": "---\rpaths: a\r---\rMARK-late",
  }, { kind: "run" });
  assert.equal(marks((await load(w)).config.instructions), "top");
});
