import assert from "node:assert/strict";
import { fc } from "../../../testing/mod.ts";
import { changesNothing } from "./decide.ts";
import { parseShell } from "./parse.ts";
import { decidePermission } from "../../agents/standalone.ts";

/** Commands are separated by `¦` or a line break, and `⏎` is a line break inside one. */
function commands(strings) {
  return strings.raw[0].split(/[¦\n]/).map((text) => text.trim().replaceAll("⏎", "\n")).filter(Boolean);
}

const behaviorOf = (command, context) => decidePermission({ tool: "Bash", input: { command } }, context).behavior;

function check(context, wanted, lines) {
  assert.deepEqual(lines.filter((line) => behaviorOf(line, context) !== wanted), [], `not ${wanted}`);
}

const READ_ONLY = commands`
  ls ¦ ls -la src ¦ pwd ¦ cat a | head -n 5 ¦ tail -3 a ¦ wc -l *.ts ¦ stat a ¦ du -sh . ¦ which node ¦ whoami
  uname -a ¦ true ¦ sleep 1 ¦ date ¦ date +%s ¦ date -Iseconds ¦ date -d 2020-01-01 ¦ echo $HOME ¦ cat .env ¦ cat < a
  grep -rn foo . ¦ grep -rn /api/ src ¦ grep -e /api/ a ¦ grep -A 3 /api/ a ¦ grep -r --include '*.ts' /api/ .
  rg foo ¦ rg -g '*.ts' /api ¦ rg --files ¦ rg --pretty a ¦ find . -name '*.ts' ¦ find . -path '/x/*' -type f
  sort -u a ¦ sort -t / -k2 a ¦ uniq -c a ¦ cut -d / -f1 a ¦ tr / _ ¦ diff a b ¦ diff a /dev/null
  jq .a x.json ¦ jq -r .env env.json ¦ jq .. a ¦ jq --arg a b .x f
  sed -n 1,5p a ¦ sed -n '/a/,/b/p' a ¦ sed -n '/^[a-z]/p' a ¦ sed -n '1p; 5p' a ¦ sed -n -e 1p -e '$=' a ¦ sed 's|a|b|' a
  cd src && ls ¦ cd src && cat ../a ¦ cd src; cat a ¦ cat a 2>/dev/null ¦ cat a 2>&1 ¦ ls # rm a ¦ cat <<E⏎hi⏎E
  git status ¦ git diff HEAD~1 ¦ git diff a...b ¦ git log --oneline -5 ¦ git log --grep=/x ¦ git log -S/x ¦ git blame a
  git log --format='%h: %s' ¦ git show HEAD:a ¦ git rev-parse HEAD ¦ git ls-files ¦ git --no-pager log
  git branch ¦ git branch -a ¦ git branch --list 'f*' ¦ git branch --contains HEAD
  node --version ¦ python3 --version ¦ timeout 5 ls ¦ bash -c 'ls | wc -l'`;

const RUNS_OR_WRITES = commands`
  env ¦ printenv ¦ awk -f x a ¦ npm test ¦ ./ls ¦ PATH=. ls ¦ PATH=.; ls ¦ ls & ¦ f(){ ls; } ¦ echo x | sh ¦ timeout 5 rm a
  find . -delete ¦ find . -exec rm {} + ¦ find . -fprintf a b ¦ sort -o a b ¦ sort b -uo a ¦ sort --compress-program=x a
  uniq a b ¦ uniq - b ¦ uniq -f 1 a b ¦ date 0101 ¦ date -s now ¦ rg --pre x y ¦ printf -v PATH x ¦ printf %5n x
  jq -n env ¦ jq -n env.HOME ¦ jq -n '$ENV.HOME' ¦ jq --arg a b -n env ¦ jq --tab -n env
  sed -n 'w x' a ¦ sed -n 1e a ¦ sed 's/a/b/w x' a ¦ sed s/a/b/e a ¦ sed -ni 1p a ¦ sed -n 1p a -i ¦ sed -f x a
  sed -e 1p -e 'w x' a ¦ sed 's/[/]/a/w x/' a ¦ sed -n 1p --expression=1e a
  git -C . add a ¦ git -c a=b log ¦ git add . ¦ git config a ¦ git branch x ¦ git branch -D x ¦ git branch --list -D x
  git diff --output=f ¦ git diff --ext-diff ¦ git grep -Ox y
  echo a > b ¦ echo a >> b ¦ echo a >| b ¦ echo a &> b ¦ echo a >&b ¦ cat <> b ¦ bash -c ls > b ¦ bash -c 'rm a'
  echo $(pwd) ¦ cat <<E⏎$(rm a)⏎E ¦ cat <<< $(rm a) ¦ cat <(rm a) ¦ echo $((x)) ¦ ls⏎rm a ¦ ls 'a`;

