import assert from "node:assert/strict";
import * as fc from "npm:fast-check@5.0.1";
import { makeTestConfig, makeTestLayer } from "../../testing/core_fixtures.ts";
import { buildScope } from "../agents/agent_scope.ts";
import { decide } from "../permissions/decide.ts";
import { covers, within } from "../permissions/paths.ts";
import { readRules } from "../permissions/rule.ts";
import { parseShell } from "../permissions/shell/parse.ts";
import { planFor } from "./agent_plan.ts";
import { mergeSandboxPolicy } from "../settings/sandbox_merge.ts";
import { choosePlacement } from "../permissions/sandbox_placement.ts";

const user = (sandbox) => makeTestLayer({ sandbox }, "/home/.claude/settings.json");
const project = (sandbox) => ({ ...makeTestLayer({ sandbox }, "/work/.claude/settings.json"), projectDir: "/work" });
const flag = (sandbox) => ({ ...makeTestLayer({ sandbox }, "--settings"), fromFlag: true });
const managed = (sandbox) => ({ ...makeTestLayer({ sandbox }, "/etc/managed.json"), managed: true });
const merge = (layers, more = {}) =>
  mergeSandboxPolicy(layers, { byFlag: false, trustsProject: false, cwd: "/work", home: "/home", ...more });

const OWN = {
  secret: ["/home/state"],
  shared: ["/home/state/logs"],
  fixed: ["/home/cache"],
  credentials: ["/home/.ssh"],
};
const WORKTREE = { path: "/work/.claude/worktrees/subagent-1", mainRoot: "/work" };

function scope({ sandbox, permissions = {}, mode, only = [], denied = [], worktree }) {
  const config = makeTestConfig({ permissions });
  config.policy.sandbox = sandbox && merge([flag({ enabled: true, ...sandbox })]).policy;
  const tools = { names: ["Bash"], only: readRules(only, "tools"), denied: readRules(denied, "disallowedTools") };
  const places = { cwd: "/work", root: "/work", home: "/home", folder: "/home/state" };
  return buildScope([{ profile: {}, tools, worktree }], { ...places, config, options: { permissionMode: mode } });
}

function behavior(command, setup, input = {}) {
  const call = { tool: "Bash", input: { command, ...input }, shell: parseShell(command) };
  return decide(call, scope(setup), ({ path }) => [{ path, real: path }], setup.hook).behavior;
}

function plan(setup) {
  const own = scope({ sandbox: {}, ...setup });
  return planFor(own, own.sandbox, OWN);
}

const AUTO = { autoAllowBashIfSandboxed: true };
const OUTSIDE = { dangerouslyDisableSandbox: true };

Deno.test("a sandboxed command needs no rule, and all else still binds", () => {
  const noPush = { permissions: { deny: ["Bash(git push *)"] } };
  for (
    const [command, setup, expected] of [
      ["npm test", {}, "allow"],
      ["npm test > out & wait", {}, "allow"],
      ["npm test", { sandbox: {} }, "ask"],
      ["npm test", noPush, "allow"],
      ["npm test && git push", noPush, "deny"],
      ["$TOOL push", noPush, "deny"],
      ['eval "$LINE"', noPush, "deny"],
      ["git $VERB", noPush, "deny"],
      ["echo 'unclosed", noPush, "deny"],
      ["cat .env", { permissions: { deny: ["Read(.env)"] } }, "deny"],
      ["cat a", { permissions: { deny: ["Read"] } }, "ask"],
      ["npm test", { permissions: { ask: ["Bash"] } }, "ask"],
      ["npm test", { only: ["Bash(git diff *)"] }, "deny"],
      ["npm test", { denied: ["Bash(npm *)"] }, "deny"],
      ["npm test", { mode: "plan" }, "deny"],
      ["npm test", { hook: { behavior: "ask", reason: "" } }, "ask"],
      ["docker ps", { sandbox: { ...AUTO, excludedCommands: ["docker *"] } }, "ask"],
    ]
  ) assert.equal(behavior(command, { sandbox: AUTO, ...setup }), expected, `${command} ${JSON.stringify(setup)}`);
});

Deno.test("a call leaves the sandbox only with the setting and a rule", () => {
  const [sandbox, permissions] = [{ ...AUTO, allowUnsandboxedCommands: true }, { allow: ["Bash(npm test)"] }];
  assert.equal(behavior("npm test", { sandbox, permissions }, OUTSIDE), "allow");
  assert.equal(behavior("npm test", { sandbox: AUTO, permissions }, OUTSIDE), "deny");
  assert.equal(behavior("ls", { sandbox, permissions }, OUTSIDE), "deny");
  assert.equal(behavior("make", { sandbox, mode: "bypassPermissions" }, OUTSIDE), "deny");
});

