/** The real Agent SDK drives deputy. The model's turns are scripted. */
import assert from "node:assert/strict";
import { SdkClient } from "../../testing/sdk_client.ts";
import { call, Workbench } from "../../testing/workbench.ts";

const bash = (command) => call("Bash", { command });
const journalOf = (bench) => bench.read("../run.jsonl");

/** The replay has none of the program's code. */
async function assertReplays(bench, results) {
  const { stdout, stderr } = await bench.cli(["replay", "../run.jsonl"]);
  const events = stdout.trim().split("\n").map((line) => JSON.parse(line));
  assert.deepEqual(events.filter(({ type }) => type === "result"), results, stderr);
}

Deno.test("process: a program of the Agent SDK", async (t) => {
  using client = new SdkClient();

  await t.step("its hooks, approvals and tools answer for every queued prompt, and all replays", async () => {
    using bench = new Workbench();
    bench.write({ "sub/a.txt": "a", ".claude/commands/greet.md": "Greet $ARGUMENTS." });
    const script = {
      main: [bash("cd sub"), call("mcp__own__double", { n: 21 }), "ONE", bash("touch asked"), bash("touch no"), "TWO"],
    };
    const { results, log, thrown, offered } = await client.run(bench, script, async ({ sdk, z, converse }) => {
      const log = [];
      const note = (input, id) => (log.push([input.hook_event_name, input.tool_name, typeof id].join()), {});
      const double = sdk.tool("double", "Doubles.", { n: z.number() }, ({ n }) => (
        { content: [{ type: "text", text: `DOUBLED-${2 * n}` }] }
      ));
      let offered;
      const each = async (_, query) =>
        offered ??= await Promise.all([query.supportedCommands(), query.supportedModels(), query.mcpServerStatus()]);
      const seen = await converse(["One.", "/greet Ada"], {
        mcpServers: { own: sdk.createSdkMcpServer({ name: "own", tools: [double] }) },
        allowedTools: ["mcp__own__double"],
        hooks: {
          SessionStart: [{ hooks: [note] }],
          SessionEnd: [{ hooks: [note] }],
          PreToolUse: [{ matcher: "mcp__own__.*", hooks: [note] }],
        },
        canUseTool: (_, { command }) =>
          command === "touch no"
            ? { behavior: "deny", message: "Not that." }
            : { behavior: "allow", updatedInput: { command: command.replace("asked", "changed") } },
      }, { each });
      return { ...seen, log, offered };
    });
    assert.equal(thrown, undefined);
    assert.deepEqual(results.map((one) => [one.result, one.num_turns, one.permission_denials.length]), [
      ["ONE", 3, 0],
      ["TWO", 3, 1],
    ]);
    assert.deepEqual(log, ["SessionStart,,undefined", "PreToolUse,mcp__own__double,string", "SessionEnd,,undefined"]);
    assert.deepEqual(["changed", "asked", "no"].map((name) => bench.has(`sub/${name}`)), [true, false, false]);
    const [commands, models, [server]] = offered;
    assert.deepEqual([commands[0].name, server.status, server.tools[0].name], ["greet", "connected", "double"]);
    assert.ok(models.some(({ value }) => value === "haiku"));
    assert.match(journalOf(bench), /DOUBLED-42[^]*Greet Ada\./);
    await assertReplays(bench, results);
    assert.match((await bench.cli(["report", "../run.jsonl"])).stdout, /ONE[^]*Greet Ada/);
  });

  await t.step("a guard that throws or times out denies, and is told of the timeout", async () => {
    using bench = new Workbench();
    const script = { main: [bash("touch throws"), bash("touch hangs"), bash("touch asks"), "Done."] };
    const { results, wasCancelled } = await client.run(bench, script, async ({ converse }) => {
      let wasCancelled = false;
      const guard = ({ tool_input: { command } }, _, { signal }) => {
        if (command.includes("throws")) throw new Error("the guard broke");
        if (command.includes("asks")) return {};
        return new Promise(() => signal.addEventListener("abort", () => wasCancelled = true));
      };
      const seen = await converse("Go.", {
        allowedTools: ["Bash(touch throws)", "Bash(touch hangs)"],
        hooks: { PreToolUse: [{ hooks: [guard], timeout: 2 }] },
        canUseTool: () => Promise.reject(new Error("the approver broke")),
      });
      return { ...seen, wasCancelled };
    });
    const reasons = results[0].permission_denials.map(({ reason }) => reason).join("\n");
    assert.match(reasons, /the guard broke[^]*2 s[^]*the approver broke/);
    assert.deepEqual([wasCancelled, ...["throws", "hangs", "asks"].filter((name) => bench.has(name))], [true]);
  });

  await t.step("stop_task ends a child, and an interrupt ends a turn with its children", async () => {
    using bench = new Workbench();
    const delegate = call("Agent", { subagent_type: "slow", description: "Wait.", prompt: "Wait." });
    const script = { main: [delegate, delegate, "AFTER"], slow: [{ text: "Late.", delayMs: 60_000 }] };
    const { results, thrown } = await client.run(
      bench,
      script,
      ({ converse }) =>
        converse(["One.", "Two."], { agents: { slow: { description: "Slow.", prompt: "Be slow." } } }, {
          waits: true,
          each: ({ subtype, task_id }, query) =>
            subtype === "task_started" && (task_id === "0.1" ? query.stopTask(task_id) : query.interrupt()),
        }),
    );
    assert.deepEqual([thrown, ...results.map((one) => one.terminal_reason)], [
      undefined,
      "aborted_tools",
      "completed",
    ]);
    await assertReplays(bench, results);
  });

  await t.step("an interrupt cancels an open approval, which is not reported as the program's refusal", async () => {
    using bench = new Workbench();
    const { results } = await client.run(bench, { main: [bash("touch a")] }, ({ converse }) => {
      let running;
      const canUseTool = () => new Promise(() => running.interrupt());
      return converse(["One."], { canUseTool }, { waits: true, each: (_, query) => running = query });
    });
    assert.deepEqual([results[0].terminal_reason, bench.has("a")], ["aborted_tools", false]);
    assert.match(results[0].permission_denials[0].reason, /stopped before canUseTool answered/);
  });

  await t.step("an approval may add a rule or interrupt, and the mode changes only as far as allowed", async () => {
    using bench = new Workbench();
    const write = call("Write", { file_path: "written", content: "" });
    const script = { main: [bash("touch a"), bash("touch b"), bash("mkdir c"), write, "Done."] };
    const { results, messages, asked, errors } = await client.run(bench, script, async ({ converse }) => {
      const [asked, errors] = [[], []];
      const rules = [{ toolName: "Bash", ruleContent: "touch:*" }];
      const updatedPermissions = [{ type: "addRules", behavior: "allow", rules, destination: "session" }];
      const canUseTool = (_, { command }) =>
        asked.push(command) === 1
          ? { behavior: "allow", updatedPermissions }
          : { behavior: "deny", message: "Stop.", interrupt: true };
      const each = async ({ result_index }, query) => {
        if (result_index !== 0) return;
        await query.setPermissionMode("bypassPermissions").catch(({ message }) => errors.push(message));
        await query.setModel("opus").catch(({ message }) => errors.push(message));
        await query.rewindFiles("id").catch(({ message }) => errors.push(message));
        await query.setPermissionMode("acceptEdits");
        await query.setModel("haiku");
      };
      const options = { canUseTool, settings: { deniedModels: ["opus"] }, settingsDelivery: "initialize" };
      return { ...await converse(["One.", "Two."], options, { each, waits: true }), asked, errors };
    });
    assert.deepEqual(asked, ["touch a", "mkdir c"]);
    assert.deepEqual(results.map((one) => one.terminal_reason), ["aborted_tools", "completed"]);
    assert.deepEqual(["a", "b", "c", "written"].filter((name) => bench.has(name)), ["a", "b", "written"]);
    assert.match(errors.join("\n"), /allowDangerouslySkipPermissions.*\n.*deniedModels.*\n.*rewind_files/);
    assert.match(results[1].agents[0].model, /haiku/);
    const inits = messages.filter(({ subtype }) => subtype === "init");
    assert.deepEqual(inits.map(({ model, permissionMode }) => [/haiku/.test(model), permissionMode]), [[
      false,
      "default",
    ], [true, "acceptEdits"]]);
    await assertReplays(bench, results);
  });

  await t.step("a server in the program may gain a tool, and a later query resumes the session", async () => {
    using bench = new Workbench();
    const script = { main: [call("mcp__own__grow"), call("mcp__own__grown"), "Done."] };
    const [first, second] = await client.run(bench, script, async ({ sdk, converse }) => {
      const says = (text) => ({ content: [{ type: "text", text }] });
      const options = () => {
        const grow = () => (own.instance.registerTool("grown", {}, () => says("GROWN")), says("Grew."));
        const own = sdk.createSdkMcpServer({ name: "own", tools: [sdk.tool("grow", "Adds a tool.", {}, grow)] });
        return { mcpServers: { own }, allowedTools: ["mcp__own"] };
      };
      const first = await converse("One.", options());
      return [first, await converse("Two.", { ...options(), resume: first.results[0].session_id })];
    });
    assert.match(JSON.stringify(first.messages), /GROWN/);
    assert.deepEqual([second.thrown, second.results[0].session_id], [undefined, first.results[0].session_id]);
  });

  await t.step("each option runs, warns or is refused by name", async () => {
    using bench = new Workbench();
    const { accepted, refused } = await client.run(bench, { main: ["Done."] }, async ({ converse }) => ({
      refused: await converse("Go.", { toolAliases: { Bash: "mcp__a__b" } }),
      accepted: await converse("Go.", {
        systemPrompt: { type: "preset", preset: "claude_code", append: "APPENDED", excludeDynamicSections: true },
        additionalDirectories: [".."],
        tools: { type: "preset", preset: "claude_code" },
        disallowedTools: ["Bash", "Write"],
        settingSources: [],
        skills: [],
        title: "titled",
        effort: "low",
        thinking: { type: "adaptive" },
        fallbackModel: "haiku",
        maxTurns: 2,
        permissionMode: "bypassPermissions",
        allowDangerouslySkipPermissions: true,
        permissionPrompts: "none",
        strictMcpConfig: true,
        enableFileCheckpointing: true,
        includePartialMessages: true,
        hooks: { Notification: [{ hooks: [() => ({})] }], Stop: [{ hooks: [() => ({})], onFailure: "block" }] },
      }),
    }));
    assert.match(refused.thrown, /toolAliases is not supported/);
    assert.deepEqual([accepted.thrown, accepted.results[0].result], [undefined, "Done."]);
    const init = accepted.messages.find(({ subtype }) => subtype === "init");
    assert.deepEqual([init.session_name, init.tools.includes("Bash")], ["titled", false]);
    for (const name of ["excludeDynamicSections", "Notification", "CHECKPOINTING"]) {
      assert.match(accepted.stderr, RegExp(name));
    }
    assert.match(journalOf(bench), /APPENDED/);
  });
});
