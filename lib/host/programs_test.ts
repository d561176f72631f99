import assert from "node:assert/strict";
import { call, Workbench } from "../testing/workbench.ts";
import { findProgram, spawnDetached } from "./programs.ts";

function plant(w, ...paths) {
  for (const path of paths) {
    w.write({ [path]: `#!/bin/sh\necho ${path} | tee -a ${w.path("../ran")}\n` });
    Deno.chmodSync(w.path(path), 0o755);
  }
}

Deno.test("a review runs no git of the checkout, whatever PATH leads there", async () => {
  using w = new Workbench();
  w.write({ "a.txt": "one\n" });
  w.commit();
  plant(w, "git", "bin/git", "node_modules/.bin/git");
  const PATH = `.::bin:${w.path("node_modules/.bin")}:${w.env.PATH}`;
  const script = w.script({ "diff-reviewer": [call("StructuredOutput", { approve: true, findings: [] })] });
  const { code, stderr } = await w.spawn(["review", "--base", "HEAD", ...script], { env: { ...w.env, PATH } }).done;
  assert.deepEqual([code, w.has("../ran")], [0, false], stderr);
});

Deno.test("a user's program is found by its path or an absolute entry of PATH, and by no relative one", async () => {
  using w = new Workbench();
  plant(w, "tool", "node_modules/.bin/tool");
  const run = async (program, PATH) => {
    const child = spawnDetached([program], {
      cwd: w.path("."),
      env: { PATH: `${PATH}:/usr/bin:/bin` },
      stdout: "piped",
    });
    return new TextDecoder().decode((await child.output()).stdout).trim();
  };
  assert.equal(await run("./tool", ""), "tool");
  assert.equal(await run("tool", `.:${w.path("node_modules/.bin")}`), "node_modules/.bin/tool");
  await assert.rejects(run("tool", ".:node_modules/.bin:"), /tool is not on the PATH/);
});

Deno.test("a file that cannot be run does not hide a program later in PATH", () => {
  using w = new Workbench();
  w.write({ "first/tool": "text" });
  plant(w, "second/tool");
  assert.equal(findProgram("tool", { PATH: `${w.path("first")}:${w.path("second")}` }), w.path("second/tool"));
});
