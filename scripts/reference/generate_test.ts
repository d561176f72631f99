import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { ROOT } from "../shell.ts";
import { parseSource, readMembers, readTags } from "./comments.ts";
import { generateReference, PAGE } from "./generate.ts";
import { formatMembers } from "./lists.ts";
import { findTags, formatLimits } from "./tags.ts";

Deno.test("the reference is what today's code generates", () => {
  assert.ok(Deno.readTextFileSync(PAGE) === generateReference(), `${PAGE} is stale; run deno task generate:docs`);
});

Deno.test("a limit shows its constant's value, in the unit of its name", () => {
  const format = (source: string): string => formatLimits(readTags(parseSource("a.ts", source), "limit"));
  const source = `
    /**
     * A reason.
     *
     * @limit Files: One may have
     * {value}.
     */
    const MAX_BYTES = 3 * 2 ** 20;
    const WAIT_MS = { /** @limit Files: Reading gets {value}. */ read: 60_000, write: 1 };
    /** @limit Agents: There are {value}. */
    export const MAX_AGENTS = 1000;`;
  assert.equal(
    format(source),
    "- **Agents.** There are 1,000.\n- **Files.** One may have 3 MiB. Reading gets 1 minute.",
  );
  assert.throws(
    () => format("/** @limit Files: There are 3. */ const N = 3;"),
    /a\.ts: .* needs a topic and \{value\}/,
  );
  assert.throws(() => format("/** @limit Files: {value} */ const N = M;"), /a\.ts: M is not a number/);
});

Deno.test("a key with no comment is still named, and a table that has gone is an error", () => {
  const file = parseSource("a.ts", "const TOP = f({ inner: g({ /** The first. */ a: 1, 'b-c': 2 }) });");
  assert.equal(formatMembers(readMembers(file, "TOP", "inner")), "- `a`: the first.\n- Also `b-c`.");
  assert.throws(() => readMembers(file, "TOP", "gone"), /a\.ts has no table called gone/);
});

Deno.test("each variable that a tag names is in the code", () => {
  const args = ["-rhE", "--include=*.ts", "--exclude=*_test.ts", "[A-Z]_[A-Z]", "lib"];
  const code = execFileSync("grep", args, { cwd: ROOT, encoding: "utf8", maxBuffer: 2 ** 26 }).replace(
    /^ *\/?\*.*/gm,
    "",
  );
  const names = [...findTags("variable"), ...findTags("limit")]
    .flatMap(({ text }) => text.match(/(?<=`)[A-Z]+_[A-Z_]+(?=`)/g) ?? []);
  assert.ok(names.includes("ANTHROPIC_API_KEY"));
  // The names of OpenTelemetry's variables are put together from parts.
  assert.deepEqual(names.filter((name) => !code.includes(name) && !name.startsWith("OTEL_")), []);
});
