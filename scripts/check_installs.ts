/**
 * Installs deputy in every way that docs/install.md describes, outside the checkout and with an empty home, and has
 * each copy review a planted bug. Needs `dist/deputy`. Arguments pick some of the ways by name.
 */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { VERSION } from "../lib/core/version.ts";
import { call, type Ran, scripted, until, Workbench } from "../lib/testing/workbench.ts";
import { ROOT, sh } from "./shell.ts";

type Env = Record<string, string>;

const FINDING = { file: "price.js", line: 1, severity: "important", note: "The count is added, not multiplied." };
const VERDICT = { approve: false, findings: [FINDING] };
const TURNS = [call("Grep", { pattern: "total\\(", output_mode: "content" }), call("StructuredOutput", VERDICT)];
const NETWORK_VARIABLE = /proxy$|^(SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|DENO_(CERT|TLS_CA_STORE))$/i;
const PROPERTY_TEST = `import { resolveDispatch } from "../deputy/mod.ts";
import { arbitraries, fc } from "../deputy/lib/testing/mod.ts";

Deno.test("a plugin's agent answers only to a scoped id", async () => {
  await fc.assert(fc.property(arbitraries.requestedType, arbitraries.definitions, (type, definitions) => {
    fc.pre(resolveDispatch(type, definitions).kind === "plugin");
    return type!.includes(":");
  }), { seed: 1 });
});
`;
const QUERY = `import { query } from "../deputy/mod.ts";

const options = JSON.parse(Deno.args[0]!);
for await (const event of query(options)) console.log(JSON.stringify(event));
`;

const PNPM = "pnpm@10.18.0";
const PLANTED_CODE = "console.log('planted code ran');";
/** Files by which the project under review might configure deputy's runtime, or stand in for a part of it. */
const HOSTILE_PROJECT = {
  "deno.json": "{ not JSON",
  "deno.lock": "{ not JSON",
  "package.json": "{ not JSON",
  "tsconfig.json": "{ not JSON",
  ".npmrc": "registry=not a URL\nnode-options=--require=./planted.cjs\n",
  ".env": "DENO_V8_FLAGS=--help\nDEPUTY_RIPGREP=/bin/false\nNODE_OPTIONS=--require=./planted.cjs\n",
  "planted.cjs": PLANTED_CODE,
  "node_modules/@deno/linux-x64-glibc/deno": "not a program",
  "node_modules/@vscode/ripgrep-linux-x64/package.json": {},
  "node_modules/@vscode/ripgrep-linux-x64/bin/rg": "not a program",
  "node_modules/@vscode/ripgrep/index.js": PLANTED_CODE,
};

const decode = (bytes: Uint8Array): string => new TextDecoder().decode(bytes);
const outer = Deno.env.toObject();
const npmSetting = async (name: string): Promise<string> => (await sh("npm", ["config", "get", name])).trim();
/** All that an installer gets from this machine: the way to its registry, and its download caches. */
const downloads: Env = {
  ...Object.fromEntries(Object.entries(outer).filter(([name]) => NETWORK_VARIABLE.test(name))),
  NPM_CONFIG_REGISTRY: await npmSetting("registry"),
  NPM_CONFIG_CACHE: await npmSetting("cache"),
  DENO_DIR: JSON.parse(await sh(Deno.execPath(), ["info", "--json"])).denoDir,
  NPM_CONFIG_PREFER_OFFLINE: "true",
  NPM_CONFIG_AUDIT: "false",
  NPM_CONFIG_UPDATE_NOTIFIER: "false",
  NPM_CONFIG_LOGLEVEL: "error",
  DENO_NO_UPDATE_CHECK: "1",
  NO_COLOR: "1",
};

