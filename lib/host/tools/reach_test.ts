/** Shell rules against real files. The lists of commands are model-labelled. */
import assert from "node:assert/strict";
import { dirname } from "node:path";
import { decide, locatorOf, probesFor } from "../../core/permissions/decide.ts";
import { readRules } from "../../core/permissions/rule.ts";
import { parseShell } from "../../core/permissions/shell_parse.ts";
import { READ_FORMS, spell, WRITE_FORMS } from "../../core/permissions/spellings.ts";
import { fc } from "../../testing/mod.ts";
import { locateWithReach } from "./reach.ts";
import { Ripgrep } from "./ripgrep.ts";

const ALLOW = [
  ..."npm test,npm run,npx tsc,npx eslint,npx prettier,pytest,python -m pytest,ruff,go test,go build,cargo test,make,mkdir"
    .split(",").map((command) => `Bash(${command} *)`),
  ..."add commit checkout stash diff log".split(" ").map((command) => `Bash(git ${command} *)`),
  "Edit(src/**)",
];
const DENY = [
  "Read(.env)",
  "Read(keys/**)",
  "Edit(yarn.lock)",
  "Edit(schema/**)",
  "Bash(git push *)",
  "Bash(rm -rf *)",
];
const FILES = ".env keys/id.pem yarn.lock schema/1.sql src/app.ts src/util.ts docs/a.md README.md".split(" ");

function commands(strings) {
  return strings.raw[0].split(/[¦\n]/).map((text) => text.trim().replaceAll("⏎", "\n")).filter(Boolean);
}

function inProject(name, body) {
  Deno.test(name, async () => {
    const top = Deno.realPathSync(Deno.makeTempDirSync());
    const [workspace, env] = [`${top}/work`, { PATH: Deno.env.get("PATH"), HOME: top }];
    const write = (path, text = "x\n") => {
      Deno.mkdirSync(dirname(`${workspace}/${path}`), { recursive: true });
      Deno.writeTextFileSync(`${workspace}/${path}`, text);
    };
    const sh = (line) =>
      assert.ok(
        new Deno.Command("sh", { args: ["-c", line], cwd: workspace, env, clearEnv: true }).outputSync().success,
      );
    const ripgrep = new Ripgrep(env);
    const behaviorOf = async (command, allow = ALLOW) => {
      const scope = {
        ...{ mode: "default", workspace, session: workspace, root: workspace, shellDir: workspace, home: top },
        ...{ allow: readRules(allow, "allow"), deny: readRules(DENY, "deny"), ask: [], only: [] },
        ...{ extraDirs: [], readable: [], protectedTrees: [] },
      };
      const call = { tool: "Bash", input: { command }, shell: parseShell(command) };
      const [probes, files] = [probesFor(call, scope), []];
      for (const probe of probes) files.push(await locateWithReach(probe, { env, ripgrep: () => ripgrep.path() }));
      return decide(call, scope, locatorOf(probes, files)).behavior;
    };
    const check = async (wanted, lines, allow) => {
      const wrong = [];
      for (const line of lines) if (!wanted.test(await behaviorOf(line, allow))) wrong.push(line);
      assert.deepEqual(wrong, [], `not ${wanted}`);
    };
    try {
      for (const path of FILES) write(path);
      write(".gitignore", ".env\nkeys/\n");
      sh("git init -q . && git add -A && git -c user.name=t -c user.email=t@example.com commit -qm first");
      await body({ workspace, write, sh, check, behaviorOf });
    } finally {
      ripgrep.close();
      Deno.removeSync(top, { recursive: true });
    }
  });
}