Deno.test("a line is excluded only when every part of it matches", () => {
  const { policy } = merge([flag({ enabled: true, excludedCommands: ["docker *", "gh:*"] })]);
  const place = (line) => choosePlacement(parseShell(line), {}, policy);
  for (const line of ["docker ps", "docker ps 2>&1 | gh x", "gh"]) assert.equal(place(line), "excluded", line);
  const kept = ["docker ps; make", "docker $(make)", 'docker "$(make)"', "docker ps > f", "cd a && docker ps", ""];
  for (const line of [...kept, "PATH=. docker ps", "./docker ps", "docker ps &", "dockerd"]) {
    assert.equal(place(line), "inside", line);
  }
});

const some = (...values) => fc.subarray(values);
const LINE = fc.array(
  fc.constantFrom("npm test", "git push", "cat .env", "docker ps", "$X", "ls", "touch a", "echo > /etc/x", "a 'b"),
  { minLength: 1, maxLength: 3 },
).map((parts) => parts.join(" && "));
const RULES = some("Bash(npm *)", "Bash(git push)", "Bash(docker *)", "Read(.env)", "Edit(a)", "Bash");
const SETUP = fc.record({
  permissions: fc.record({ allow: RULES, ask: RULES, deny: some("Bash(git push)", "Read(.env)") }),
  mode: fc.constantFrom("default", "plan", "acceptEdits", "dontAsk", "bypassPermissions"),
  only: some("Bash(npm *)"),
});
const SANDBOX = fc.record({
  autoAllowBashIfSandboxed: fc.boolean(),
  allowUnsandboxedCommands: fc.boolean(),
  excludedCommands: some("docker *", "npm *"),
});

Deno.test("the sandbox lifts no denial, and what it newly allows runs inside it", async () => {
  await fc.assert(
    fc.property(LINE, SETUP, SANDBOX, fc.constantFrom({}, OUTSIDE), (line, setup, sandbox, input) => {
      const [without, within] = [behavior(line, setup, input), behavior(line, { ...setup, sandbox }, input)];
      if (without === "deny") assert.equal(within, "deny");
      if (within !== "allow" || without === "allow") return;
      assert.ok(sandbox.autoAllowBashIfSandboxed);
      assert.equal(choosePlacement(parseShell(line), input, scope({ sandbox }).sandbox), "inside");
    }),
    { numRuns: 500 },
  );
});

const LOOSE = {
  enabled: false,
  failIfUnavailable: false,
  ...AUTO,
  allowUnsandboxedCommands: true,
  excludedCommands: ["*"],
  bwrapPath: "/work/bwrap",
  filesystem: { allowWrite: ["/"], allow: ["/"], allowRead: ["~/.ssh"] },
  network: { allowedDomains: ["*"] },
  credentials: { preset: "none" },
};

Deno.test("a checkout cannot loosen a sandbox that was turned on outside it, and is told so", async () => {
  const on = { enabled: true, failIfUnavailable: true };
  const outside = fc.constantFrom([[], [], true], [[user(on)], []], [[], [flag(on)]], [[], [managed(on)]]);
  await fc.assert(fc.property(outside, fc.subarray(Object.entries(LOOSE)), ([below, above, byFlag], entries) => {
    const { policy, diagnostics } = merge([...below, project(Object.fromEntries(entries)), ...above], { byFlag });
    assert.deepEqual(policy, merge([...below, ...above], { byFlag }).policy);
    for (const [key] of entries) {
      assert.ok(diagnostics.some(({ message }) => message.startsWith(`sandbox.${key}`)), key);
    }
  }));
});

Deno.test("whose lists count", () => {
  const domains = (name, more) => ({ network: { allowedDomains: [name], ...more } });
  const own = project({ enabled: true, ...domains("p.test") });
  const allowed = (layers, more) => merge(layers, more).policy.network?.allowed;
  assert.deepEqual(allowed([user(domains("u.test")), own]), ["u.test", "p.test"]);
  assert.deepEqual(allowed([own], { byFlag: true, trustsProject: true }), ["p.test"]);
  assert.equal(allowed([own, flag({ allowUnsandboxedCommands: false })], { trustsProject: true }), undefined);
  assert.deepEqual(allowed([user(domains("u.test", { strictAllowlist: true })), own]), ["u.test"]);
  const only = managed(domains("m.test", { allowManagedDomainsOnly: true }));
  assert.deepEqual(allowed([own, flag(domains("f.test")), only]), ["m.test"]);
  const denying = project({ network: { deniedDomains: ["d.test"], ask: [{ domain: ["a.test"] }] } });
  assert.deepEqual(merge([denying, only], { byFlag: true }).policy.network.denied, ["d.test", "a.test"]);
  assert.equal(merge([own, flag({ enabled: false })]).policy, undefined);
  const typo = flag({ enabled: true, ...domains("*", { deniedDomains: ["https://x.test/"] }) });
  assert.deepEqual(merge([typo]).diagnostics.map(({ severity }) => severity), ["error"]);
});