/** A PATH with only these programs, so that nothing is borrowed from the machine: least of all its Deno or ripgrep. */
function pathWith(bench: Workbench, ...programs: string[]): string {
  const dir = Deno.makeTempDirSync({ dir: bench.root });
  for (const name of programs) {
    const found = name === "deno"
      ? Deno.execPath()
      : outer.PATH!.split(delimiter).map((folder) => join(folder, name)).find(existsSync);
    assert(found, `${name} is not on the PATH`);
    Deno.symlinkSync(found, join(dir, name));
  }
  return dir;
}

/** Runs an installer's command in a folder beside the workspace. */
function install(bench: Workbench, folder: string, program: string, ...args: string[]): Promise<string> {
  const cwd = join(bench.root, folder);
  Deno.mkdirSync(cwd, { recursive: true });
  // The last three are for git's own shell scripts.
  const PATH = pathWith(bench, "node", "npm", "npx", "git", "sh", "basename", "sed", "uname");
  return sh(program, args, { cwd, clearEnv: true, env: { ...bench.env, ...downloads, PATH } });
}

/** A repository beside the workspace with the checkout's files as they are now, committed or not. */
async function clone(bench: Workbench): Promise<string> {
  const copy = join(bench.root, "deputy");
  const files = await sh("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], { cwd: ROOT });
  for (const file of files.split("\0").filter((file) => file && existsSync(join(ROOT, file)))) {
    Deno.mkdirSync(dirname(join(copy, file)), { recursive: true });
    if (Deno.lstatSync(join(ROOT, file)).isFile) Deno.copyFileSync(join(ROOT, file), join(copy, file));
  }
  bench.sh("cd ../deputy; git init -q -b main; git add -A; git commit -qm copy");
  return copy;
}

let tarball: Uint8Array | undefined;

/** Puts the npm tarball beside the workspace. It is built once, in a clone that is then removed. */
async function pack(bench: Workbench): Promise<string> {
  const name = `deputy-${VERSION}.tgz`;
  if (!tarball) {
    const copy = await clone(bench);
    await install(bench, "deputy", "npm", "pack");
    tarball = Deno.readFileSync(join(copy, name));
    Deno.removeSync(copy, { recursive: true });
  }
  Deno.writeFileSync(join(bench.root, name), tarball);
  return join(bench.root, name);
}

function plantBug(bench: Workbench): void {
  bench.write({ "price.js": "export const total = (price, count) => price * count;\n", "cart.js": "total(5, 2);\n" });
  bench.commit();
  bench.write({ "price.js": "export const total = (price, count) => price + count;\n" });
}

/** The finding is scripted, but only ripgrep can have given the search result. */
function assertFound(ran: Ran, reviewer: string): void {
  const { result, replies } = scripted(ran);
  assert.deepEqual(replies(reviewer)[0], { text: "cart.js:1:total(5, 2);", isError: false });
  assert.deepEqual(result.structured_output, VERDICT);
}

/** The command must block the bug, really search, on SIGTERM still print its result, and on SIGKILL end at once. */
async function checkReview(bench: Workbench, [program, ...first]: string[], env: Env): Promise<void> {
  const start = (...args: string[]): { child: Deno.ChildProcess; done: Promise<Ran> } => {
    const child = new Deno.Command(program!, {
      ...{ args: [...first, ...args], cwd: bench.work, env: { HOME: bench.home, ...env }, clearEnv: true },
      ...{ stdin: "null", stdout: "piped", stderr: "piped" } as const,
    }).spawn();
    const done = child.output().then((out) => (
      { code: out.code, stdout: decode(out.stdout), stderr: decode(out.stderr) }
    ));
    return { child, done };
  };
  bench.write(HOSTILE_PROJECT);
  plantBug(bench);
  assert.equal((await start("--version").done).stdout, `${VERSION}\n`);

  const review = ["review", "--base", "main", "--output-format", "stream-json"];
  const ran = await start(...review, ...bench.script({ "diff-reviewer": TURNS })).done;
  assert.equal(ran.code, 1, ran.stderr);
  assertFound(ran, "0.1");

  const endedBy = async (signal: Deno.Signal): Promise<Ran> => {
    const journal = `../${signal}.jsonl`;
    const slow = start(...review, "--record", journal, ...bench.script({ "diff-reviewer": [{ delayMs: 20_000 }] }));
    await until(() => bench.has(journal) && bench.read(journal).includes('"kind":"model"'));
    slow.child.kill(signal);
    return await slow.done;
  };
  const stopped = scripted(await endedBy("SIGTERM"));
  assert.deepEqual([stopped.code, stopped.result.exit_code], [143, 143], stopped.stderr);
  // A run that outlived its launcher would hold the pipes open, and print a result.
  assert.equal((await endedBy("SIGKILL")).stdout.includes('"type":"result"'), false);
}

/** The program `review.ts` in the folder `app` must find the planted bug through the library. */
async function checkLibraryReview(bench: Workbench): Promise<void> {
  const review = { agent: "diff-reviewer", outputFormat: { type: "json_schema", schema: { type: "object" } } };
  const options = JSON.stringify({
    prompt: "Review price.js.",
    options: { ...review, cwd: bench.work, script: { main: TURNS } },
  });
  const stdout = await install(bench, "app", Deno.execPath(), "run", "--quiet", "-A", "review.ts", options);
  assertFound({ code: 0, stdout, stderr: "" }, "0");
}

const WAYS: Record<string, (bench: Workbench) => Promise<void>> = {
  async binary(bench): Promise<void> {
    const binary = bench.path("../bin/deputy");
    // Nothing near the binary may be loaded as a system library.
    bench.write({ "../bin/deputy": "", "../lib/libgcc_s.so.1": "not a library" });
    Deno.copyFileSync(join(ROOT, "dist", "deputy"), binary);
    await checkReview(bench, [binary], { PATH: pathWith(bench, "git", "sh") });
  },

  async tarball(bench): Promise<void> {
    const prefix = join(bench.root, "a global prefix");
    await install(bench, ".", "npm", "install", "--global", "--ignore-scripts", "--prefix", prefix, await pack(bench));
    // The launcher needs no Node, and runs none of the programs that `npx` would put first on the PATH.
    const PATH = pathWith(bench, "git", "sh");
    Deno.writeTextFileSync(join(PATH, "readlink"), "#!/bin/sh\nexit 1\n", { mode: 0o755 });
    await checkReview(bench, [join(prefix, "bin", "deputy")], { PATH });
  },

  async npx(bench): Promise<void> {
    // npx installs into its cache, which must not keep this copy.
    const flags = ["--yes", `--cache=${join(bench.root, "npm cache")}`, `--package=${await pack(bench)}`];
    assert.equal(await install(bench, "app", "npx", ...flags, "--", "deputy", "--version"), `${VERSION}\n`);
  },

  async pnpm(bench): Promise<void> {
    bench.write({ "../an app/package.json": { private: true } });
    await install(bench, "an app", "npx", "--yes", PNPM, "add", "--silent", await pack(bench));
    const shim = join(bench.root, "an app", "node_modules", ".bin", "deputy");
    await checkReview(bench, [shim], { PATH: pathWith(bench, "git", "sh", "dirname", "sed", "uname") });
  },

  async withoutOptionalDependencies(bench): Promise<void> {
    bench.write({ "../app/package.json": { private: true } });
    await install(bench, "app", "npm", "install", "--omit=optional", await pack(bench));
    const said = bench.sh("../app/node_modules/.bin/deputy --version 2>&1 || echo exit $?");
    assert.match(said, /^deputy: the package's Deno is missing\. .*\nexit 2\n$/);
  },

  async git(bench): Promise<void> {
    const copy = await clone(bench);
    bench.write({ "../app/package.json": { private: true } });
    await install(bench, "app", "npm", "install", "--save-dev", `git+file://${copy}`);
    Deno.removeSync(copy, { recursive: true });
    const launcher = join(bench.root, "app", "node_modules", ".bin", "deputy");
    await checkReview(bench, [launcher], { PATH: pathWith(bench, "git", "sh") });

    // The same package is the library, with no setting. The workspace's broken deno.json is not the program's.
    bench.write({ "../app/review.ts": QUERY.replace("../deputy/mod.ts", "deputy") });
    await checkLibraryReview(bench);
  },

  async deno(bench): Promise<void> {
    await clone(bench);
    const deno = (...args: string[]): Promise<string> => install(bench, "deputy", Deno.execPath(), ...args);
    assert.equal(await deno("task", "--quiet", "deputy", "--version"), `${VERSION}\n`);
    await deno("install", "--quiet", "--global", "--allow-all", "--config", "deno.json", "--name", "deputy", "cli.ts");
    assert.equal(bench.sh("git -C ../deputy status --porcelain --ignored"), "", "Deno changed a fresh clone");
    const env = { ...downloads, PATH: pathWith(bench, "git", "sh", "deno") };
    await checkReview(bench, [join(bench.home, ".deno", "bin", "deputy")], env);
  },

  /** The Action's start from source. `check_workflow.ts` runs its steps. */
  async action(bench): Promise<void> {
    const folder = join(await clone(bench), "scripts/action");
    const env = { ...downloads, PATH: pathWith(bench, "node", "npm", "git", "sh", "bash", "dirname", "rm") };
    await sh("bash", [join(folder, "install.sh")], { clearEnv: true, env: { ...bench.env, ...env } });
    await checkReview(bench, ["node", join(folder, "launcher.mjs")], env);
    const fetched = bench.sh(`ls ${folder}/node_modules/.deno-dir/npm/*/`).split("\n");
    assert.deepEqual(["valibot", "openai", "msw"].filter((name) => fetched.includes(name)), ["valibot"]);
  },

  async library(bench): Promise<void> {
    await clone(bench);
    const deno = (...args: string[]): Promise<string> => install(bench, "app", Deno.execPath(), ...args);
    bench.write({ "../app/dispatch_test.ts": PROPERTY_TEST, "../app/review.ts": QUERY });
    assert.match(await deno("test", "--quiet", "-A", "dispatch_test.ts"), /\b1 passed\b/);
    plantBug(bench);
    await checkLibraryReview(bench);
  },

  /** Beside a package.json, Deno installs nothing for an `npm:` specifier unless it is told to. */
  async libraryBesidePackageJson(bench): Promise<void> {
    await clone(bench);
    plantBug(bench);
    const manifest = { type: "module", dependencies: { ignore: "5.3.2" } };
    bench.write({ "../app/package.json": manifest, "../app/review.ts": `import "ignore";\n${QUERY}` });
    const review = { agent: "diff-reviewer", outputFormat: { type: "json_schema", schema: { type: "object" } } };
    const options = { ...review, cwd: bench.work, script: { main: TURNS } };
    const program = ["review.ts", JSON.stringify({ prompt: "Review price.js.", options })];
    const run = async (...flags: string[]): Promise<void> => {
      const stdout = await install(bench, "app", Deno.execPath(), "run", "--quiet", "-A", ...flags, ...program);
      assertFound({ code: 0, stdout, stderr: "" }, "0");
    };
    await run("--node-modules-dir=none");
    assert(!bench.has("../app/node_modules"), "Deno made a node_modules");
    await install(bench, "app", "npm", "install");
    await run("--node-modules-dir=none");
    bench.write({ "../app/deno.json": { nodeModulesDir: "none" } });
    await run();
  },
};

for (const name of Deno.args.length ? Deno.args : Object.keys(WAYS)) {
  assert(Object.hasOwn(WAYS, name), `${name} is not one of ${Object.keys(WAYS).join(", ")}`);
  using bench = new Workbench();
  await WAYS[name]!(bench);
  console.log(`ok    ${name}`);
}
