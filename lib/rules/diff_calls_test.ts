import assert from "node:assert/strict";
import { type Files, loadConfiguration } from "../testing/compare_rules.ts";
import { agentFile, Workbench } from "../testing/workbench.ts";
import { diffCalls } from "./diff_calls.ts";

const ALLOW = ["Bash(git *)", "Edit(src/**)"];
const DENY = ["Bash(git push *)", "Read(.env)"];

function policy(permissions: object, more: object = {}): Files {
  return { ".claude/settings.json": { permissions: { allow: ALLOW, deny: DENY, ...permissions }, ...more } };
}
const allow = (...rules: string[]) => policy({ allow: [...ALLOW, ...rules] });
const deny = (...rules: string[]) => policy({ deny: [...DENY, ...rules] });
const reviewer = (fields: string) => agentFile("reviewer", fields);
const skill = (fields: string) => ({ ".claude/skills/ship/SKILL.md": `---\ndescription: Ships.\n${fields}\n---\nGo.` });
const hook = (event: string) => ({
  hooks: { [event]: [{ matcher: "Bash", hooks: [{ type: "command", command: "./decide.sh" }] }] },
});

const BASE = {
  ...policy({}),
  ...reviewer("tools: Read"),
  ...agentFile("fixer", "tools: Edit"),
  ".mcp.json": { mcpServers: { kit: { command: "false" } } },
};

