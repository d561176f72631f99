import assert from "node:assert/strict";
import { call, Workbench } from "../testing/workbench.ts";

const EDITS = ["--permission-mode", "acceptEdits"];
const write = (file_path, content = "new") => call("Write", { file_path, content });
const bash = (command) => call("Bash", { command });
const printing = (output) => `echo '${JSON.stringify(output)}'`;
const specific = (fields) => printing({ hookSpecificOutput: fields });
const table = (event, ...hooks) => ({ hooks: { [event]: [{ hooks }] } });
const settings = (value) => ["--settings", JSON.stringify(value)];
const on = (event, ...hooks) => settings(table(event, ...hooks));
const guard = (...hooks) => on("PreToolUse", ...hooks);
const made = (w, ...names) => names.filter((name) => w.has(name));

Deno.test("a hook with args gets them as they are, and hooks that differ only in args both run", async () => {
  using w = new Workbench();
  w.write({ "guard.sh": `printf %s "$2" > seen; if grep -q "$1"; then exit 2; fi` });
  const against = (name) => ({ command: "sh", args: ["${CLAUDE_PROJECT_DIR}/guard.sh", name, "$(touch ran) *"] });
  const main = [write("a.lock"), write("b.lock"), write("notes", "$(touch ran)"), "Done."];
  await w.run({ main }, ...EDITS, ...guard(against("a.lock"), against("b.lock")));
  assert.deepEqual(made(w, "a.lock", "b.lock", "notes", "ran"), ["notes"]);
  assert.equal(w.read("seen"), "$(touch ran) *");
});

Deno.test("a guard whose program is missing denies", async () => {
  using w = new Workbench();
  await w.run({ main: [write("a"), "Done."] }, ...EDITS, ...guard({ command: "no-such-guard", args: [] }));
  assert.ok(!w.has("a"));
});

Deno.test("under an if, an allow needs every command to match, and a block needs one", async () => {
  using w = new Workbench();
  const allow = { if: "Bash(mkdir *)", command: specific({ permissionDecision: "allow" }) };
  const main = [bash("mkdir a"), bash("touch b"), bash("mkdir c && touch d"), "Done."];
  await w.run({ main }, ...guard(allow));
  assert.deepEqual(made(w, "a", "b", "c", "d"), ["a"]);

  const again = [bash("touch e"), bash("touch f; mkdir g"), write("src/h"), write("i"), "Done."];
  const blocks = ["Bash(mkdir *)", "Edit(src/**)", "Read(i)"].map((rule) => ({ if: rule, command: "exit 2" }));
  await w.run({ main: again }, ...EDITS, ...guard(...blocks));
  assert.deepEqual(made(w, "e", "f", "g", "src/h", "i"), ["e", "i"]);
});
