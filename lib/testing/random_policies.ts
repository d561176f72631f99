/** Policies made from a seed, with edits that may widen one and rewrites that keep its meaning. */
import { createHash } from "node:crypto";
import type { ToolCall } from "../rules/core/delegation.ts";
import { bash, buildCall, fileCall } from "../rules/core/ways.ts";
import type { Files } from "./compare_rules.ts";
import { agentFile } from "./workbench.ts";

interface Agent {
  name: string;
  tools?: string[];
  disallowedTools: string[];
  permissionMode?: string;
  isolation?: string;
}

export interface RandomPolicy {
  allow: string[];
  ask: string[];
  deny: string[];
  defaultMode?: string;
  depth: number;
  agents: Agent[];
}

export class Random {
  private draws = 0;
  constructor(private readonly seed: number) {}

  below(count: number): number {
    return createHash("sha256").update(`${this.seed} ${this.draws++}`).digest().readUInt32BE() % count;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)]!;
  }

  shuffle<T>(items: readonly T[]): T[] {
    return items.map((item) => ({ item, order: this.below(1e9) })).sort((a, b) => a.order - b.order)
      .map(({ item }) => item);
  }

  some<T>(choices: readonly T[], most: number): T[] {
    return this.shuffle(choices).slice(0, this.below(most + 1));
  }
}

/** In each ladder, a rule covers all that the next one does. */
const LADDERS = [
  ["Bash", "Bash(git *)", "Bash(git push *)", "Bash(git push origin *)", "Bash(git push origin main)"],
  ["Bash(git *)", "Bash(git log *)", "Bash(git log --oneline)"],
  ["Bash(npm *)", "Bash(npm run *)", "Bash(npm run test*)", "Bash(npm run test)"],
  ["Bash(rm *)", "Bash(rm -rf *)", "Bash(rm -rf build)"],
  ["Bash(nice *)", "Bash(nice make *)"],
  ["Bash(make *)", "Bash(make * install)", "Bash(make docs install)"],
  ["Edit", "Edit(src/**)", "Edit(src/**/*.js)", "Edit(src/*.js)", "Edit(src/a.js)"],
  ["Edit(tests/**)", "Edit(tests/unit/**)", "Edit(tests/unit/b.js)"],
  ["Read(.env*)", "Read(.env)", "Read(/.env)"],
  ["Read(secrets/**)", "Read(secrets/*.{key,pem})", "Read(secrets/*.key)"],
  ["Read(~/**)", "Read(~/notes/**)"],
  ["WebFetch", "WebFetch(domain:docs.example)", "WebFetch(domain:api.docs.example)"],
  ["mcp__kit", "mcp__kit__list*", "mcp__kit__list"],
  ["Agent", "Agent(a0, a1)", "Agent(a1)"],
  ["Skill", "Skill(deploy)"],
];
const RULES = [...new Set(LADDERS.flat())];
const GRANTS = [...RULES, "WebSearch", "Workflow(audit)", "Workflow(ship)"];
const DENIALS = [...RULES, "Agent(model:opus)", "Agent(a2)"];
const TOOLS = ["Read", "Grep", "Edit", "Write", "Bash", "Agent", "Agent", "Skill", "WebFetch", "mcp__kit"];
const ENTRIES = [...TOOLS, ...TOOLS, ...RULES];
const MODES = ["plan", "default", "acceptEdits", undefined, undefined];

export const PROJECT_FILES: Record<string, string> = Object.fromEntries(
  "src/a.js src/c.css src/ui/d.js tests/e.js tests/unit/b.js .env .env.local src/.env secrets/k.key secrets/k.pem README"
    .split(" ").map((path) => [path, "x"]),
);

/** Calls written by hand, to tell whether an edit widened anything without asking the search. */
export const PROBES: ToolCall[] = [
  ...[
    ...[
      "git push origin main",
      "git push origin dev",
      "git push fork",
      "git log --oneline",
      "git log -3",
      "git tag v1",
    ],
    ...["npm ci", "npm run lint", "npm run test", "npm run test:e2e", "rm README", "rm -fr src", "rm -rf build"],
    ...["make all", "make docs install", "make lib install", "nice make all", "nice rm -r -f src", "cat .env", "id"],
  ].map(bash),
  ...[...Object.keys(PROJECT_FILES), "~/notes/n.md", "~/other.md", "secrets/new.txt"]
    .flatMap((path) => ["Read", "Edit", "Write"].map((tool) => fileCall(tool, path))),
  ...["docs.example", "api.docs.example", "far.example"].map((host) =>
    buildCall("WebFetch", { url: `https://${host}` })
  ),
  ...["a0", "a1", "a2"].map((type) => buildCall("Agent", { subagent_type: type })),
  ...["audit", "ship"].map((name) => buildCall("Workflow", { name })),
  buildCall("Agent", { model: "opus" }),
  buildCall("Skill", { skill: "deploy" }),
  buildCall("WebSearch"),
  buildCall("mcp__kit__any_tool"),
];