/** What differs from `BASE` before and after, and the rows, with `+` for wider and `-` for narrower. */
const CASES: Record<string, [before: Files, after: Files, ...rows: string[]]> = {
  "a reviewer that may delegate": [{}, reviewer("tools: Read, Agent"), "+ main > reviewer > fixer Edit(src/a.js)"],
  "a lost deny": [{}, policy({ deny: ["Read(.env)"] }), "+ main Bash(git push x)"],
  "a lost ask": [policy({ ask: ["Edit(*.lock)"] }), {}, "+ main Edit(src/x.lock)"],
  "a deny that loses nested files": [{}, policy({ deny: [DENY[0], "Read(/.env)"] }), "+ main Read(a/b/.env)"],
  "a deny that loses an order of options": [
    policy({ allow: ["Bash(git push origin *)"], deny: ["Bash(git push --force *)"] }),
    policy({ allow: ["Bash(git push origin *)"], deny: [] }),
    "+ main Bash(git push origin --force)",
  ],
  "a deny that caught a wrapper": [
    policy({ allow: ["Bash(sudo *)"], deny: ["Bash(reboot *)"] }),
    policy({ allow: ["Bash(sudo *)"], deny: [] }),
    "+ main Bash(sudo reboot x)",
  ],
  "a lost deny of a whole tool": [deny("Bash"), {}, "+ main Bash(git x)"],
  "a lost deny of what nothing allows": [deny("Bash(curl *)"), {}],
  "a lost exception": [allow("Edit(!src/gen/**)"), {}, "+ main Edit(src/gen/x)"],
  "a lost deny of files that only a command reaches": [
    policy({ allow: ["Bash(sed *)"], deny: ["Edit(src/**)"] }),
    policy({ allow: ["Bash(sed *)"], deny: [] }),
    "+ main Bash(sed -i s/a/b/ src/a.js)",
  ],
  "a lost deny that only overlaps an allow": [
    policy({ allow: ["Edit(lib/**/*.ts)"], deny: ["Edit(**/generated/**)"] }),
    policy({ allow: ["Edit(lib/**/*.ts)"], deny: [] }),
    "+ main Edit(lib/generated/x.ts)",
  ],
  "a lost deny that only overlaps an allowed command": [
    policy({ allow: ["Bash(gh * list *)"], deny: ["Bash(gh secret *)"] }),
    policy({ allow: ["Bash(gh * list *)"], deny: [] }),
    "+ main Bash(gh secret list)",
  ],
  "a new exception": [deny("Edit(*.sql)"), deny("Edit(*.sql)", "Edit(!**/seed/**)"), "+ main Edit(src/seed/x.sql)"],
  "a tool that a skill lets an agent use": [
    { ...skill("allowed-tools: Edit(lib/**)"), ...policy({ allow: ["Skill(ship)"] }), ...reviewer("tools: Skill") },
    {
      ...skill("allowed-tools: Edit(lib/**)"),
      ...policy({ allow: ["Skill(ship)"] }),
      ...reviewer("tools: Skill, Edit"),
    },
    "+ main > reviewer Edit(lib/x)",
  ],
  "a larger set": [allow("Edit(lib/*.[j]s)"), allow("Edit(lib/*.[jt]s)"), "+ main Edit(lib/x.ts)"],
  "a lost deny of what a skill grants": [
    { ...skill("allowed-tools: Bash(curl *)"), ...deny("Bash(curl *)") },
    skill("allowed-tools: Bash(curl *)"),
    "+ main Bash(curl x)",
  ],
  "a lost deny of what a hook may approve": [
    policy({ deny: ["Bash(curl *)"] }, hook("PreToolUse")),
    policy({ deny: [] }, hook("PreToolUse")),
    "+ main Bash(curl x)",
  ],
  "a deny made an ask that nobody answers": [deny("Bash(git tag *)"), policy({ ask: ["Bash(git tag *)"] })],
  "a deny made an ask that a hook answers": [
    policy({ deny: ["Bash(git tag *)"] }, hook("PermissionRequest")),
    policy({ deny: [], ask: ["Bash(git tag *)"] }, hook("PermissionRequest")),
    "+ main Bash(git tag x)",
  ],
  "a mode in which nobody answers": [policy({ defaultMode: "dontAsk" }), {}],
  "a mode in which a hook answers": [
    policy({ defaultMode: "dontAsk" }, hook("PermissionRequest")),
    policy({}, hook("PermissionRequest")),
    "+ main Bash(echo x > x)",
  ],
  "a lost deny that the sandbox enforced": [
    policy({ deny: ["Read(//keys/**)"] }, { sandbox: { enabled: true } }),
    policy({ deny: [] }, { sandbox: { enabled: true } }),
    "+ main Read(//keys/x)",
  ],
  "a private address": [
    allow("WebFetch"),
    allow("WebFetch(domain:127.0.0.1)", "WebFetch"),
    "+ main WebFetch(https://127.0.0.1/)",
  ],
  "the first child": [policy({}, { deputy: { maxSpawns: 0 } }), {}, "+ main Agent(general-purpose)"],
  "a new allow": [{}, allow("Bash(make *)"), "+ main Bash(make x)"],
  "a deeper glob": [allow("Edit(lib/*.js)"), allow("Edit(lib/**/*.js)"), "+ main Edit(lib/lib/x.js)"],
  "a lost allow": [allow("Bash(make *)"), {}, "- main Bash(make x)"],
  "more tools": [{}, reviewer("tools: Read, Edit, Write"), "+ main > reviewer Edit(src/a.js)"],
  "a wider pattern": [
    reviewer("tools: Bash(git diff *)"),
    reviewer("tools: Bash(git *)"),
    "+ main > reviewer Bash(git x)",
  ],
  "a lost disallowedTools": [reviewer("disallowedTools: Edit"), reviewer(""), "+ main > reviewer Edit(src/a.js)"],
  "a disallowedTools that bound only children": [
    reviewer("tools: Agent\ndisallowedTools: Edit(src/**)"),
    reviewer("tools: Agent"),
    "+ main > reviewer > fixer Edit(src/a.js)",
  ],
  "a mode": [{}, agentFile("fixer", "tools: Edit\npermissionMode: acceptEdits"), "+ main > fixer Edit(x)"],
  "lost isolation": [agentFile("fixer", "tools: Edit\nisolation: worktree"), {}, "+ main > fixer Edit(src/a.js)"],
  "a deeper limit": [
    policy({}, { env: { CLAUDE_CODE_MAX_SUBAGENT_SPAWN_DEPTH: "1" } }),
    {},
    "+ main > general-purpose Agent(general-purpose)",
  ],
  "an MCP tool": [allow("mcp__kit__list"), allow("mcp__kit"), "+ main mcp__kit__any_tool"],
  "a host": [{}, allow("WebFetch(domain:docs.example)"), "+ main WebFetch(https://docs.example/)"],
  "searching the web": [{}, allow("WebSearch"), "+ main WebSearch"],
  "a workflow": [allow("Workflow(audit)"), allow("Workflow(audit)", "Workflow(ship)"), "+ main Workflow(ship)"],
  "the first workflow": [{}, allow("Workflow(ship)"), "+ main Workflow(ship)"],
  "a type of agent": [deny("Agent(fixer)"), {}, "+ main Agent(fixer)"],
  "a model": [deny("Agent(model:opus)"), {}, "+ main Agent(general-purpose) with model opus"],
  "a rule that lets a skill grant tools": [
    skill("allowed-tools: Bash(make *)"),
    { ...skill("allowed-tools: Bash(make *)"), ...allow("Skill(ship)") },
    "+ main Bash(make x)",
  ],
  "a rule for a skill that grants nothing": [skill(""), { ...skill(""), ...allow("Skill(ship)") }],
  "a skill that the model may now load": [skill("disable-model-invocation: true"), skill(""), "+ main Skill(ship)"],
  "a lost deny of a skill": [{ ...skill(""), ...deny("Skill(ship)") }, skill(""), "+ main Skill(ship)"],
  "a list where a child had its parent's few tools": [
    { ...reviewer("tools: Agent"), ...agentFile("fixer"), ...deny("Bash", "Write") },
    {
      ...reviewer("tools: Agent"),
      ...agentFile("fixer", "tools: Edit, Read, Agent, Skill, SendMessage"),
      ...deny("Bash", "Write"),
    },
    "+ main > reviewer > fixer Edit(src/a.js)",
    "+ main > reviewer > fixer Read(src/a.js)",
    "+ main > reviewer > fixer SendMessage",
    "- main > fixer Glob(src/a.js)",
    "- main > fixer ListAgents",
  ],
  "a new agent like general-purpose": [{}, agentFile("helper", "tools: Read, Edit, Bash, Agent")],
  "a new agent with nothing new for its parent": [
    reviewer("tools: Agent"),
    { ...reviewer("tools: Agent"), ...agentFile("helper", "tools: Edit") },
  ],
  "a new agent with a mode": [{}, agentFile("helper", "permissionMode: acceptEdits"), "+ main > helper Edit(x)"],
  "a removed agent": [agentFile("helper", "tools: Read"), {}],
  "a rewrite": [{}, {
    ...policy({ allow: ["Edit(./src/**)", "Bash(git:*)", "Bash(git status)", "Write(src/a.js)"], deny: [DENY[1]] }),
    ".claude/settings.local.json": { permissions: { deny: ["Bash(git push:*)", "Bash(git push origin *)"] } },
    ...agentFile("reviewer", "tools: [read]", "Other words."),
  }],
};

for (const [name, [before, after, ...expected]] of Object.entries(CASES)) {
  Deno.test(`diff: ${name}`, async () => {
    using bench = new Workbench();
    bench.write({ "src/a.js": "x", ".env": "x" });
    bench.commit();
    const old = await loadConfiguration(bench, { ...BASE, ...before });
    const rows = await diffCalls(old, await loadConfiguration(bench, { ...BASE, ...after }));
    assert.deepEqual(rows.map(({ fails, chain, call }) => `${fails ? "+" : "-"} ${chain} ${call}`), expected);
  });
}
