import assert from "node:assert/strict";
import { call, Workbench } from "../../testing/workbench.ts";

/** How many gits each kind of review starts, when the change has `count` files of each kind. */
async function countGits(count) {
  using w = new Workbench();
  const each = (make) => Object.assign({}, ...Array.from({ length: count }, (_, i) => make(i)));
  const files = (version) =>
    each((i) => ({
      [`edited${i}.py`]: `x = ${i}\ny = ${version}\n`,
      [`picture${i}.png`]: new Uint8Array([0, 1, 2, 3, 4, 5, i, version]),
      [`wide${i}.txt`]: new Uint8Array([255, 254, 97 + i, 0, 48 + version, 0, 10, 0]),
      [`.claude/notes/${i}.md`]: `note ${i} ${version}\n`,
      [`package${i}/yarn.lock`]: `# ${i} ${version}\n`,
    }));
  const settings = { deputy: { review: { skipGenerated: true } } };
  w.write({ ".gitattributes": "*.py -diff\n", ".claude/settings.json": settings }, files(1));
  w.write(each((i) => ({ [`gone${i}.py`]: `gone ${i}\n`, [`old${i}.py`]: `moved ${i}\n`.repeat(20) })));
  w.commit();
  w.sh("rm gone* old*");
  w.write(files(2), each((i) => ({ [`new${i}.py`]: `${`moved ${i}\n`.repeat(20)}more\n` })));
  w.sh("git add -A; git commit -qm change; git diff HEAD~ > ../patch");
  w.write({ "../bin/git": `#!/bin/sh\necho >> ${w.path("../gits")}\nexec ${w.sh("command -v git").trim()} "$@"\n` });
  w.sh("chmod +x ../bin/git");

  const paths = Object.keys(each((i) => ({ [`edited${i}.py`]: 1, [`gone${i}.py`]: 1 })));
  const findings = paths.map((file) => ({ file, line: 1, severity: "minor", note: `Look at ${file}.` }));
  const script = w.script({ "diff-reviewer": [call("StructuredOutput", { approve: true, findings })] });
  const env = { ...w.env, PATH: `${w.path("../bin")}:${w.env.PATH}` };
  const counts = [];
  for (const flags of [["--out", "json=../last"], ["--previous", "../last"], ["--diff", "../patch"]]) {
    w.write({ "../gits": "" });
    const args = ["review", "--base", "HEAD~", "--format", "json", ...script, ...flags];
    const { stdout, stderr } = await w.spawn(args, { env }).done;
    assert.equal(stdout && JSON.parse(stdout).review?.findings.length, paths.length, stderr + stdout);
    counts.push(w.read("../gits").length);
  }
  return counts;
}

Deno.test("a review starts as many gits for many files as for few", async () => {
  assert.deepEqual(await countGits(6), await countGits(2));
});