const READS_OUTSIDE = commands`
  ls .. ¦ cat /etc/x ¦ cat ~/x ¦ cat ~root/x ¦ cat $HOME/x ¦ cat {/etc/x,a} ¦ cat < /etc/x ¦ cat $'\x2fetc/x' ¦ echo /etc/*
  cd ¦ cd - ¦ cd .. && ls ¦ cd src || cat ../x ¦ cd src | cat ../x ¦ (cd src) && cat ../x ¦ ! cd src && cat ../x
  cd src && ls; cat ../x ¦ bash -c 'cd ..; ls'
  grep -f /etc/x a ¦ grep -f/etc/x a ¦ grep --file=/etc/x a ¦ grep -e x /etc/x ¦ grep -m 1 x /etc/x ¦ grep -R x .
  grep --exclude-from /etc/x y a ¦ grep x --exclude-from -e /etc/x ¦ grep -r -- -e /etc ¦ grep /etc/x -e a
  rg --files /etc ¦ rg --ignore-file /etc/x y ¦ rg -L x ¦ jq . /etc/x ¦ jq --rawfile a /etc/x . b ¦ jq --run-tests /etc/x
  sed -n 'r /etc/x' a ¦ sed -n 1p /etc/x ¦ sed /etc/p -e 1p ¦ date -f /etc/x ¦ date -r/etc/x ¦ cut -f1 -- -/../../x
  diff --from-file=/etc/x a ¦ find / -name x ¦ find -L . ¦ wc --files0-from=a
  git diff --no-index /etc/x b ¦ git diff -O/etc/x ¦ git blame --contents /etc/x a`;

Deno.test("everyday read-only commands need no rule", () => {
  check({}, "allow", [...READ_ONLY, 'echo "${HOME}"']);
  check({ mode: "plan" }, "allow", READ_ONLY);
});

Deno.test("whatever writes or runs a program needs one", () => {
  check({}, "ask", [...RUNS_OR_WRITES, "echo `rm a`", "echo ${a:=$(rm a)}", "echo ${!a}"]);
  assert.deepEqual(RUNS_OR_WRITES.filter((line) => changesNothing(parseShell(line))), []);
});

Deno.test("so does whatever reads outside the workspace", () => {
  check({}, "ask", READS_OUTSIDE);
  check({ mode: "acceptEdits" }, "ask", READS_OUTSIDE);
});

Deno.test("a command that expands a variable of the environment needs a rule", () => {
  const expanding = commands`
    echo $KEY ¦ echo "a$KEY" ¦ echo {$KEY,a} ¦ echo [$KEY] ¦ sleep $KEY ¦ echo "$(echo $KEY)" ¦ echo $_ ¦ echo $((KEY))
    cat <<E⏎$KEY⏎E ¦ cat <<< $KEY ¦ { cat; } <<< $KEY ¦ bash -c cat <<< $KEY ¦ bash -c 'echo $KEY' ¦ echo $\⏎KEY
    echo $HOME\⏎_KEY ¦ x=$KEY; echo $x ¦ echo $x; x=1 ¦ false && x=1; echo $x ¦ true || x=1 && echo $x ¦ (x=1); echo $x
    x=1 | echo $x ¦ x=1 echo $x ¦ x+=1; echo $x ¦ if false; then x=1; fi; echo $x ¦ for f in $KEY; do echo $f; done
    if false; then x=1; else echo $x; fi ¦ x=1 < none; echo $x ¦ echo "$(x=1)" $x ¦ false && for x in a; do :; done; echo $x
    set ¦ export ¦ export -p ¦ declare -x ¦ env CI=1 ¦ printenv KEY ¦ jq -n en? ¦ cat /proc/self/environ`;
  const lines = [...expanding, "echo ${KEY}", "echo ${KEY:-x}", "echo ${!HOME}", "echo ${#KEY}"];
  check({}, "ask", lines);
  check({ mode: "plan" }, "deny", ["echo $KEY", "cat <<< $KEY"]);
  check({ mode: "acceptEdits" }, "ask", ["tee a <<< $KEY", "echo $KEY > a"]);
  check({ workspace: "/" }, "ask", ["cat /proc/1/environ"]);
  check({ allow: ["Bash(echo *)", "Bash(cat)"] }, "allow", ["echo $KEY", 'echo "a$KEY"', "cat <<< $KEY"]);
  check({ allow: ["Bash(cat *)"] }, "ask", ["cat $KEY"]);
  check(
    {},
    "allow",
    commands`
    echo $PWD $HOME "$PATH" $? ¦ echo '$KEY' \$KEY ¦ cat <<'E'⏎$KEY⏎E ¦ x=1; echo $x ¦ true && x=1 && echo $x
    x=1 && true; (echo $x) ¦ export CI=1; echo $CI ¦ x="$(pwd)"; echo $x ¦ for f in *; do echo "at $f"; done`,
  );
});