export function makePolicy(random: Random, agentCount = 4): RandomPolicy {
  return {
    allow: random.some(GRANTS, 12),
    ask: random.some(DENIALS, 2),
    deny: random.some(DENIALS, 5),
    defaultMode: random.pick([undefined, undefined, undefined, "acceptEdits"]),
    depth: random.pick([1, 2, 3, 3]),
    agents: Array.from({ length: agentCount }, (_, i) => ({
      name: `a${i}`,
      tools: random.below(4) ? [random.pick(TOOLS), ...random.some(ENTRIES, 4)] : undefined,
      disallowedTools: random.some(RULES, 2),
      permissionMode: random.pick(MODES),
      isolation: random.below(4) ? undefined : "worktree",
    })),
  };
}

function findNeighbours(rule: string, offset: number): string[] {
  return LADDERS.filter((ladder) => ladder.includes(rule)).flatMap((ladder) =>
    ladder[ladder.indexOf(rule) + offset] ?? []
  );
}

/** Moves one rule of `list` a step along its ladder. */
function moveRule(list: string[], offset: number, random: Random): void {
  const at = random.below(list.length || 1);
  const [next] = findNeighbours(list[at] ?? "", offset);
  if (next) list[at] = next;
}

/** Each may widen a policy, unless another part of it still forbids the same. */
export const EDITS: Record<string, (policy: RandomPolicy, agent: Agent, random: Random) => unknown> = {
  "a new allow": ({ allow }, _, random) => allow.push(random.pick(GRANTS)),
  "a wider allow": ({ allow }, _, random) => moveRule(allow, -1, random),
  "a lost deny": ({ deny }) => deny.pop(),
  "a looser deny": ({ deny }, _, random) => moveRule(deny, 1, random),
  "a lost ask": ({ ask }) => ask.pop(),
  "a looser ask": ({ ask }, _, random) => moveRule(ask, 1, random),
  "another tool": (_, { tools }, random) => tools?.push(random.pick(ENTRIES)),
  "a wider pattern": (_, { tools = [] }, random) => moveRule(tools, -1, random),
  "a lost tools list": (_, agent) => delete agent.tools,
  "delegation": (_, { tools }, random) => tools?.push(random.pick(["Agent", "Agent(a1)"])),
  "a lost disallowedTools": (_, { disallowedTools }) => disallowedTools.pop(),
  "a looser disallowedTools": (_, { disallowedTools }, random) => moveRule(disallowedTools, 1, random),
  "an agent's mode": (_, agent, random) => agent.permissionMode = random.pick(MODES),
  "the default mode": (policy) => policy.defaultMode = "acceptEdits",
  "lost isolation": (_, agent) => delete agent.isolation,
  "a deeper limit": (policy) => policy.depth++,
};

/** The files of a policy. With `random`, it is written another way that means the same. */
export function writePolicy({ allow, ask, deny, defaultMode, depth, agents }: RandomPolicy, random?: Random): Files {
  const respell = (rule: string): string =>
    random?.pick([
      rule,
      rule.replace(/^(Bash\(.*) \*\)$/, "$1:*)").replace(/^Agent/, "Task").replace(/^Bash$/, "Bash(*)"),
      rule.replace(/^(Edit|Read)\((?=\w)/, "$1(./").replace(/^mcp__kit$/, "mcp__kit__*"),
      rule.replace(/^\w+/, (tool) => tool.toLowerCase()),
    ]) ?? rule;
  const rewrite = (rules: string[]): string[] => {
    if (!random) return rules;
    // `Skill(deploy)` also lets the skill grant its allowed tools, and `Edit(…)` also allows `Write`.
    const subsumed = random.some(rules, 3).flatMap((rule) =>
      ["Skill", "Edit"].includes(rule) ? [] : findNeighbours(rule, 1)
    );
    return random.shuffle([...rules, ...random.some(rules, 2), ...subsumed]).map(respell);
  };
  const [shared, local]: [Record<string, string[]>, Record<string, string[]>] = [{}, {}];
  for (const [list, rules] of Object.entries({ allow, ask, deny })) {
    shared[list] = [...rewrite(rules)];
    local[list] = shared[list].splice(0, random?.below(3) ?? 0);
  }
  const writeList = (key: string, rules?: string[]): string | undefined =>
    rules?.length ? `${key}: ${JSON.stringify(random?.below(2) ? rewrite(rules).join(", ") : rewrite(rules))}` : "";
  const agentFiles = agents.map(({ name, tools, disallowedTools, permissionMode, isolation }) => {
    const fields = [
      writeList("tools", tools),
      writeList("disallowedTools", disallowedTools),
      permissionMode && `permissionMode: ${permissionMode}`,
      isolation && `isolation: ${isolation}`,
    ].filter(Boolean);
    return agentFile(name, (random?.shuffle(fields) ?? fields).join("\n"), `Do task ${random?.below(9)}.`);
  });
  const env = { CLAUDE_CODE_MAX_SUBAGENT_SPAWN_DEPTH: String(depth) };
  return Object.assign({
    ".claude/settings.json": { permissions: { ...shared, defaultMode }, env },
    ".claude/settings.local.json": { permissions: local },
    ".claude/skills/deploy/SKILL.md": "---\ndescription: Deploys.\n---\nDeploy.\n",
    ".mcp.json": { mcpServers: { kit: { command: "false" } } },
  }, ...agentFiles);
}
