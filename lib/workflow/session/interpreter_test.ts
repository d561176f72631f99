import assert from "node:assert/strict";
import { parseScript } from "../core/script.ts";
import { runScript } from "./interpreter.ts";

function parse(name, body) {
  const { script, diagnostics } = parseScript(
    `export const meta = { name: "${name}", description: "A test." };\n${body}`,
    `${name}.js`,
  );
  assert.deepEqual(diagnostics, []);
  return script;
}

/** Runs `body`, which starts on line 2. An agent repeats its prompt, unless that is "throw" or "die". */
async function run(body, { args, inner = "", signal = new AbortController().signal, ...overrides } = {}) {
  const calls = [];
  const host = {
    agent(prompt, options) {
      calls.push([prompt, options]);
      return Promise.resolve(prompt === "throw" ? { error: "no output" } : { value: prompt === "die" ? null : prompt });
    },
    phase: (title) => calls.push(`phase ${title}`),
    log: (text) => calls.push(`log ${text}`),
    sleep: () => Promise.resolve(true),
    countOutputTokens: () => 7,
    findScript: (reference) =>
      (reference.scriptPath ?? reference).startsWith("inner") ? parse("inner", inner) : undefined,
    load: (importer) => importer(),
    ...overrides,
  };
  return { ...await runScript(parse("w", body), args, host, signal), calls };
}

async function assertValues(rows, options) {
  for (const [body, value] of rows) {
    const { calls: _, ...ending } = await run(body, options);
    assert.deepEqual(ending, { value }, `${body} gave ${JSON.stringify(ending)}`);
  }
}

async function assertErrors(rows, options) {
  for (const [body, wanted] of rows) {
    const { calls: _, ...ending } = await run(body, options);
    assert.match(ending.error ?? "", wanted, `${body} gave ${JSON.stringify(ending)}`);
  }
}

Deno.test("a script reaches its host through the globals", async () => {
  const body = `phase("Find"); log("a\\0\\ud800é"); console.warn("b", { c: 1 });
    return [await agent(args.text, { label: "x", skipped() {} }), budget.spent(), budget.total, typeof meta, typeof host];`;
  assert.deepEqual(await run(body, { args: { text: "a\0\ud800😀" } }), {
    value: ["a\0\ud800😀", 7, null, "undefined", "undefined"],
    calls: ["phase Find", "log a\0\ud800é", 'log b {"c":1}', ["a\0\ud800😀", { label: "x" }]],
  });
  await assertValues([["", undefined], ["return args;", undefined], [
    "const log = 1, args = 2; return log + args // end",
    3,
  ]]);
});

Deno.test("parallel and pipeline give null for the script's own throw, and for a failed agent", () =>
  assertValues([
    ['return parallel([() => agent("a"), () => agent("die"), () => agent("throw"), () => 1]);', ["a", null, null, 1]],
    [
      'class Own extends Error {}; return parallel([new TypeError("x"), Error("x"), new Own(), "x"].map((e) => () => { throw e; }));',
      [null, null, null, null],
    ],
    ["return pipeline([1, null, 2, 3], (n) => n === 2 ? null : n === 3 ? undefined : 0, (...all) => all);", [
      [0, 1, 0],
      null,
      null,
      [null, 3, 3],
    ]],
    [
      "return (await pipeline(Array(4096).fill(0), async (n) => n + 1, async (n) => n + 1, async (n) => n + 1)).length;",
      4096,
    ],
  ]));

