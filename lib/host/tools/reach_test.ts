/** Shell rules against real files. The lists of commands are model-labelled. */
import assert from "node:assert/strict";
import { dirname } from "node:path";
import { decide, makeLocator, probesFor } from "../../core/permissions/decide.ts";
import { readRules } from "../../core/permissions/rule.ts";
import { parseShell } from "../../core/permissions/shell/parse.ts";
import { READ_FORMS, spell, WRITE_FORMS } from "../../rules/core/spellings.ts";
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
    Deno.writeTextFileSync(`${top}/.gitconfig`, "[user]\nname = t\nemail = t@example.com\n");
    const write = (path, text = "x\n") => {
      Deno.mkdirSync(dirname(`${workspace}/${path}`), { recursive: true });
      Deno.writeTextFileSync(`${workspace}/${path}`, text);
    };
    const sh = (line) =>
      assert.ok(
        new Deno.Command("sh", { args: ["-c", line], cwd: workspace, env, clearEnv: true }).outputSync().success,
        line,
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
      try {
        for (const probe of probes) files.push(await locateWithReach(probe, { env, ripgrep: () => ripgrep.path() }));
      } catch (error) {
        assert.match(error.message, /cannot be listed beforehand|is not UTF-8/);
        return "deny";
      }
      return decide(call, scope, makeLocator(probes, files)).behavior;
    };
    const check = async (wanted, lines, allow) => {
      const wrong = [];
      for (const line of lines) if (!wanted.test(await behaviorOf(line, allow))) wrong.push(line);
      assert.deepEqual(wrong, [], `not ${wanted}`);
    };
    try {
      for (const path of FILES) write(path);
      write(".gitignore", ".env\nkeys/\n");
      sh("git init -qb main . && git add -A && git -c user.name=t -c user.email=t@example.com commit -qm first");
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

/** The denied `app/keys/k` is added, changed and deleted. Two commits of other files follow. */
const HISTORY =
  `mkdir -p app/keys && echo CANARY > app/keys/k && git add -f app && git commit -qm 'add: k' && git tag -am v v1
  echo CANARY2 >> app/keys/k && git commit -qam change && git mv app/keys/k app/moved && git commit -qm move
  git rm -q app/moved && git commit -qm drop && for n in 1 2; do echo $n >> src/app.ts; git commit -qam $n; done`;

inProject("git prints no denied file, even one that is only in history", async ({ check, sh }) => {
  sh(`${HISTORY}; echo 3 >> src/app.ts; git tag blob v1:app/keys/k; git tag folder v1:app/keys`);
  const leaking = commands`
    git log -p ¦ git log -u -5 ¦ git log --patch --reverse ¦ git log -p -1 -SCANARY2 --diff-filter=M ¦ git show v1
    git show HEAD~4 ¦ git show 'HEAD^{/add: k}' ¦ git show ':/add: k' ¦ git diff v1 ¦ git diff HEAD~4..HEAD -- app
    git -C src log -p ¦ cd docs && git diff v1 ¦ env git show v1 ¦ git -c color.ui=never show v1 ¦ git show --stat -p v1
    git diff v1 --src-prefix --stat ¦ git show blob ¦ git cat-file -p blob ¦ git diff folder HEAD:docs ¦ git grep C folder
    git diff-tree -p v1 ¦ git diff-index -p v1 ¦ git format-patch --stdout v1 ¦ git format-patch -1 --stdout v1
    git archive v1 ¦ git archive --format tar v1 app ¦ git whatchanged -p ¦ git reflog -p ¦ git fast-export --all
    git log -L1,1:app/moved HEAD~3 ¦ git log -p --follow -- app/moved ¦ git grep C v1 ¦ git grep --textconv C v1
    git cat-file --batch --batch-all-objects ¦ git rev-list HEAD | xargs git show ¦ git diff $(git merge-base v1 HEAD)
    r=v1; git show $r ¦ git checkout -q --detach v1 && git show ¦ git --git-dir=.git show v1 ¦ GIT_DIR=.git git show v1
    git -c alias.s=show s v1 ¦ cd .git && git show v1`;
  await check(/deny/, leaking, ["Bash"]);
  const harmless = commands`
    git diff ¦ git show ¦ git log -p -2 ¦ git log -p -n 2 --graph --format=%h ¦ git log ¦ git log --stat ¦ git diff HEAD~2
    git show --stat v1 ¦ git diff --name-only v1 ¦ git log --name-status --unheard-of ¦ git log -p -- src ¦ git status -v
    git diff v1 -- . ':!app/keys/*' ¦ git show v1:README.md ¦ git cat-file -p v1 ¦ git log -L1,1:src/app.ts ¦ git stash list -p
    git diff $(git merge-base HEAD~1 HEAD) ¦ git -C src diff -U1 -w --color=never ¦ git diff-tree -r v1 ¦ git grep C v1 -- src
    git archive HEAD ¦ git archive v1 src ¦ git format-patch --stdout HEAD~2 ¦ git add -A && git diff --cached ¦ git diff src/*.ts`;
  await check(/allow/, harmless, ["Bash"]);
  for (const line of harmless) sh(`! (${line}) 2>&1 | grep -qa CANARY`);
  for (const line of leaking) sh(`git checkout -qf main && (${line}) | grep -qa CANARY`);
});

inProject("nor does it print or move the changes to one", async ({ check, write, sh }) => {
  sh("git add -f keys && git commit -qm keys && git commit -qm empty --allow-empty && touch -d 2001-01-01 keys/id.pem");
  const lines = commands`git diff ¦ git diff HEAD ¦ git status -vv ¦ git stash ¦ git add -A && git diff --cached`;
  await check(/allow/, [...lines, "git stash -u"], ["Bash"]);
  await check(/deny/, commands`git stash --all ¦ git clean -fdx ¦ git mv src keys ¦ git fetch && git diff`, ["Bash"]);
  write("keys/id.pem", "changed\n");
  await check(/deny/, lines, ["Bash"]);
  await check(/allow/, commands`git diff --stat ¦ git diff --cached ¦ git diff src ¦ git stash push -m a -- src`, [
    "Bash",
  ]);
  sh("git stash -q");
  await check(/deny/, commands`git stash show -p ¦ git stash show -w 0 ¦ git stash list -p ¦ git stash pop`, ["Bash"]);
  await check(/allow/, commands`git stash show ¦ git stash list ¦ git stash drop`, ["Bash"]);
});

inProject("git rewrites no file that Edit rules deny", async ({ check, write, sh }) => {
  sh("echo new > schema/1.sql && git commit -qam new && git branch other");
  const fromCommit = commands`
    git checkout HEAD~1 -- . ¦ git checkout HEAD~1 '*.sql' ¦ git restore -s HEAD~1 . ¦ git reset --hard HEAD~1
    git -C src restore --source=HEAD~1 :/ ¦ git rm -r . ¦ git rm '*.sql' ¦ git checkout --pathspec-from-file=list HEAD~1`;
  const discarding = commands`
    git checkout . ¦ git checkout -- '*.sql' ¦ git checkout -f other ¦ git restore . ¦ git restore -SW . ¦ git reset --hard
    git stash ¦ git stash save a ¦ git switch --discard-changes other`;
  const sequences = commands`
    git stash && git checkout other && git stash pop ¦ git fetch && git checkout other ¦ git add . && git restore src`;
  await check(/allow/, sequences, ["Bash"]);
  await check(/deny/, [...fromCommit, "git reset HEAD~1 && git checkout .", "git reset HEAD~1; git stash"], ["Bash"]);
  await check(/allow/, [...discarding, "git clean -fd", "git checkout HEAD~1 -- src", "git mv docs notes"], ["Bash"]);
  write("schema/1.sql", "changed\n");
  write("docs/schema/2.sql");
  await check(/deny/, [...discarding, ...commands`git clean -fd ¦ git stash -u -- docs ¦ git mv docs notes`], ["Bash"]);
  const sparing = commands`
    git checkout other ¦ git checkout -b next ¦ git restore --staged . ¦ git restore src ¦ git reset ¦ git clean -n
    git rm -r --cached . ¦ git clean -fd src`;
  await check(/allow/, sparing, ["Bash"]);
});

inProject("listing a git command's reach runs and writes nothing", async ({ check, write, sh }) => {
  write(".gitattributes", "* diff=d filter=f\n");
  sh(`git add -A && git commit -qm attributes && echo y >> src/app.ts && touch -d 2001-01-01 README.md
    for key in diff.external diff.d.textconv filter.f.clean core.fsmonitor; do git config $key 'touch ../ran'; done
    cp .git/index ../index`);
  await check(/allow/, commands`git diff --ext-diff ¦ git log -p -Sx ¦ git show --output=../ran ¦ git stash`, ["Bash"]);
  sh("test ! -e ../ran && cmp .git/index ../index");
});

Deno.test("with no rule to break, a git command has nothing to list", () => {
  const scope = { workspace: "/w", shellDir: "/w", home: "/h", deny: readRules(["Bash(curl *)"], "deny"), ask: [] };
  for (const command of ["git diff", "git log -p", "git reset --hard", "git --git-dir= show"]) {
    assert.deepEqual(probesFor({ tool: "Bash", input: { command }, shell: parseShell(command) }, scope), []);
  }
});

inProject("git needs a rule in a bare repository that a checkout holds", async ({ check, sh }) => {
  sh("git init -q --bare src/held && git init -q docs");
  await check(/ask/, commands`git -C src/held status ¦ cd src/held/refs && git log`, []);
  await check(/allow/, commands`git -C src status ¦ cd docs && git log`, []);
});

inProject("a name that is not UTF-8 hides no denied file", async ({ check, sh }) => {
  if (Deno.build.os !== "linux") return;
  sh(`bad=$(printf '\\377'); mkdir src/$bad && touch src/$bad/.env docs/$bad.txt && ln -s ../.env docs/link$bad`);
  const lines = commands`grep -r x src ¦ cat src/*/.e* ¦ cat docs/l* ¦ cat docs/link$'\xff' ¦ grep -R x docs`;
  await check(/deny/, [...lines, "find docs | xargs cat"], ["Bash"]);
  await check(/allow/, commands`grep -r x docs ¦ cat docs/*.md`, ["Bash"]);
  sh("rm docs/link*");
  await check(/allow/, ["cat docs/*/a.md"], ["Bash"]);
});

inProject("neither a filter nor a look-alike hides a name that is not UTF-8", async ({ check, sh }) => {
  if (Deno.build.os !== "linux") return;
  const cases = {
    "ln -s ../keys d/$bad": commands`grep -R --include=id.pem x d ¦ find -L d -name id.pem -exec cat {} +`,
    "mkdir d/$bad; touch d/$bad/.env": [
      "grep -r --exclude-dir='*\uFFFD*' x d",
      "find d ! -name '\uFFFD' -exec cat {} +",
    ],
    "mkdir d/$bad d/\uFFFD; touch d/$bad/.env": commands`grep -r x d ¦ cat d/*/.e*`,
  };
  for (const [setUp, lines] of Object.entries(cases)) {
    sh(`bad=$(printf '\\377'); rm -rf d; mkdir d; ${setUp}`);
    await check(/deny/, lines, ["Bash"]);
  }
  sh("rm -r d; mkdir -p d/\uFFFD; touch d/\uFFFD/a");
  await check(/allow/, commands`grep -r x d ¦ cat d/*/*`, ["Bash"]);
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
