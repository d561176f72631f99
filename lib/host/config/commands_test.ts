import assert from "node:assert/strict";
import { Workbench } from "../../testing/workbench.ts";
import { Commands } from "./commands.ts";
import { CHECKOUT } from "./project_files.ts";

const dirsOf = (bench) => [{ source: "user", dir: bench.work, commands: [bench.work], skills: [], files: CHECKOUT }];

Deno.test("when only managed rules count, a command pre-approves nothing", async () => {
  using bench = new Workbench();
  bench.write({ "go.md": "---\nallowed-tools: Bash\n---\nGo." });
  for (const managedRulesOnly of [false, true]) {
    const { command, warnings } = (await Commands.read(dirsOf(bench), { managedRulesOnly })).load("go");
    assert.deepEqual([command.allowedTools.length, warnings.length], managedRulesOnly ? [0, 1] : [1, 0]);
  }
});

Deno.test("a file past a limit, or changed since it was listed, is named and does not run", async () => {
  using bench = new Workbench();
  bench.write({ "go.md": "Go.", "big.md": "x".repeat(2 ** 20 + 1), [`${"d/".repeat(11)}deep.md`]: "Deep." });
  const commands = await Commands.read(dirsOf(bench));
  assert.deepEqual(commands.diagnostics.map(({ code }) => code), ["too-deep", "unreadable"]);
  assert.throws(() => commands.load("big"), /limit of 1 MiB/);
  assert.throws(() => commands.load("go", "another digest"), /has changed/);
});