Deno.test("an error that the script lost fails it, with the line", () =>
  assertErrors([
    ["await parallel([() => {\nnull.x; }]); return 1;", /^w\.js:3: TypeError.*parallel\(\) turned/],
    ['await pipeline([1], async () => { await agent("a");\n\nmissing(); });', /^w\.js:4: ReferenceError.*pipeline/],
    ['await parallel([() => { try { JSON.parse("{"); } catch (error) { throw error; } }]);', /^w\.js:2: SyntaxError/],
    ["await parallel([() => agent(1)]);", /^w\.js:2: TypeError: agent\(\) needs a prompt/],
    ['await parallel([() => workflow("inner")]);', /^inner\.js:3: Error: own/],
    ['await parallel([() => workflow("other")]);', /^w\.js:2: Error: there is no workflow "other"/],
    ["[1].forEach(async () => {\nnull.x; }); return 1;", /^w\.js:3: TypeError.*nothing awaited/],
    ["async function f() { null.x; } f();", /^w\.js:2: TypeError.*\(nothing/],
    ["({ async f() { null.x; } }).f();", /nothing awaited/],
    ['agent("a").then(() => null.x); await agent("b");', /nothing awaited/],
    ["parallel(1);", /needs a list/],
    ['async function main() { throw new Error("own"); } main();', /^w\.js:2: Error: own \(nothing/],
    ['(async () => { if (await agent("a"))\nthrow new Error("gate"); })(); return 1;', /^w\.js:3: Error: gate/],
    ["Promise.reject(1); return 1;", /threw 1/],
    [
      '[1].forEach(async () => { await agent("a");\nawait agent("b"); }); return 1;',
      /^w\.js:3: .*after the script returned/,
    ],
    [
      '[1].forEach(async () => { await new Promise((go) => setTimeout(go, 5));\nawait agent("b"); }); return 1;',
      /^w\.js:3: .*after the script returned/,
    ],
    ['async function main() { return { approve: !await agent("a") }; } main();', /ended before an async function/],
    [
      'const bad = []; [1].forEach(async () => bad.push(await agent("a"))); return { approve: !bad.length };',
      /ended before an async function/,
    ],
    ['return { approve: agent("a") };', /"approve" is a promise/],
    ["await new Promise(() => setTimeout(() => null.x));", /^w\.js:2: TypeError/],
    [
      `WeakMap.prototype.get = () => "script"; Error.isError = () => false; JSON.stringify = Reflect.apply = () => {};
      Function.prototype.call = Object.prototype.toJSON = () => {};
      await parallel([() => null.x]);`,
      /parallel\(\) turned/,
    ],
  ], { inner: '\nthrow new Error("own");' }));

Deno.test("an error that is handled, however late, fails nothing", () =>
  assertValues([
    ['const late = (async () => null.x)(); await agent("a"); try { await late; } catch { return 1; }', 1],
    ["return (await Promise.allSettled([Promise.reject(1), (async () => null.x)()])).length;", 2],
    [
      'let on = true; (async () => { while (on) await new Promise((go) => setTimeout(go, 1)); })(); await agent("a"); on = false; return 1;',
      1,
    ],
    ['setTimeout(() => null.x); agent("a"); return 1;', 1],
    ['parallel([async () => await agent("a")]); return 1;', 1],
    ['return Promise.race([agent("a"), agent("b"), new Promise((_, reject) => setTimeout(reject, 9))]);', "a"],
    ['agent("throw"); return agent("throw").finally(() => {}).catch((error) => error.message);', "no output"],
  ]));

Deno.test("async functions keep their meaning", () =>
  assertValues([
    ["return f(1, 2); async function f(a, { b } = {})\n{ var a; return [a, arguments.length]; }", [1, 2]],
    ["const f = async a => async b => a + b; return (await f(1))(2);", 3],
    ["const f = async x => async function () { return x; }\nreturn (await f(1))();", 1],
    ["const f = async () => {}\n[1].length; return [f.name, await f()];", ["f", null]],
    [
      'class A { async f() { return this.n; } } class B extends A { n = 1; static async async() { return 2; } async ["g"]() { return super.f(); } } return [await new B().g(), await B.async()];',
      [1, 2],
    ],
    ["class A { n = 1\nasync ['f']() { return this.n; } } return new A().f();", 1],
    ["return (async ({ a }) => a)(null).catch(() => (async () => {})() instanceof Promise);", true],
    ["async function f(){return 1}async function g(){return f()}async()=>{};return g()", 1],
    ["async function* f() { yield 1; } for await (const n of f()) return n;", 1],
  ]));

Deno.test("a throw or a bad call ends the script", () =>
  assertErrors([
    ["\n\nnull.x;", /^w\.js:4: TypeError/],
    ['const a = 1;\nawait agent("throw");', /^w\.js:3: Error: no output$/],
    ['log(1);\n\nconst { a } = await agent("die");', /^w\.js:4: TypeError/],
    ["log(1);\n\nfor (const { a } of [null]);", /^w\.js:4: TypeError/],
    ["\nundeclared = 1;", /^w\.js:3: ReferenceError/],
    ['await parallel([agent("a")]);', /^w\.js:2: TypeError: parallel\(\) needs functions/],
    ["await pipeline(Array(4097).fill(1));", /up to 4096 items/],
    ['await agent("a", "b");', /must be an object/],
    ["const a = {}; a.a = a; return a;", /cannot be turned into JSON/],
    ["return 1n;", /cannot be turned into JSON/],
    ["return () => {};", /cannot be turned into JSON/],
    ["let a = []; for (let i = 0; i < 300; i++) a = [a]; return a;", /nested more than/],
    ["await new Promise(() => {});", /^w\.js: the script waits/],
    ["await new Promise((resolve) => clearTimeout(setTimeout(resolve)));", /the script waits/],
  ]));

Deno.test("no script outlasts its limits, even by catching", () =>
  assertErrors([
    ["for (;;);", /step limit/],
    ["for (;;) (async () => { for (;;); })();", /step limit/],
    ["for (;;) await 0;", /step limit/],
    ["for (;;) await new Promise((resolve) => setTimeout(resolve));", /step limit/],
    ['for (const text = "x".repeat(1e5);;) log(text);', /step limit/],
    ['for (;;) await agent("throw").catch(() => {});', /step limit/],
    ['try { for (const all = [];;) all.push("x".repeat(1e6) + all.length); } catch {} return 1;', /memory limit/],
    ["const f = () => f() + 1;\nf();", /^w\.js:2: .*stack overflow/],
    ['JSON.parse("[".repeat(1e6));', /stack overflow/],
  ]));

Deno.test("the step limit falls on the same step every time", async () => {
  const body = "for (let i = 0;; i++) if (i % 1e4 === 0) log(i);";
  assert.deepEqual(await run(body), await run(body));
});

Deno.test("a script has no clock, randomness or code from text", () =>
  assertErrors([
    ...["Date.now()", "Date()", "new Date()", "new (new Date(0).constructor)()", "Math.random()", 'eval("1")'],
    ...["() => {}", "async () => {}", "function* () {}", "async function* () {}"].map((f) => `(${f}).constructor("")`),
    'new Function("")',
  ].map((body) => [body, /^w\.js:2: Error: .* is not available in a workflow/])));

Deno.test("local time is UTC in every time zone", async () => {
  const body = `const date = new Date(2020, 0, 2, 3);
    return [date, date.getHours(), String(date), ...["2020-01-02T03:00", "Jan 2 2020 3:00", "2020-01-02 05:00 +0200"].map(Date.parse)];`;
  const code = `import { runScript } from "${import.meta.resolve("./interpreter.ts")}";
    const script = ${JSON.stringify(parse("w", body))};
    console.log(JSON.stringify(await runScript(script, undefined, { load: (run) => run() }, new AbortController().signal)));`;
  const { stdout } = await new Deno.Command(Deno.execPath(), { args: ["eval", code], env: { TZ: "Asia/Tokyo" } })
    .output();
  const time = Date.UTC(2020, 0, 2, 3);
  assert.deepEqual(JSON.parse(new TextDecoder().decode(stdout)).value, [
    "2020-01-02T03:00:00.000Z",
    3,
    "Thu Jan 02 2020 03:00:00 GMT+0000 (Coordinated Universal Time)",
    time,
    time,
    time,
  ]);
});

Deno.test("workflow() runs another script, one level deep", async () => {
  const body = 'return [await workflow("inner", 4), await workflow({ scriptPath: "inner.js" }, 5)];';
  await assertValues([[body, [40, 50]]], { inner: "return args * 10;" });
  await assertErrors([[body, /is a promise/]], { inner: 'return { approve: agent("a") };' });
  await assertErrors([[body, /^inner\.js:2: .*cannot start another/]], { inner: 'await workflow("inner");' });
});

Deno.test("an ending cancels the timers, and nothing reaches the script afterwards", async () => {
  const [signals, stop] = [[], new AbortController()];
  const sleep = (_, signal) => (signals.push(signal), new Promise(() => {}));
  const returned = await run("setTimeout(log, 5); return 1;", { sleep });
  const stopped = await run('setTimeout(log, 5); phase("x"); log(await agent("a"));', {
    sleep,
    signal: stop.signal,
    phase: () => stop.abort(),
  });
  assert.deepEqual([returned, stopped], [{ value: 1, calls: [] }, { stopped: true, calls: [] }]);
  assert.deepEqual(signals.map((signal) => signal.aborted), [true, true]);
});
