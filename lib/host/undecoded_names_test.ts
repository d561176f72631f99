import assert from "node:assert/strict";
import { Workbench } from "../testing/workbench.ts";
import { requireUtf8Names } from "./undecoded_names.ts";

const ignore = Deno.build.os !== "linux";

Deno.test("a name that is not UTF-8 is refused only where configuration is read from it", { ignore }, () => {
  const cases = {
    "agents/a/$x.md": true,
    "agents/$x/a.MD": true,
    "skills/$x/SKILL.md": true,
    "managed/$x.json": true,
    "agents/$x.txt": false,
    "agents/node_modules/$x.md": false,
    "skills/a/$x.md": false,
    "managed/$x.md": false,
    "agents/\uFFFD.md": false,
  };
  for (const [path, isRefused] of Object.entries(cases)) {
    using bench = new Workbench();
    bench.sh(`x=$(printf 'x\\377'); mkdir -p agents skills managed "$(dirname "${path}")"; touch "${path}"`);
    const folders = { markdown: [bench.path("agents")], skills: [bench.path("skills")], json: [bench.path("managed")] };
    if (isRefused) assert.throws(() => requireUtf8Names(folders), /x\uFFFD.*its name is not UTF-8/, path);
    else assert.doesNotThrow(() => requireUtf8Names(folders), path);
  }
});
