// The launcher beside a stand-in for Deno. `check_installs.ts` runs it as the package managers install it.
import assert from "node:assert/strict";
import { Workbench } from "../lib/testing/workbench.ts";

const LAUNCHER = Deno.readTextFileSync(new URL("npm_launcher.sh", import.meta.url));
const MODULES = "../a prefix/node_modules";
const BUNDLE = `${MODULES}/deputy/dist/npm`;

/** Installs a Deno in `modules` that prints its own path, its arguments and the variable `file`, a line each. */
function placeDeno(bench: Workbench, modules: string): string {
  const path = `${modules}/@deno/linux-x64-glibc/deno`;
  bench.write({ [path]: '#!/bin/sh\nprintf "%s\\n" "$0" "$@" "$file"\n' });
  Deno.chmodSync(bench.path(path), 0o755);
  return Deno.realPathSync(bench.path(path));
}

function install(): Workbench {
  const bench = new Workbench();
  bench.write({ [`${BUNDLE}/deputy`]: LAUNCHER, [`${BUNDLE}/deputy.js`]: "" });
  return bench;
}

for (const shell of ["sh", "bash --posix"]) {
  Deno.test(`under ${shell}, the launcher follows links, and passes arguments and variables unchanged`, () => {
    using bench = install();
    const deno = placeDeno(bench, MODULES);
    bench.sh(`mkdir ../bin ../other; ln -s '${BUNDLE}/deputy' ../bin/deputy; ln -s ../bin linked`);
    bench.sh('ln -s "$PWD/linked/deputy" ./-absolute; ln -s ./-absolute deputy; mkdir ../other/linked');
    for (const path of ["../bin/deputy", "linked/deputy", "deputy"]) {
      const lines = bench.sh(`CDPATH=../other file=mine ${shell} ${path} 'two words' '' '*'`).split("\n");
      const bundle = Deno.realPathSync(bench.path(`${BUNDLE}/deputy.js`));
      assert.deepEqual([lines[0], ...lines.slice(-6)], [deno, bundle, "two words", "", "*", "mine", ""]);
    }
  });
}

Deno.test("the launcher takes the Deno nearest to the package, and never the working folder's", () => {
  using bench = install();
  const start = (): string => bench.sh(`sh '${BUNDLE}/deputy' 2>&1 || echo exit $?`);
  placeDeno(bench, "node_modules");
  assert.match(start(), /^deputy: the package's Deno is missing\. .*\nexit 2\n$/);
  for (const modules of [MODULES, `${MODULES}/deputy/node_modules`]) {
    const deno = placeDeno(bench, modules);
    assert.equal(start().split("\n")[0], deno);
  }
});

Deno.test("the launcher leaves the code cache alone on a machine's first start, and in a checkout", () => {
  using bench = install();
  placeDeno(bench, MODULES);
  const start = (): string => bench.sh(`DENO_DIR= XDG_CACHE_HOME=../cache sh '${BUNDLE}/deputy'`);
  assert.match(start(), /^--no-code-cache$/m);
  bench.sh("mkdir -p ../cache/deno");
  assert.doesNotMatch(start(), /--no-code-cache/);
  bench.sh("git init -q ..");
  assert.match(start(), /^--no-code-cache$/m);
});