Deno.test("a path is absolute, from home, or from its file's root", () => {
  const filesystem = { allowWrite: ["/a", "//b/", "~/c/**", "./d", "e", "f/*.log"] };
  const paths = (layer) => merge([layer({ enabled: true, filesystem })]).policy.allowWrite;
  assert.deepEqual(paths(project), ["/a", "/b", "/home/c", "/work/d", "/work/e"]);
  assert.deepEqual(paths(user).slice(3), ["/home/.claude/d", "/home/.claude/e"]);
});

Deno.test("the plan follows the settings, the rules and the agent's own denials", () => {
  const filesystem = {
    allowWrite: ["~", "~/state/x", "lock/inner"],
    denyWrite: ["lock", "**/*.sum"],
    denyRead: ["~/private", "**/*.{pem,key}"],
    allowRead: ["~/.ssh", "~/state", "public.pem"],
  };
  const permissions = { deny: ["Read(.env)"], ask: ["Edit(tests/**)"] };
  const { writable, neverWritable, hidden, allowRead, denyRead, denyWrite } = plan({
    sandbox: { filesystem },
    permissions,
    denied: ["Write(docs/**)"],
  });
  assert.deepEqual(writable, ["/work", "/home"]);
  assert.deepEqual(neverWritable, ["/work/lock", "/home/state", "/home/cache", "/work/.claude", "/work/.mcp.json"]);
  assert.deepEqual(hidden, ["/home/state", "/home/private"]);
  assert.ok(!allowRead.includes("/home/state"));
  const files = [".env", "a/b.key", "public.pem", "tests/a", "docs/a", "go.sum", "src/a"];
  const covered = (patterns) => files.filter((file) => covers(patterns, `/work/${file}`));
  assert.deepEqual(covered(denyRead), [".env", "a/b.key"]);
  assert.deepEqual(covered(denyWrite), ["tests/a", "docs/a", "go.sum"]);
});

Deno.test("only an agent that may not edit has a read-only workspace", () => {
  for (
    const setup of [{ mode: "plan" }, { denied: ["Write", "Edit"] }, {
      denied: ["Edit"],
      permissions: { deny: ["Write"] },
    }]
  ) {
    assert.deepEqual(plan(setup).writable, []);
  }
  for (const setup of [{}, { denied: ["Write"] }]) assert.deepEqual(plan(setup).writable, ["/work"]);
});

Deno.test("no list opens deputy's state, the checkout of an agent in a worktree, or a read-only workspace", async () => {
  const paths = some(
    "/",
    "/work",
    "/work/a",
    "/work/.claude",
    "/work/.claude/x",
    "~",
    "~/state",
    "~/state/x",
    "~/cache",
  );
  await fc.assert(fc.property(paths, fc.boolean(), fc.boolean(), (allowWrite, inWorktree, isPlan) => {
    const { writable, neverWritable } = plan({
      sandbox: { filesystem: { allowWrite } },
      worktree: inWorktree ? WORKTREE : undefined,
      mode: isPlan ? "plan" : undefined,
    });
    const depth = (list, path) =>
      Math.max(-1, ...list.filter((one) => within(one, path) !== undefined).map((one) => one.length));
    const canWrite = (path) => depth(writable, path) > depth(neverWritable, path);
    const workspace = inWorktree ? WORKTREE.path : "/work";
    for (const path of ["/home/state/x/y", "/home/cache/y", "/work/.claude/x/y", `${workspace}/.mcp.json`]) {
      assert.ok(!canWrite(path), path);
    }
    assert.equal(canWrite(`${workspace}/a/y`), !isPlan);
    assert.equal(canWrite("/work/a/y"), !isPlan && !inWorktree);
  }));
});

Deno.test("a rule for a command's file does not let it leave the sandbox", () => {
  const setup = (...allow) => ({ sandbox: { allowUnsandboxedCommands: true }, permissions: { allow } });
  assert.equal(behavior("ls > src/o", setup("Edit(src/**)")), "allow");
  assert.equal(behavior("ls > src/o", setup("Edit(src/**)"), OUTSIDE), "deny");
  assert.equal(behavior("ls > src/o", setup("Edit(src/**)", "Bash(ls)"), OUTSIDE), "allow");
});
