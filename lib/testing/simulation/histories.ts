/**
 * Reviews a random history of a pull request, push by push, with an honest reviewer. The review with `--previous` must
 * never pass where a fresh one blocks.
 */
import assert from "node:assert/strict";
import { fetchThrough, messagesHandlers } from "../handlers.ts";
import { agentFile, Workbench } from "../workbench.ts";
import { Dice } from "./dice.ts";
import { type Files, listDefects, reviewHonestly } from "./honest_reviewer.ts";

const PUSHES = 5;
const PATHS = ["src/a.py", "src/b.py", "lib/c.py", "lib/d.py", "src/e.py", "top.py"];
const LINES = ["bug(1)", "bug(2)", "use(1)", "use(2)", "guard(1)", "guard(2)", "fine()"];
const BASE: Files = { "src/a.py": ["first()", "last()"], "lib/c.py": ["first()", "guard(2)", "last()"] };
/** Each nearly fills a part, so that the other files are dealt to different shards. */
const LARGE_FILES = ["lib/large.txt", "src/large.txt"];
const LARGE_TEXT = `${"x".repeat(999)}\n`.repeat(120);

/** How many pushes passed and how many blocked, with `--previous`. */
export interface HistoryOutcome {
  passed: number;
  blocked: number;
}

export async function simulateHistory(seed: number): Promise<HistoryOutcome> {
  const dice = new Dice(`history ${seed}`);
  using bench = new Workbench();
  let files = structuredClone(BASE);
  const answer = fetchThrough(messagesHandlers((body) => reviewHonestly(body, files)));
  await using server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    (request) => answer(request.url, { method: "POST", body: request.body }),
  );
  Object.assign(bench.env, { ANTHROPIC_API_KEY: "dummy", ANTHROPIC_BASE_URL: `http://127.0.0.1:${server.addr.port}` });

  const isLarge = dice.chance(0.15);
  const above: string[] = [];
  const commit = (tree: Files, more: Record<string, string> = {}): void => {
    bench.sh("rm -rf src lib top.py");
    const texts = Object.entries(tree).map(([path, lines]) => ({
      [path]: [...path === "src/a.py" ? above : [], ...lines, ""].join("\n"),
    }));
    bench.write(...texts, more);
    bench.commit();
  };
  bench.write(agentFile("all"), agentFile("some", "paths: src/**"));
  commit(BASE);
  bench.sh("git checkout -qb topic");

  // Faults that span files are the ones that a review of only what changed could miss.
  const [user, guard] = [dice.pick("src/b.py", "top.py"), dice.pick("src/e.py", "lib/d.py")];
  files = { ...BASE, [user]: ["use(1)"], [guard]: ["guard(1)"] };
  const outcome = { passed: 0, blocked: 0 };
  const [past, log]: [Files[], string[]] = [[], []];
  let [reviewers, shards] = ["all", 1];
  for (let push = 0; push < PUSHES; push++) {
    if (dice.chance(0.2)) {
      // A rebase, onto a base that moves lines down.
      above.push(`base(${push})`);
      bench.sh("git checkout -q main");
      commit(BASE);
      bench.sh("git checkout -qB topic");
    }
    files = past.length && dice.chance(0.25) ? dice.pick(...past) : editFiles(files, dice);
    past.push(files);
    commit(files, Object.fromEntries((isLarge ? LARGE_FILES : []).map((path) => [path, LARGE_TEXT])));
    if (dice.chance(0.4)) reviewers = dice.pick("all", "some", "all,some");
    if (dice.chance(isLarge ? 0.5 : 0.1)) shards = dice.between(1, 3);
    log.push(JSON.stringify({ reviewers, shards, files }));

    const flags = ["review", "--base", "main", "--reviewers", reviewers, "--no-expect-changes"];
    const code = await reviewWithPrevious(bench, flags, shards);
    assert.ok(code <= 1, `exit ${code} after\n${log.join("\n")}`);
    outcome[code ? "blocked" : "passed"]++;
    // With no defect, no review can block.
    if (code || !listDefects(files).size) continue;
    assert.equal((await bench.cli(flags)).code, 0, `only a fresh review blocks\n${log.join("\n")}`);
  }
  return outcome;
}

async function reviewWithPrevious(bench: Workbench, flags: string[], total: number): Promise<number> {
  const [previous, out] = [["--previous", "../last"], ["--out", "json=../last"]];
  if (total === 1) return (await bench.cli([...flags, ...previous, ...out])).code;
  const indexes = Array.from({ length: total }, (_, i) => i + 1);
  for (const i of indexes) {
    await bench.cli([...flags, ...previous, "--shard", `${i}/${total}`, "--out", `json=../${i}`]);
  }
  return (await bench.cli(["merge", ...indexes.map((i) => `../${i}`), ...out])).code;
}

/** Adds and removes lines, renames files, and takes a file's changes back. */
function editFiles(before: Files, dice: Dice): Files {
  const files = structuredClone(before);
  for (let edits = dice.pick(1, 1, 2); edits > 0; edits--) {
    const [path, other] = [dice.pick(...Object.keys(files), dice.pick(...PATHS)), dice.pick(...PATHS)];
    const lines = files[path] ?? [];
    const edit = dice.pick("add", "add", "remove", "mend", "rename", "revert", "revert");
    if (edit === "add") files[path] = lines.toSpliced(dice.between(0, lines.length), 0, dice.pick(...LINES));
    else if (edit === "mend") {
      for (const [name, all] of Object.entries(files)) files[name] = all.filter((line) => !line.startsWith("bug"));
    } else if (!lines.length) continue;
    else if (edit === "remove") files[path] = lines.toSpliced(dice.between(0, lines.length - 1), 1);
    else if (edit === "revert") files[path] = BASE[path] ?? [];
    else if (!files[other]) [files[other], files[path]] = [lines, []];
  }
  return Object.fromEntries(Object.entries(files).filter(([, lines]) => lines.length));
}