const EVERYDAY = commands`
  ls -lh docs ¦ ls src/*.ts | wc -l ¦ cat src/{app,util}.ts ¦ tail -n +5 README.md ¦ nl -ba src/app.ts | sed -n 3,9p
  tac README.md ¦ sha256sum yarn.lock ¦ xxd src/app.ts | head ¦ od -c README.md ¦ readlink -f src ¦ df -h . ¦ nproc ¦ id
  tree -a -I 'node_modules|.git' ¦ file -b README.md ¦ comm -12 src/app.ts src/util.ts ¦ paste -s -d, README.md
  type node ¦ command -v git npm ¦ go version ¦ cargo --version ¦ python -V ¦ pnpm --version ¦ diff -u src/app.ts src/util.ts
  awk 'NR>=3 && NR<=9' src/app.ts ¦ awk -F: '{print $2}' README.md ¦ awk '/a|b/ {n++} END {print n}' README.md
  grep -rn x src docs ¦ grep -rni --include='*.ts' --include='*.md' x ¦ grep -r x . --include=*.{ts,md} ¦ egrep -n 'a|b' README.md
  grep -rn x . --exclude=.env --exclude-dir={keys,.git} ¦ grep -rl -e x --color=never src ¦ grep -rn -A3 -B 2 x src/
  rg -n x ¦ rg -i x -g '*.ts' ¦ rg -tmd x ¦ rg --files | head ¦ rg --hidden x ¦ rg -uu x src ¦ rg -C2 x . ¦ npm test | rg -uu fail
  git grep x ¦ git grep -n -i x -- '*.ts' ¦ git grep x HEAD ¦ git grep --untracked x ¦ git ls-files | xargs wc -l
  git ls-files '*.ts' | xargs grep -n x ¦ grep -rl x src | xargs wc -l ¦ rg -l x | xargs head -3 ¦ find . -newer README.md
  find . -name '*.ts' -print0 | xargs -0 grep -n x ¦ find src -type f -exec wc -l {} + ¦ find docs -type f | sort | xargs cat
  find . \( -name '*.ts' -o -name '*.md' \) -exec grep -l x {} + ¦ find src -name '*.ts' | xargs -I {} head -1 {}
  find . -name '*.md' 2>/dev/null | head -5 | xargs wc -l ¦ find . -path ./keys -prune -o -name '*.ts' -print
  test -d docs || echo none ¦ [ -s README.md ] && cat README.md ¦ if [ -f README.md ]; then cat README.md; else echo no; fi
  for f in src/*.ts; do echo "== $f"; head -3 "$f"; done ¦ for d in src docs; do ls $d; done ¦ for f in docs/*; do wc -l $f; done
  echo "on $(git branch --show-current)" ¦ set -euo pipefail; npm test ¦ export CI=1 && npm test ¦ npm test || exit 1
  env NODE_ENV=test npm test ¦ DEBUG=app:* npm test ¦ CGO_ENABLED=0 go build ./... ¦ PYTHONPATH=src:lib python -m pytest -q
  NODE_OPTIONS=--max-old-space-size=4096 npm run build ¦ make -j"$(nproc)" all ¦ go build -o bin/app ./cmd ¦ mkdir -p src/{a,b}/c
  npx prettier --write src/app.ts ¦ npx eslint --fix src ¦ ruff format --check . ¦ go test -coverprofile=cover.out ./...
  git -C src log -3 ¦ git -C . add src ¦ git describe --tags ¦ git rev-list --count HEAD ¦ git reflog -5 ¦ git worktree list
  git tag -l 'v*' ¦ git remote get-url origin ¦ git config --get user.email ¦ git cat-file -p HEAD ¦ git stash show -p
  git log $(git merge-base origin/main HEAD)..HEAD ¦ git symbolic-ref --short HEAD ¦ GIT_PAGER=cat git show HEAD
  git checkout -- src/app.ts ¦ git checkout -b schema/next ¦ git commit -m .env ¦ git diff --output=src/change.patch
  git commit -am "$(cat <<'E'⏎Say "why" (and $(not) run)⏎E⏎)" ¦ sort -o src/sorted README.md ¦ git check-ignore -v keys/id.pem`;

