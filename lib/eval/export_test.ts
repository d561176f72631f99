import assert from "node:assert/strict";
import { Workbench } from "../testing/workbench.ts";
import { ExportPool } from "./export_pool.ts";

Deno.test("an export that is used again is like a new one, whatever was done to it, and keeps equal files", async () => {
  using w = new Workbench();
  w.write({
    same: "same",
    edited: "kept",
    hidden: "kept",
    deleted: "kept",
    "turns/folder": "old",
    ".gitignore": "*.log",
  });
  w.commit();
  const commit = (name) =>
    w.sh(
      `git add -A; git update-index --add --cacheinfo 160000,${
        "1".repeat(40)
      },module; git commit -qm ${name}; git tag ${name}`,
    );
  w.write({ "price.py": "bug" });
  commit("bug");
  w.sh("rm -r turns");
  w.write({ "price.py": "THE_FIX", "later/test.py": "THE_FIX", turns: "THE_FIX" });
  commit("fix");
  const change = (tag) => {
    const [base, head] = w.sh(`git rev-parse ${tag}~ ${tag}`).split("\n");
    return { kind: "commits", repo: w.work, base, head };
  };
  const describe = (dir) =>
    w.sh(`cd ${dir}; find . -name .git -prune -o -print | sort; grep -r --exclude-dir=.git '' . | sort; ls -A module
      git status --short; git ls-files -v; git cat-file --batch-all-objects --batch-check`);

  const [used, fresh] = [2, 1].map((size) => new ExportPool(size, "/suite.yaml", w.env));
  try {
    const before = await used.lend(change("fix"), (dir) => {
      w.sh(`cd ${dir}; git update-index --skip-worktree hidden; rm deleted; git init -q nested
        for file in edited hidden new run.log module/.git; do printf left > $file; done`);
      return Deno.statSync(`${dir}/same`).mtime;
    });
    const again = await used.lend(change("bug"), (dir) => [describe(dir), Deno.statSync(`${dir}/same`).mtime]);
    assert.deepEqual(again, [await fresh.lend(change("bug"), describe), before]);
    assert.doesNotMatch(again[0], /THE_FIX|left/);
  } finally {
    await Promise.all([used.close(), fresh.close()]);
  }
});
