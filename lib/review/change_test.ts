import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { printLine } from "./core/diff/hunk.ts";
import { parsePatch } from "./core/diff/patch.ts";
import { sortChange } from "./core/coverage.ts";
import { readChange } from "./change.ts";
import { fc } from "../testing/mod.ts";
import { Workbench } from "../testing/workbench.ts";

const LINES = Array.from({ length: 40 }, (_, i) => `line ${i}`);
const textOf = (lines) => lines.map((line) => `${line}\n`).join("");
const BINARY = new Uint8Array([137, 0, 1, 2]);

function repository(files = {}) {
  const w = new Workbench();
  w.write({ "a.py": textOf(LINES), "src/keep": "k\n", ...files });
  w.commit();
  w.sh("git checkout -qb topic");
  return w;
}

const changeIn = (w, text) =>
  readChange(
    { base: "main", sources: { cwd: w.work }, patch: text && { text, name: "p" }, expectChanges: false },
    () => false,
    {
      env: w.env,
    },
  );
const linesIn = ({ files }) =>
  files.flatMap(({ header, hunks }) => [...header, ...hunks.flatMap((h) => h.lines.map(printLine))]);

Deno.test("every line that a commit, the index or the work tree adds or removes is shown", async () => {
  using w = repository();
  const edits = fc.uniqueArray(fc.nat(11), { maxLength: 3 });
  await fc.assert(
    fc.asyncProperty(edits, edits, edits, fc.boolean(), async (committed, staged, onDisk, isMarked) => {
      // An even edit adds a line, and an odd one removes one.
      const write = (some) =>
        w.write({
          "a.py": textOf(LINES.flatMap((line, i) => !some.includes(i) ? line : i % 2 ? [] : [line, `new ${i}`])),
          ".git/info/attributes": isMarked ? "* -diff\n" : "",
        });
      w.sh("git reset -q --hard main");
      write(committed);
      w.sh("git commit -qam c --allow-empty");
      write(staged);
      w.sh("git add a.py");
      write(onDisk);
      const shown = new Set(linesIn(await changeIn(w)).filter((line) => /^[+-][ln]/.test(line)));
      const made = [...committed, ...staged, ...onDisk].map((i) => i % 2 ? `-line ${i}` : `+new ${i}`);
      assert.deepEqual(shown, new Set(made));
    }),
    { seed: 2, numRuns: 20 },
  );
});

Deno.test("a file is shown once when the work tree only adds to its commit", async () => {
  using w = repository();
  w.sh(
    "sed -i.bak 's/line 3$/one/' a.py; git commit -qam c; echo two >> a.py; git add a.py; echo three >> a.py; rm *.bak",
  );
  assert.deepEqual((await changeIn(w)).files.map(({ path, version }) => [path, version]), [["a.py", undefined]]);
});

const COMMIT = "git add -A; git commit -qm c";
const MARK = "echo '*.py -diff' > .gitattributes";
for (
  const [trick, [line, expected = "+EVIL"]] of Object.entries({
    "a binary in its place": [`echo EVIL >> a.py; ${COMMIT}; printf '\\0\\1\\2' > a.py`],
    "a deletion": [`${MARK}; echo EVIL > b.py; ${COMMIT}; rm b.py`],
    "a folder in the place of a staged file": ["echo EVIL > b; git add b; rm b; mkdir b; echo c > b/c"],
    "a renaming": [`echo EVIL >> a.py; ${COMMIT}; git show main:a.py > b.py; rm a.py`],
    "a file that is only out of the index": ["git rm -q --cached a.py", "-line 0"],
    "a mode set back": [`chmod +x a.py; ${COMMIT}; chmod -x a.py; echo x >> a.py`, "new mode 100755"],
    "a sparse checkout": [`${MARK}; mkdir lib; echo EVIL > lib/b.py; ${COMMIT}; git sparse-checkout set src`],
    "a sparse index": [
      `${MARK}; mkdir lib; echo EVIL > lib/b.py; ${COMMIT}; git sparse-checkout set --cone --sparse-index src`,
    ],
    "a size threshold": ["git config core.bigFileThreshold 1; echo EVIL >> a.py"],
    "an encoding": [
      `echo 'b.py -diff working-tree-encoding=UTF-16LE' > .gitattributes; printf 'E\\0V\\0I\\0L\\0\\n\\0' > b.py; ${COMMIT}`,
    ],
    "a replaced object": [
      `echo EVIL >> a.py; ${COMMIT}; git replace $(git rev-parse HEAD:a.py main:a.py); git show main:a.py > a.py`,
    ],
    "a conflict": [
      `echo EVIL >> a.py; ${COMMIT}; git checkout -qb other main; echo x >> a.py; ${COMMIT}; git checkout -q topic; git merge other || git show main:a.py > a.py`,
    ],
    "a filter's name": ["echo '*.py filter=none' > .gitattributes; echo EVIL >> a.py"],
  })
) {
  Deno.test(`${trick} hides no line`, async () => {
    using w = repository();
    w.sh(line);
    assert.ok(linesIn(await changeIn(w)).includes(expected));
  });
}