Deno.test("in a deny or an ask, options are a set", () => {
  const rows = [
    [
      "rm -rf *",
      "rm -fr a¦rm -r -f a¦rm -Rfv a¦rm a -rf¦rm --force --rec a¦sudo /bin/rm -f a -R¦o=-f; rm -r $o a",
      "rm -r a¦rm -f -- -r",
    ],
    ["rm -rf*", "rm -v -f -r a b", "rm -f a"],
    ["rm -rf /", "rm -fr /¦rm / -f -r", "rm -fr /a"],
    ["rm --recursive:*", "rm -vR a", "rm -v a"],
    [
      "git push --force *",
      "git push origin main -f¦git -C a push -uf origin",
      "git push --force-with-lease¦git add -f a",
    ],
    ["git push --force*", "git push origin --force-with-lease", "git push origin"],
    ["git reset --hard *", "git reset -q HEAD --har", "git reset --soft HEAD"],
    ["git branch -D *", "git branch --force -d a", "git branch -d a"],
    ["curl -X POST *", "curl -s url -X POST¦curl url --request=POST", "curl -X GET url"],
    ["find -delete *", "find . -name a -delete", "find . -depth -ls -empty"],
    ["python -c *", "python -uc x", "python run.py -c x"],
  ];
  for (const [pattern, covered, others] of rows) {
    const rules = [`Bash(${pattern})`];
    check({ allow: ["Bash"], deny: rules }, "deny", covered.split("¦"));
    check({ allow: ["Bash"], ask: rules }, "ask", covered.split("¦"));
    check({ allow: ["Bash"], deny: rules }, "allow", others.split("¦"));
  }
  check({ allow: ["Bash(rm -rf *)"] }, "ask", ["rm -fr a"]);
});

Deno.test("acceptEdits passes plain file commands inside the workspace", () => {
  const context = { mode: "acceptEdits" };
  check(
    context,
    "allow",
    commands`
    touch a ¦ mkdir -p a/b ¦ cp a b ¦ cp src/a . ¦ mv src/* . ¦ rm -rf a ¦ echo a | tee b ¦ mkdir a && cd a && touch b
    sed -i 's|a|b|g' a ¦ sed -i -e s/a/b/ a ¦ sed -i.bak 's/[a-z]/b/' a`,
  );
  check(
    context,
    "ask",
    commands`
    rm -rf . ¦ rm -rf a/.. ¦ rm -rf .git ¦ mv a .claude/b ¦ cp -r a/.git . ¦ cp -r a/. . ¦ cp a/.m* . ¦ cp -t /etc a
    cp /etc/x . ¦ touch ../a ¦ ln -s /etc a ¦ sed -i.json 1p .mcp ¦ sed -i 'w /x' a ¦ echo > $X ¦ cd .git && touch a`,
  );
});

Deno.test("cmd:* and cmd * are one pattern, with a word boundary", () => {
  for (const rule of ["Bash(npm test:*)", "Bash(npm test *)"]) {
    check(
      { allow: [rule] },
      "allow",
      commands`
      npm test ¦ npm test --any=flag ¦ npm   test ¦ timeout 5 npm test ¦ NODE_ENV=x npm test ¦ npm test > /dev/null
      npm test 2>&1 | tail ¦ ls && npm test; npm test || true⏎npm test ¦ cd a && npm test ¦ (npm test) ¦ sh -c 'npm test'`,
    );
    check(
      { allow: [rule] },
      "ask",
      commands`
      npm tester ¦ npm test > a ¦ npm test $(ls) ¦ npm test "$X" ¦ FOO=1 npm test ¦ npm test & ¦ 'npm test' ¦ ./npm test
      npm test && rm a ¦ npm test; rm a ¦ npm test || rm a ¦ npm test | sh ¦ npm test⏎rm a ¦ sh -c 'npm test; rm a'`,
    );
  }
});

Deno.test("a star may stand anywhere, and no star is exact", () => {
  const rows = [["make*", "makefile", "mak"], ["a * b", "a x y b", "a x"], ["make all", "make all", "make all x"]];
  for (const [pattern, passing, failing] of rows) {
    check({ allow: [`Bash(${pattern})`] }, "allow", [passing]);
    check({ allow: [`Bash(${pattern})`] }, "ask", [failing]);
  }
  check({ allow: ["Bash(git diff:*)"] }, "ask", ["git diff --output=f"]);
  check({ allow: ["Bash(git diff:*)", "Edit(f)"] }, "allow", ["git diff --output=f"]);
  check({ allow: ["Bash(grep *)"], deny: ["Read(.env)"] }, "ask", ["grep -r x ."]);
  check({ allow: ["Bash(touch *)"] }, "ask", ["touch ../a", "touch .git/a"]);
});

