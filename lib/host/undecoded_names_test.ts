// These start a process, so that they also run on the offline binary, whose runtime would leave such names out.
import assert from "node:assert/strict";
import { BYPASS, runProcess } from "../testing/host_probes.ts";
import { needsBwrap } from "../testing/sandbox_bench.ts";
import { call, Workbench } from "../testing/workbench.ts";

const ignore = Deno.build.os !== "linux";
const DENY_ENV = ["--settings", JSON.stringify({ permissions: { deny: ["Read(.env)"] } })];

function writeUndecoded(bench, path, text = "A") {
  bench.sh(`x=$(printf 'x\\377'); mkdir -p "$(dirname "${path}")"; echo ${text} > "${path}"`);
}

Deno.test("process: a name that is not UTF-8 is refused where configuration is read from it", { ignore }, async () => {
  const cases = {
    "agents/a/$x.md": true,
    "agents/$x/a.MD": true,
    "commands/$x.md": true,
    "rules/$x/a.md": true,
    "skills/$x/SKILL.md": true,
    "agents/$x.txt": false,
    "agents/node_modules/$x.md": false,
    "skills/a/$x.md": false,
    "rules/\uFFFD.md": false,
  };
  for (const [path, isRefused] of Object.entries(cases)) {
    using bench = new Workbench();
    writeUndecoded(bench, `.claude/${path}`);
    const { code, stderr } = await runProcess(bench, { main: ["Done."] });
    assert.deepEqual([code, /x\uFFFD.*its name is not UTF-8/.test(stderr)], [isRefused ? 2 : 0, isRefused], path);
  }
});

Deno.test(
  "process: a link from the configuration to such a name is bad input that names the link",
  { ignore },
  async () => {
    for (const [link, target] of [["agents", "$x"], ["commands", "$x"], ["rules", "$x"], ["CLAUDE.md", "$x/a.md"]]) {
      using bench = new Workbench();
      writeUndecoded(bench, ".claude/$x/a.md");
      bench.sh(`x=$(printf 'x\\377'); ln -s "${target}" .claude/${link}`);
      const { code, stderr } = await runProcess(bench, { main: ["Done."] });
      assert.equal(code, 2, stderr);
      assert.match(stderr, new RegExp(`${link}.*UTF-8`));
    }
  },
);

Deno.test("process: a folder whose name is not UTF-8 hides no denied file from the rules", { ignore }, async () => {
  using bench = new Workbench();
  writeUndecoded(bench, "src/$x/.env", "CANARY");
  const calls = ["grep -r A src", "cat src/*/.e*"].map((command) => call("Bash", { command }));
  const ran = await runProcess(bench, { main: [...calls, "Done."] }, BYPASS, ...DENY_ENV);
  assert.deepEqual(ran.replies().map(({ text }) => /is not UTF-8/.test(text)), [true, true]);
});

Deno.test("process: a filter is not trusted to leave out a name that is not UTF-8", { ignore }, async () => {
  using bench = new Workbench();
  writeUndecoded(bench, "src/$x.pem", "CANARY");
  const main = [call("Bash", { command: "grep -r --exclude='*\uFFFD*' A src" }), "Done."];
  const ran = await runProcess(bench, { main }, "--disallowedTools", "Read(*.pem)");
  assert.match(ran.replies()[0].text, /denied by the rule Read\(\*\.pem\)/);
});

Deno.test("process: sandbox: a folder whose name is not UTF-8 hides no denied file", needsBwrap, async () => {
  using bench = new Workbench();
  writeUndecoded(bench, "src/$x/.env", "CANARY");
  bench.write({ "show.sh": "cat src/*/.env\n" });
  const main = [call("Bash", { command: "sh show.sh" }), "Done."];
  const ran = await runProcess(bench, { main }, BYPASS, "--sandbox", ...DENY_ENV);
  assert.match(ran.replies()[0].text, /not run.*\.env.*UTF-8/);
});
