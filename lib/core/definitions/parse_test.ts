import assert from "node:assert/strict";
import { fc } from "../../testing/mod.ts";
import { parseJson } from "../documents/json.ts";
import { ruleText } from "../permissions/rule.ts";
import { parseAgentsTable } from "./parse.ts";
import { parseDefinition } from "./parse_text.ts";

const parse = (text, origin = {}) => parseDefinition(text, { path: "agents/stem.md", ...origin });
const file = (...lines) => `---\n${lines.join("\n")}\n---\nBODY\n`;
const withFields = (...lines) => parse(file("name: a", "description: D", ...lines));
const codes = ({ diagnostics }) => diagnostics.map(({ severity, code }) => `${severity} ${code}`);
const toolsOf = ({ definition }) => definition.tools?.map(ruleText) ?? null;

Deno.test("every field is read", () => {
  const parsed = withFields(
    ...["tools: Read", "disallowedTools: Bash(rm *)", "model: opus", "effort: High", "maxTurns: 3"],
    ...["permissionMode: plan", "background: true", "ephemeral: no", "ephemeralTtlMs: '5'", "autoReleaseMs: 0"],
    ...["isolation: worktree", "skills: a, b", "memory: local", "initialPrompt: Go: now", "omitClaudeMd: true"],
    ...["outputSchema: {type: string}", "mcpServers:", "  - db", "  - kit: {command: kit, env: {K: secret}}"],
    ...["hooks:", "  Stop:", "    - hooks:", "        - command: check"],
  );
  const { tools, disallowedTools, hooks, lines, ...rest } = parsed.definition;
  assert.deepEqual(rest, {
    ...{ name: "a", description: "D", source: "project", path: "agents/stem.md", body: "BODY", model: "opus" },
    ...{ effort: "high", maxTurns: 3, permissionMode: "plan", background: true, ephemeral: false, ephemeralTtlMs: 5 },
    ...{ autoReleaseMs: 0, isolation: "worktree", skills: ["a", "b"], memory: "local", initialPrompt: "Go: now" },
    ...{ omitClaudeMd: true, outputSchema: { type: "string" } },
    mcpServers: [{ name: "db", inline: false }, { name: "kit", inline: true }],
  });
  assert.deepEqual([tools[0].origin, ruleText(disallowedTools[0]), lines.model], ["agents/stem.md:4", "Bash(rm *)", 6]);
  assert.deepEqual([hooks[0].command, hooks[0].origin], ["check", "agents/stem.md:26"]);
  assert.deepEqual([parsed.servers.kit.env, parsed.diagnostics], [{ K: "secret" }, []]);
  assert.equal(withFields("outputSchema: s.json").schemaPath, "s.json");
});

const DESCRIPTIONS = [
  ["Use for SQL. Example: joins", "Use for SQL. Example: joins"],
  ["[beta] C# and #tags", "[beta] C# and #tags"],
  ["One\\nTwo", "One\nTwo"],
  ["One\n  and two", "One and two"],
  ["One\n  user: hi\n  assistant: ho", "One\nuser: hi\nassistant: ho"],
  ['One\n<example>\nContext: c\nuser: "hi"\n\n</example>', 'One\n<example>\nContext: c\nuser: "hi"\n\n</example>'],
  ["One <example>\nnote: hi\n</example>", "One <example>\nnote: hi\n</example>"],
  ["|\n  One\n  tools: Bash\n  ---", "One\ntools: Bash\n---"],
  [">-\n  One\n  two", "One two"],
  ['"Say \\"hi\\": now"', 'Say "hi": now'],
  ['"Say "hi" now"', 'Say "hi" now'],
  ["'It's fine'", "It's fine"],
  ["\n  Note: one", "Note: one"],
];

Deno.test("a description means what its author meant", () => {
  for (const [typed, meant] of DESCRIPTIONS) {
    const parsed = parse(file("name: a", `description: ${typed}`, "color: red", "tools: Read"));
    assert.deepEqual([parsed.definition?.description, toolsOf(parsed), codes(parsed)], [meant, ["Read"], []], typed);
  }
});

