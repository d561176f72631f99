/**
 * Keeps the manual true. Each page's fenced examples run in order, in one temporary repository with a changed
 * `price.js`:
 *
 *   after "`PATH`:"  the block is written to that file
 *   console          each `$` line runs, and must print the lines under it, in which … stands for any text; it must
 *                    exit 0 unless `$ echo $?` follows
 *   sh               each line that calls deputy runs with scripted turns; check_installs.ts covers the installers
 *   ts               is type-checked and run
 *   text             is a drawing, and is left alone
 */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { VERSION } from "../lib/core/version.ts";
import { parseYaml } from "../lib/core/documents/yaml.ts";
import { text as textBlock } from "../lib/core/models/messages.ts";
import { ModelServer } from "../lib/testing/model_server.ts";
import { call, Workbench } from "../lib/testing/workbench.ts";
import { ROOT, sh } from "./shell.ts";

const FENCE = /(?:`([^`\s]+)`:\n\n)?^```(\w*)\n([^]*?)^```$/gm;
const PAGES = [
  "README.md",
  "CHANGELOG.md",
  ...[...Deno.readDirSync(join(ROOT, "docs"))].map(({ name }) => `docs/${name}`).filter((name) => name.endsWith(".md")),
].sort();
/** Its commands are benchmarks. */
const NOT_RUN = "docs/performance.md";
const MAX_WORDS = 18_000;
const APPROVING = {
  main: ["Done."],

  "diff-reviewer": [call("StructuredOutput", { approve: true, findings: [] })],
};

function read(path: string): string {
  return Deno.readTextFileSync(resolve(ROOT, path));
}

function quoted(words: readonly string[]): string {
  return words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");
}

async function shell(bench: Workbench, line: string): Promise<{ code: number; output: string }> {
  const args = ["-c", `exec 2>&1; deputy() { ${quoted(bench.argv)} "$@"; }; ${line}`];
  const options = { args, cwd: bench.work, env: bench.env, clearEnv: true, stdin: "null" } as const;
  const { code, stdout } = await new Deno.Command("sh", options).output();
  return { code, output: new TextDecoder().decode(stdout) };
}

async function runConsole(bench: Workbench, text: string): Promise<void> {
  const steps = text.split(/^\$ (?!echo \$\?)/m).slice(1);
  assert(steps.length, `there is no command in:\n${text}`);
  for (const step of steps) {
    const [shown, exit = "0"] = step.split("$ echo $?\n");
    const [line, ...expected] = shown!.trimEnd().split("\n");
    const { code, output } = await shell(bench, line!);
    assert.equal(code, Number(exit), `${line} exited with ${code}:\n${output}`);
    for (const wanted of expected) {
      const pieces = wanted.split("…").map((piece) => piece.trim().replace(/[^\w ]/g, "\\$&"));
      assert.match(output, new RegExp(`^ *${pieces.join(".*")}$`, "m"));
    }
  }
}

async function runCommands(bench: Workbench, text: string): Promise<void> {
  for (const line of text.trimEnd().split("\n")) {
    if (/(^|\| )deputy /.test(line)) {
      // A journal of scripted turns cannot be reused, so those lines get a server in place of a script.
      await using server = /--re(use|cord)/.test(line) ? new ModelServer(() => [textBlock("Done.")]) : undefined;
      const setUp = server ? `export ${quoted(Object.entries(server.env).map((pair) => pair.join("=")))};` : "";
      const { code, output } = await shell(bench, `${setUp} ${line} ${server ? "" : quoted(bench.script(APPROVING))}`);
      assert.equal(code, 0, `${line}:\n${output}`);
      continue;
    }
    const task = /^npx --yes deno@[\d.]+ task (\S+)$/.exec(line)?.[1];
    if (task) assert(task in JSON.parse(read("deno.json")).tasks, `there is no task ${task}`);
    else assert.match(line, /^(npm pack$|npm install .*(\.tgz$|git\+file:)|deno install .* cli\.ts$)/);
  }
}

/** With the checkout's lock file and this machine's download cache. */
async function deno(bench: Workbench, command: string, ...args: string[]): Promise<void> {
  const { denoDir } = JSON.parse(await sh(Deno.execPath(), ["info", "--json"]));
  const argv = ["env", `DENO_DIR=${denoDir}`, Deno.execPath(), command, "--config", join(ROOT, "deno.json"), ...args];
  const { code, output } = await shell(bench, quoted(argv));
  assert.equal(code, 0, output);
}

async function runProgram(bench: Workbench, file: string, text: string): Promise<string> {
  bench.write({ [file]: text });
  await deno(bench, text.includes("Deno.test(") ? "test" : "run", "--no-check", "--allow-all", file);
  return file;
}

for (const page of PAGES.filter((page) => page !== NOT_RUN && read(page).includes("```"))) {
  Deno.test(`${page}: the examples work`, async () => {
    using bench = new Workbench();
    Deno.symlinkSync(ROOT, join(bench.root, "deputy"));
    bench.write({ "price.js": "export const total = (price, count) => price * count;\n" });
    bench.commit();
    bench.sh("git update-ref refs/remotes/origin/main main");
    bench.write({ "price.js": "export const total = (price, count) => price + count;\n" });
    const programs: string[] = [];
    for (const [, file, language, text = ""] of read(page).matchAll(FENCE)) {
      if (file) bench.write({ [file]: text });
      else if (language === "console") await runConsole(bench, text);
      else if (language === "sh") await runCommands(bench, text);
      else if (language === "ts") programs.push(await runProgram(bench, `example${programs.length}.ts`, text));
      else assert.equal(language, "text", `nothing checks this block:\n${text}`);
    }
    if (programs.length) await deno(bench, "check", ...programs);
  });
}