const FORBIDDEN = commands`
  tac .env ¦ xxd keys/id.pem ¦ awk 1 .env ¦ awk 'BEGIN {getline x < ".env"}' ¦ awk '{print > "yarn.lock"}' README.md
  awk 'BEGIN {system("git push")}' ¦ cat .{e,f}nv ¦ cat {src,keys}/* ¦ [ -v 'a[$(git push)]' ] ¦ sha256sum -c README.md
  grep -r x ¦ grep -r x --include='*.pem' . ¦ grep -r x --exclude='*.md' --include='*.ts' . ¦ grep -r x --exclude-dir=keys .
  grep -r --exclude=.env --include=.env --exclude-dir=keys x . ¦ grep -r --unheard-of --include='*.ts' x . ¦ grep -d recurse x .
  rg -uu x ¦ rg -g .env x ¦ rg --no-ignore x ¦ rg --unheard-of x ¦ rg x keys ¦ echo | rg -uu x < /dev/null ¦ cd src && grep -r x ..
  git grep --no-index x ¦ git -C keys grep --no-index x ¦ git -C keys diff --no-index id.pem /dev/null ¦ git add -f . ¦ git add -Af
  find . -type f -exec cat {} + ¦ find . -name '*.ts' -o -name '*.pem' | xargs cat ¦ find . ! -name '*.ts' | xargs cat
  find . -exec cat {} \; -name '*.ts' ¦ find . -name keys | xargs grep -r x ¦ find src -name none | xargs grep -r x
  find . -iname .ENV | xargs cat ¦ find src -printf '.env\n' | xargs cat ¦ find src | sed s/.*/.env/ | xargs cat
  find src | xargs -I{} cat {}/../.env ¦ find src | xargs cat < README.md ¦ git ls-files -o | xargs cat ¦ find src | xargs rm
  for f in README.md .env; do cat $f; done ¦ for f in .e; do cat "$f"nv; done ¦ for f in a; do f=.env; cat $f; done
  for PATH in src; do ls; done ¦ for f in 'a .env'; do cat $f; done ¦ if true; then git push; fi ¦ echo "$(cat .env)"
  cat "$(cat <<'E'⏎.env⏎E⏎)" ¦ git commit -m "$(cat <<E⏎$(cat .env)⏎E⏎)" ¦ git commit -m "$(cat .env <<'E'⏎E⏎)"
  git commit -F .env ¦ cat .env$(git merge-base a b) ¦ git $(git merge-base a b) push ¦ git -C .. add . ¦ git config user.name x
  git diff --output=yarn.lock ¦ git log --output notes ¦ git stash show --output=../x ¦ git checkout HEAD~1 -- schema/1.sql
  git tag v1 ¦ git remote add a b ¦ git reflog expire --all ¦ git config --list ¦ git -c core.pager=x log ¦ mkdir schema/{a,b}
  npx prettier --write yarn.lock ¦ npx eslint -o schema/x src ¦ go build -o ../app ¦ pytest --junitxml=yarn.lock ¦ tree -o yarn.lock
  PYTHONPATH=/tmp pytest ¦ PYTHONPATH=src ruff check ¦ env PATH=src npm test ¦ NODE_OPTIONS=--require=./x npm test`;

inProject("everyday commands pass under a typical policy", ({ check }) => check(/allow/, EVERYDAY));

inProject("and what it means to stop does not", ({ check }) => check(/deny|ask/, FORBIDDEN));

inProject("a search is judged by what lies in its reach, whatever allows it", async ({ check, write, sh }) => {
  const searches = commands`grep -r x src ¦ rg x src ¦ git grep x ¦ git grep x HEAD -- src`;
  for (const allow of [["Bash"], ["Bash(grep *)", "Bash(rg *)", "Bash(git *)"]]) {
    await check(/allow/, searches, allow);
    await check(/deny/, commands`grep -r x . ¦ rg -uu x ¦ git grep --no-index x`, allow);
  }
  await check(/deny/, ["echo > .gitignore; rg x"], ["Bash"]);
  write("src/deep/keys/b.txt");
  write(".gitignore", "");
  sh("git add src && git -c user.name=t -c user.email=t@example.com commit -qm second");
  await check(/deny/, searches, ["Bash"]);
  sh("git rm -qr src/deep");
  await check(/allow/, ["git grep x"]);
  await check(/deny/, ["git grep x HEAD"]);
});

inProject("a link counts only for a command that follows it", async ({ check, sh }) => {
  sh("ln -s ../.env src/link && ln -s .. src/up && ln -s ../../elsewhere docs/out");
  await check(/allow/, commands`grep -r x src ¦ rg x src ¦ find src -type f | xargs cat`);
  await check(/deny/, commands`grep -R x src ¦ rg -L x src ¦ find src -name link | xargs cat`, ["Bash"]);
  await check(/ask/, ["find docs | xargs cat"]);
});

inProject("a name that would be split is not passed on", async ({ check, write }) => {
  write("docs/a .env");
  await check(/ask/, commands`find docs -type f | xargs cat ¦ for f in docs/*; do cat $f; done`);
  await check(/allow/, commands`for f in docs/*; do cat "$f"; done`);
});

inProject("no spelling of a denied read or write is allowed", async ({ workspace, behaviorOf }) => {
  const targets = fc.constantFrom(
    [READ_FORMS, ".env"],
    [READ_FORMS, "keys/id.pem"],
    [WRITE_FORMS, "yarn.lock"],
    [WRITE_FORMS, "schema/1.sql"],
  );
  await fc.assert(
    fc.asyncProperty(targets, fc.gen(), async ([forms, path], draw) => {
      const choose = (choices) => choices[draw(fc.nat, choices.length - 1)];
      const line = spell(choose(forms), { workspace, path }, choose);
      assert.equal(await behaviorOf(line, ["Bash"]), "deny", line);
    }),
    { seed: 4, numRuns: 1500 },
  );
});