Deno.test("files behind a filter or LFS are listed, in a patch too", async () => {
  using w = repository({ ".gitattributes": "*.enc filter=rot\n" });
  w.sh("git config filter.rot.clean 'tr A-Z N-ZA-M'");
  w.write({ "b.enc": "EVIL\n", "big.py": "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 5\n" });
  w.commit();
  const listed = async (patch) => {
    const { files, undiffed } = await changeIn(w, patch);
    return sortChange(files, undiffed, { findReason() {} }).skipped.map(({ file }) => file).sort();
  };
  assert.deepEqual([await listed(), await listed(w.sh("git diff main"))], [["b.enc", "big.py"], ["big.py"]]);
});

Deno.test("a file whose edit a filter drops is listed", async () => {
  using w = repository({ ".gitattributes": "*.py filter=drop\n", "same.py": "x\n" });
  w.sh("git config filter.drop.clean 'grep -v EVIL'; echo EVIL >> a.py; touch same.py");
  assert.deepEqual((await changeIn(w)).undiffed.map(({ file }) => file), ["a.py"]);
});

for (const mode of ["000", "444", "111"]) {
  Deno.test(
    `a folder of mode ${mode} is listed, and its files are not deleted`,
    { ignore: Deno.uid() === 0 },
    async () => {
      using w = repository();
      w.sh(`echo EVIL > src/b.py; ${COMMIT}; echo x > src/c.py; chmod ${mode} src`);
      const change = await changeIn(w).finally(() => w.sh("chmod 755 src"));
      assert.deepEqual(change.undiffed, [{ file: "src/", reason: "a folder that cannot be read", kind: "unreadable" }]);
      assert.deepEqual(linesIn(change).filter((line) => /^[+-]\w/.test(line)), ["+EVIL"]);
    },
  );
}

Deno.test("text that a patch calls binary is shown, or refused if it cannot be had", async () => {
  using w = repository({ ".gitattributes": "*.py -diff\nrun -diff\n" });
  using elsewhere = new Workbench();
  w.write({ "a.py": textOf([...LINES, "EDITED"]), run: "ADDED\n", "picture.png": BINARY });
  w.sh("git add -N .");
  for (const flag of ["", "--binary"]) {
    const change = await changeIn(w, w.sh(`git diff ${flag} main`));
    assert.deepEqual(linesIn(change).filter((line) => /^[+-]\w/.test(line)), ["+EDITED", "+ADDED"]);
    assert.deepEqual(change.files.filter(({ binary }) => binary).map(({ path }) => path), ["picture.png"]);
  }
  assert.ok(linesIn(await changeIn(elsewhere, w.sh("git diff --binary main run"))).includes("+ADDED"));
  assert.equal((await changeIn(elsewhere, w.sh("git diff main picture.png"))).files[0].binary, true);
  await assert.rejects(changeIn(elsewhere, w.sh("git diff main")), /p: a\.py is text.*--text/);
});

Deno.test("a patch that is cut anywhere but between files or hunks is refused", () => {
  using w = repository({ moved: textOf(LINES.map((line) => `${line}!`)), edited: textOf(LINES).toUpperCase() });
  w.write({ empty: "", picture: BINARY, tail: "no break", "a.py": textOf(["first", ...LINES, "last"]) });
  w.sh("mv moved there; mv edited renamed; echo x >> renamed; chmod +x src/keep; git add -A");
  const patch = w.sh("git diff --cached --binary main");
  for (let end = 1; end <= patch.length; end++) {
    const [kept, rest] = [patch.slice(0, end), patch.slice(end)];
    const isBetween = /^(diff --git|$)/.test(rest) && kept.endsWith("\n");
    // What comes before these is a whole patch too.
    const mayPass =
      /^(@@ -|literal |\\ No)/.test(rest) && /\n([ +].*|)\n$/.test(kept) && !/\n\+\+\+ .*\n$/.test(kept) ||
      kept.endsWith("end of file");
    if (isBetween) parsePatch(kept, "p");
    else if (!mayPass) {
      assert.throws(() => parsePatch(kept, "p"), { name: "BadInput" }, JSON.stringify(kept.slice(-80)));
    }
  }
});