Deno.test("a redirection's target is judged by Edit rules", () => {
  check({ allow: ["Bash(make)", "Edit(out/**)"] }, "allow", ["make > out/log"]);
  check({ allow: ["Bash(make)", "Edit(out/**)"] }, "ask", ["make > log"]);
  check({ allow: ["Bash"] }, "allow", ["make > /tmp/log"]);
  check({ allow: ["Bash"], deny: ["Edit(log)"] }, "deny", ["make > log", "rm log", "sudo rm log", "X=1 tee log"]);
});

const GUARDED = { allow: ["Bash"], deny: ["Bash(git push:*)", "Bash(curl *)"] };

Deno.test("a deny rule finds its command however it is run", () => {
  check(
    GUARDED,
    "deny",
    commands`
    git push ¦ ls && git push ¦ echo $(git push) ¦ A=1 git push ¦ timeout 5 git push ¦ timeout -s KILL 5 git push
    timeout --foreground 5 git push ¦ /usr/bin/git push ¦ $BIN/git push ¦ git -C . push ¦ git -c a=b --no-pager push
    g\it 'push' ¦ git $X ¦ $X ¦ {git,push} ¦ timeout 5 $X ¦ sudo -u x $X ¦ sudo -u x nice -n 5 git push ¦ env -i A=1 git push
    command git push ¦ exec curl x ¦ ls | xargs git ¦ ls | xargs -n 1 curl ¦ find . -exec git push \;
    bash -c 'git push' ¦ bash -o pipefail -c 'git push' ¦ nohup sh -lc 'git push' ¦ find . -exec sh -c 'git push' \;
    watch 'ls; git push' ¦ su x -c 'git push' ¦ flock x git push ¦ echo x | bash ¦ source <(echo x) ¦ eval "$X"
    for f in ls; do f=git; $f push; done ¦ for f in log; do read f; git $f; done ¦ for f in push; do git $f; done
    trap 'git push' EXIT ¦ f(){ git push; } ¦ if git push; then :; fi ¦ a=($(git push)) ¦ cat <<E⏎$(git push)⏎E ¦ ls 'a`,
  );
});

Deno.test("and leaves other commands alone", () => {
  check(
    GUARDED,
    "allow",
    commands`
    git status ¦ git pushy ¦ git commit -m push ¦ git --no-pager log push ¦ git -C "$D" status ¦ git add $X ¦ git add *
    echo git push ¦ grep curl a ¦ find . -name curl ¦ find . -name sh ¦ timeout 5 echo curl ¦ ls | xargs -n1 grep curl
    command -v curl ¦ command -v bash ¦ sudo -u $U ls ¦ env A=$B ls ¦ bash x.sh ¦ "$PWD/x.sh" ¦ source x.sh
    for f in a b; do echo $f; done ¦ [ -f a ] ¦ cat <<'E'⏎$(git push)⏎E ¦ git commit -m "$(cat <<'E'⏎fix⏎E⏎)"`,
  );
});

Deno.test("joining commands never makes a refused one pass", async () => {
  const isJoinable = (line) => !/<<|#|'a$|&$/.test(line);
  const refused = fc.constantFrom(...RUNS_OR_WRITES.filter(isJoinable));
  const fine = fc.constantFrom(...READ_ONLY.filter(isJoinable));
  const joint = fc.constantFrom(" && ", " || ", "; ", " | ", "\n", " & ");
  await fc.assert(
    fc.property(fine, joint, refused, joint, fine, (before, a, line, b, after) => {
      assert.equal(behaviorOf(before + a + line + b + after, {}), "ask");
      assert.equal(behaviorOf(`${before}${a}git push${b}${after}`, GUARDED), "deny");
    }),
    { seed: 2, numRuns: 300 },
  );
});

Deno.test("any text gets a decision", async () => {
  const piece = fc.constantFrom(
    ..."ls cd sh sed sudo find git -c -e -i -exec .. a=".split(" "),
    ..."  \n\"'`$(){}[]<>|&;\\*#",
  );
  await fc.assert(
    fc.property(fc.array(piece, { maxLength: 14 }), fc.constantFrom("", " "), (pieces, gap) => {
      assert.match(behaviorOf(pieces.join(gap), { deny: GUARDED.deny }), /^(allow|ask|deny)$/);
    }),
    { seed: 3, numRuns: 1000 },
  );
});

Deno.test("a huge command is decided quickly, and closed", () => {
  const started = performance.now();
  const lines = ["$(".repeat(5000), "sudo ".repeat(5000), "ls ".repeat(100_000), "sudo -u ".repeat(500)];
  check(GUARDED, "deny", lines.map((line) => `${line}; curl x`));
  check({}, "ask", [`sed '${"s/[a]".repeat(10_000)}' a`, "cd a; ".repeat(500)]);
  assert.ok(performance.now() - started < 10_000);
});