const LAYOUTS = {
  plain: (text) => text,
  "BOM and CRLF": (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`,
  "blank lines first": (text) => `\n \n${text}`,
  "a longer fence": (text) => text.replace("\n---\nBODY", "\n------ \nBODY"),
  "all indented": (text) => text.replace(/^(?=.)/gm, "  "),
  "indented between the fences": (text) => text.replace(/^(?!---|BODY)(?=.)/gm, "\t"),
  "indented after the first key": (text) => text.replace(/^(?!---|BODY|name)(?=.)/gm, "  "),
  "a title above": (text) => `# Title\n\n${text.replace("\n", "\n\n")}`,
  "no opening fence": (text) => text.slice(4),
};

Deno.test("recovery never loses a restriction", async () => {
  const fields = [
    ...["tools:\n  - Read # reads\n  - Grep", "disallowedTools: Bash", "permissionMode: plan", "maxTurns: 2"],
    ...["isolation: worktree", "hooks:\n  PreToolUse:\n  - hooks: [{command: guard}]", "color: red", "x:\n  y: [z"],
  ];
  const layout = fc.constantFrom(...Object.keys(LAYOUTS));
  const order = fc.shuffledSubarray([...fields, "description"], { minLength: fields.length + 1 });
  await fc.assert(
    fc.property(fc.constantFrom(...DESCRIPTIONS), order, layout, ([typed], order, layout) => {
      const lines = order.map((line) => line === "description" ? `description: ${typed}` : line);
      const parsed = parse(LAYOUTS[layout](file("name: a", ...lines)));
      const { disallowedTools, permissionMode, maxTurns, isolation, hooks, body } = parsed.definition;
      assert.deepEqual(
        [toolsOf(parsed), disallowedTools.map(ruleText), permissionMode, maxTurns, isolation, hooks.length, body],
        [["Read", "Grep"], ["Bash"], "plan", 2, "worktree", 1, "BODY"],
      );
    }),
    { seed: 6, numRuns: 400 },
  );
});

Deno.test("a restriction survives slipping to the right, a rule drawn above it, and JSON", () => {
  const texts = [
    file("description: D", "  tools: Read"),
    file("description:", "  Some words", "  tools: Read"),
    file("model: opus", "  tools: Read"),
    file("description: D", "---", "tools: Read"),
    file('{"description": "D", "tools": ["Read"]}'),
    file("base: &t [Read]", "tools: *t"),
    file("TOOLS:Read"),
    file("tools: Read, Bash", "tools: Read, Write"),
  ];
  for (const text of texts) assert.deepEqual(toolsOf(parse(text)), ["Read"], text);
});

Deno.test("tools are a comma string, a space string or a list", () => {
  const pair = ["Read", "Grep"];
  const rows = [
    ...["Read, Grep", "read GREP", "[Read, Grep]", '"Read", "Grep"', "Read, Grep, # c", "Read,\n  Grep"].map((
      t,
    ) => [t, pair]),
    ...["\n- Read\n- Grep", "\n    - Read\n  - Grep", "\n  - Read, Grep"].map((t) => [t, pair]),
    ...["*", '"*"', "[*]", "\n  - *", "All tools", "* # all"].map((t) => [t, ["*"]]),
    ...["", '""', "[]", "null"].map((t) => [t, []]),
    ["Task(a, b), Bash(git diff:*)", ["Agent(a, b)", "Bash(git diff:*)"]],
    ["[Agent(a, b), Read]", ["Agent(a, b)", "Read"]],
    ["\n  - Bash(git commit -m fix: *)", ["Bash(git commit -m fix: *)"]],
  ];
  for (const [typed, meant] of rows) {
    const parsed = withFields(`tools: ${typed}`);
    assert.deepEqual([codes(parsed), parsed.definition && toolsOf(parsed)], [[], meant], typed);
  }
  assert.equal(toolsOf(withFields()), null);
});

Deno.test("a malformed value or misspelt key is an error with file, line and field", () => {
  const rows = [
    ...["autoReleaseMs: soon", "maxTurns: -1", "maxTurns: 0", "maxTurns: 1.5", "ephemeralTtlMs: 0", "effort: hard"],
    ...[
      "permissionMode: yolo",
      "background: maybe",
      "isolation: remote",
      "memory: all",
      "model: [a]",
      "skills: {a: b}",
    ],
    ...[
      "tools: Bash(git",
      "tools: {write: false}",
      "tools: All tools except Write",
      'tools: "*, !Bash"',
      "tools = Read",
    ],
    ...["disallowedTools: Write/Edit", "disallowedTools: Wrte", "disallowedTools: Bash.", "outputSchema: [1]"],
    ...["mcpServers: {a: {}}", "hooks: {PreToolUse: guard.sh}", "hooks: {pre_tool_use: []}"],
  ].map((line) => [line, /^\w+/.exec(line)[0]]);
  const slips = {
    max_turns: "maxTurns",
    "disallowed-tools": "disallowedTools",
    "allowed-tools": "tools",
    tool: "tools",
  };
  for (const [line, field] of [...rows, ...Object.entries(slips).map(([key, field]) => [`${key}: 1`, field])]) {
    const { definition, diagnostics: [first] } = withFields(line);
    assert.deepEqual(
      [definition, first?.severity, first?.path, first?.line],
      [undefined, "error", "agents/stem.md", 4],
      line,
    );
    assert.ok(`${first.message} ${first.fix}`.includes(field), line);
  }
});

Deno.test("what is odd but harmless loads, with a warning where it could surprise", () => {
  const rows = [
    [withFields("mode: subagent", "path: src"), []],
    [withFields("color: red", "meta:", "  tools: [x", "model:"), []],
    [withFields("disallowedTools: NotebookEdit, MultiEdit, mcp__fs__read, mcp__a__*"), []],
    ...["", "{}", "[]", "{Stop: []}", "{Stop: {}}", "\n  Stop:"].map((hooks) => [withFields(`hooks: ${hooks}`), []]),
    [withFields("hooks:", "  pre: |", "    echo hi"), ["warning foreign-hooks"]],
    [withFields("modell: haiku"), ["warning unknown-key"]],
    [withFields("color: red", "model haiku"), ["warning stray-text"]],
    [parse(file("name: a")), ["warning no-description"]],
    [parse("Only a body."), ["warning no-frontmatter"]],
    [parse(file("name: fork", "description: D")), ["warning reserved-name"]],
  ];
  for (const [i, [parsed, wanted]] of rows.entries()) {
    assert.deepEqual([codes(parsed), parsed.definition?.hooks], [wanted, []], `row ${i}`);
  }
});

Deno.test("what cannot be trusted does not load", () => {
  const rows = [
    ["---\nname: a\ntools: Read\n", "error unclosed-frontmatter"],
    [file('{"tools": "Read"'), "error bad-frontmatter"],
    [file("description: D", "maxTurns: 1", "maxTurns: 9"), "error duplicate-key"],
    [file("name: a:b", "description: D"), "warning bad-name"],
  ];
  for (const [text, code] of rows) assert.deepEqual([parse(text).definition, codes(parse(text))], [undefined, [code]]);
  const { diagnostics } = parse(`${file("description: D")}<!-- actor-contract:start -->\n`);
  assert.deepEqual(diagnostics.map(({ code, line }) => [code, line]), [["actor-contract", 5]]);
});

Deno.test("the name defaults to the file's stem, and a plugin scopes it", () => {
  assert.equal(parse("Body").definition.name, "stem");
  assert.equal(parse(file("name: a"), { plugin: "kit" }).definition.name, "kit:a");
});

Deno.test("a JSON table has the same fields, and needs a description and a prompt", () => {
  const table = (value) => parseAgentsTable(parseJson(JSON.stringify(value, null, 1), "--agents"));
  const [parsed] = table({ a: { description: "D", prompt: "P", tools: ["Read"] } });
  assert.deepEqual([parsed.definition.body, parsed.definition.source, toolsOf(parsed)], ["P", "flag", ["Read"]]);
  assert.deepEqual(codes(table({ a: {} })[0]), ["error no-description", "error no-prompt"]);
  assert.equal(table({ a: { description: "D", prompt: "P", maxTurns: -1 } })[0].diagnostics[0].line, 5);
  assert.throws(() => table([]), /--agents:1/);
  assert.throws(() => table({ a: 1 }), /--agents:2: a must be an object/);
});

Deno.test("any text gives a definition or says why not", async () => {
  const piece = fc.constantFrom(
    ..."---\n|tools: |hooks: |description: |mcpServers: |outputSchema: |name: |Stop: |\n|\n|  |- |&a |*a|!!set |? "
      .split("|"),
    ..."[]{}()\"'|>#,:a1\t\r\0",
  );
  await fc.assert(
    fc.property(fc.array(piece, { maxLength: 25, size: "max" }), (pieces) => {
      const { definition, diagnostics } = parse(file(pieces.join("")));
      assert.ok(definition || diagnostics.length);
      assert.ok(diagnostics.every(({ line }) => line >= 1));
    }),
    { seed: 7, numRuns: 1500 },
  );
});

Deno.test("a megabyte of hostile text takes no time to speak of", () => {
  const many = (unit) => unit.repeat(2 ** 20 / unit.length);
  const texts = [
    `${many(" ")}x`,
    ...[many("tools: *a\n"), many("k: v\n"), `tools: ${many("a,")}`, `tools: ${many("('")}`, `hooks: ${many("[")}`].map(
      (t) => file(t),
    ),
    ...[many("<example>"), `D\n${many(" a\nUser: b\n")}`, `D\n${many(" a\n").slice(0, 3e5)}${"User: b\n".repeat(5e4)}`]
      .map((text) => file(`description: ${text}`)),
    file(`model: "${"a".repeat(5e5)}\n${" k: v\n".repeat(8e4)}`),
    file(many(`hooks: ${"[".repeat(60_000)}\n`)),
    file("description: D") + many("<!--   "),
  ];
  for (const [i, text] of texts.entries()) {
    const started = performance.now();
    parse(text);
    assert.ok(performance.now() - started < 5000, `text ${i}`);
  }
});