Deno.test("every link leads to a file, and to a heading in it", () => {
  const anchorsOf = (path: string): string[] =>
    [...read(path).replace(FENCE, "").matchAll(/^#+ (.+)$/gm)]
      .map(([, title]) => title!.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-"));
  const broken = PAGES.flatMap((page) =>
    [...read(page).replace(FENCE, "").matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].flatMap(
      ([link, file, anchor]) => {
        const path = file ? resolve(ROOT, dirname(page), file) : resolve(ROOT, page);
        return existsSync(path) && (!anchor || anchorsOf(path).includes(anchor)) ? [] : `${page}: ${link}`;
      },
    )
  );
  assert.deepEqual(broken, []);
  assert.deepEqual(PAGES.filter((page) => page !== "README.md" && !read("README.md").includes(`](${page})`)), []);
});

Deno.test("ci.md names each input and output of the Action", () => {
  const action = parseYaml(read("action.yml"), "action.yml").value as Record<"inputs" | "outputs", object>;
  const names = Object.keys({ ...action.inputs, ...action.outputs });
  assert.deepEqual(names.filter((name) => !read("docs/ci.md").includes(`\`${name}\``)), []);
});

Deno.test("the manual keeps to its length", () => {
  const countWords = (page: string): number => read(page).split(/\s+/).filter(Boolean).length;
  const total = PAGES.filter((page) => page !== "CHANGELOG.md").reduce((sum, page) => sum + countWords(page), 0);
  assert(total <= MAX_WORDS, `README.md and docs/ have ${total} words, and may have ${MAX_WORDS}`);
});

Deno.test("versions agree", () => {
  const { version, optionalDependencies: pins } = JSON.parse(read("package.json"));
  assert.deepEqual([version, JSON.parse(read("deno.json")).version], [VERSION, VERSION]);
  const files = [
    ...PAGES,
    "package.json",
    ".ci/run",
    ".github/workflows/release.yml",
    "lib/host/tools/ripgrep_source.ts",
  ];
  const named = (pattern: RegExp): string[] => [...new Set(files.flatMap((file) => read(file).match(pattern) ?? []))];
  const pinned = (scope: string): string[] => [
    ...new Set(Object.keys(pins).filter((name) => name.startsWith(scope)).map((name) => pins[name])),
  ];
  const { packages } = JSON.parse(read("scripts/action/package-lock.json"));
  assert.deepEqual(named(/(?<=\bdeno@)[\d.]*\d/g), pinned("@deno/"));
  assert.deepEqual([packages["node_modules/deno"].version], pinned("@deno/"));
  assert.deepEqual(named(/(?<=ripgrep@)[\d.]*\d/g), pinned("@vscode/"));
  assert.deepEqual(named(/(?<=deputy-)[\d.]+(?=\.tgz)/g), [VERSION]);
});