for (const [kind, ending] of [["LF", "\n"], ["CRLF", "\r\n"]]) {
  for (const isCommitted of [true, false]) {
    Deno.test(`a patch of ${kind} text must give its blob (committed: ${isCommitted})`, async () => {
      using w = repository({ "b.py": LINES.join(ending) });
      w.write({ "b.py": ["first é ", ...LINES, "last"].join(ending) });
      if (isCommitted) w.commit();
      const patch = w.sh("git diff main");
      w.sh("git checkout -qf main");
      const forms = [patch, `${patch}\n \n\t\r\n`, patch.replace(/\r?\n/g, "\r\n"), patch.replaceAll("\r", "")];
      for (const form of isCommitted ? [...forms, patch.replace("é ", "é")] : forms) {
        assert.equal((await changeIn(w, form)).files[0].hunks.length, 2);
      }
      const cut = patch.slice(0, patch.lastIndexOf("@@ -"));
      await assert.rejects(changeIn(w, cut), { name: "BadInput", message: /b\.py does not give the blob/ });
    });
  }
}

Deno.test("a patch of Latin-1 text is taken whole, and refused when cut", async () => {
  const latin = (lines) => Buffer.from(textOf(lines), "latin1");
  using w = repository({ "b.py": latin(["é", ...LINES]) });
  w.write({ "b.py": latin(["è", "é", ...LINES, "à"]) });
  const patch = w.sh("git diff main");
  assert.equal((await changeIn(w, patch)).files.length, 1);
  await assert.rejects(changeIn(w, patch.slice(0, patch.lastIndexOf("@@ -"))), /does not give the blob/);
});

for (const order of ["LE", "BE"]) {
  const utf16 = (lines) => {
    const bytes = Buffer.from(`\ufeff${textOf(lines)}`, "utf16le");
    return order === "BE" ? bytes.swap16() : bytes;
  };
  for (
    const [route, [files, line, expected]] of Object.entries({
      "a new file": [{ "new.ps1": utf16(["EVIL"]) }, "true", "+EVIL"],
      "an edit": [{ "b.ps1": utf16([...LINES, "EVIL"]) }, "true", "+EVIL"],
      "a renaming": [{ "b.ps1": utf16([...LINES, "EVIL"]) }, "mv b.ps1 c.ps1", "+EVIL"],
      "a deletion": [{}, "rm b.ps1", "-line 0"],
      "a change of encoding": [{ "a.py": utf16([...LINES, "EVIL"]) }, "true", "+EVIL"],
    })
  ) {
    Deno.test(`${route} in UTF-16${order} is shown from the work tree, a commit and a patch`, async () => {
      using w = repository({ "b.ps1": utf16(LINES) });
      w.write(files);
      w.sh(line);
      assert.ok(linesIn(await changeIn(w)).includes(expected), "work tree");
      w.commit();
      assert.ok(linesIn(await changeIn(w)).includes(expected), "commit");
      for (const flag of ["", "--binary", "--text"]) {
        assert.ok(linesIn(await changeIn(w, w.sh(`git diff ${flag} main`))).includes(expected), `diff ${flag}`);
      }
    });
  }
}

for (
  const [kind, line] of Object.entries({ untracked: "true", committed: COMMIT, edited: `${COMMIT}; echo x >> b.py` })
) {
  Deno.test(`a file that cannot be read is listed (${kind})`, { ignore: Deno.uid() === 0 }, async () => {
    using w = repository();
    w.sh(`echo EVIL > b.py; ${line}; chmod 000 b.py`);
    assert.deepEqual((await changeIn(w)).undiffed, [{
      file: "b.py",
      reason: "a file that cannot be read",
      kind: "unreadable",
    }]);
  });
}
