import assert from "node:assert/strict";
import { fc } from "../../testing/mod.ts";
import { renderCiReport } from "./render.ts";
import { FORMATS } from "./ci_report.ts";

const annotation = (extra) => ({
  file: "a.py",
  line: 2,
  severity: "critical",
  rule: "critical",
  message: "Bad.",
  blocks: true,
  ...extra,
});
const MINOR = annotation({ severity: "minor", rule: "minor", blocks: false });
const render = (format, extra) =>
  renderCiReport(
    { command: "review", headline: "Done.", annotations: [], errors: [], skipped: [], ...extra },
    format,
  );

Deno.test("github: data and properties are escaped as the runner reads them", () => {
  const annotations = [annotation({ file: "a,b:c%\n.py", message: "100%0A\r\n::stop-commands::x" }), MINOR];
  assert.equal(
    render("github", { annotations, skipped: [{ file: "logo", reason: "binary" }] }),
    "::error file=a%2Cb%3Ac%25%0A.py,line=2,title=deputy review (critical)::100%250A%0D%0A::stop-commands::x\n" +
      "::warning file=a.py,line=2,title=deputy review (minor)::Bad.\n" +
      "::notice file=logo,title=deputy review::Not reviewed: binary\nDone.\n",
  );
});

Deno.test("sarif: places are URIs, rules are declared, and a note makes no link or placeholder", () => {
  const annotations = [annotation({ file: "my dir/é#.py", message: "[see](1) {0}" }), MINOR];
  const { version, runs: [{ tool, results, invocations }] } = JSON.parse(render("sarif", { annotations }));
  assert.deepEqual([version, invocations[0].executionSuccessful], ["2.1.0", true]);
  assert.deepEqual(tool.driver.rules.map(({ id }) => id), results.map(({ ruleId }) => ruleId));
  assert.deepEqual(results.map(({ level, message }) => [level, message.text]), [["error", "\\[see\\](1) {{0}}"], [
    "warning",
    "Bad.",
  ]]);
  assert.deepEqual(results[0].locations[0].physicalLocation, {
    artifactLocation: { uri: "my%20dir/%C3%A9%23.py" },
    region: { startLine: 2, startColumn: 1, endLine: 2, endColumn: 1 },
  });
});

Deno.test("gitlab: each issue has GitLab's severity and a fingerprint of its own", () => {
  const issues = JSON.parse(
    render("gitlab", { annotations: [annotation(), annotation({ severity: "important", line: 3 }), MINOR] }),
  );
  assert.deepEqual(issues.map(({ severity }) => severity), ["critical", "major", "minor"]);
  assert.equal(new Set(issues.map(({ fingerprint }) => fingerprint)).size, 3);
  const { description, check_name, location } = issues[0];
  assert.deepEqual([description, check_name, location], ["Bad.", "deputy/critical", {
    path: "a.py",
    lines: { begin: 2 },
  }]);
});

Deno.test("junit: only what blocks fails, and a clean command still has a case", () => {
  const xml = render("junit", { annotations: [annotation(), MINOR], skipped: [{ file: "logo", reason: "binary" }] });
  assert.match(xml, /<testsuite name="deputy review" tests="3" failures="1" errors="0" skipped="1">/);
  assert.match(xml, /name="a.py:2 \(critical\) #1"><failure message="Bad.">Bad.<\/failure>/);
  assert.match(render("junit"), /tests="1" failures="0" errors="0"/);
});

Deno.test("markdown: a flood of findings stays under GitHub's limit, with the blocking ones first", () => {
  const flood = Array(1000).fill({ ...MINOR, message: "&".repeat(5000) });
  const text = render("markdown", { annotations: [...flood, annotation()], errors: Array(300).fill("<".repeat(5000)) });
  assert.ok(new TextEncoder().encode(text).length < 2 ** 20);
  assert.match(text, /\n- \*\*critical\*\*[^]*and \d+ more/);
});

Deno.test("a command that failed with no finding shows as failed in every format", () => {
  const signs = {
    text: /WHY/,
    github: /^::error .*WHY/,
    sarif: /"level": "error",\s+"message": \{\s+"text": "WHY"/,
    gitlab: /WHY[^]*"blocker"/,
    junit: /<(error|failure) message="WHY"/,
    markdown: /Error\*\*: WHY/,
  };
  for (const [format, sign] of Object.entries(signs)) {
    assert.match(render(format, { errors: ["WHY"] }), sign);
  }
  assert.match(render("sarif", { errors: ["WHY"] }), /"executionSuccessful": false/);
});

Deno.test("no text makes a control character, a CI command or a tag in any format", async () => {
  const pieces = [
    "\n",
    "\r",
    " ",
    "::",
    "add-mask::",
    "##[",
    "##vso[",
    "#",
    "\x1b",
    "\x9b",
    "\0",
    "\u202e",
    "\ud800",
    "<x>",
    "&",
    '"',
  ];
  const hostile = fc.array(fc.constantFrom(...pieces)).map((parts) => parts.join(""));
  await fc.assert(
    fc.property(hostile, fc.constantFrom(...FORMATS.filter((format) => format !== "json")), (text, format) => {
      const output = render(format, {
        annotations: [annotation({ file: text, message: text })],
        notes: [text],
        errors: [text],
        skipped: [{ file: text, reason: text }],
      });
      assert.doesNotMatch(output, /[^\P{Cc}\n]|\u202e|##(vso)?\[/u);
      assert.equal(output.match(/^\s*::/gm)?.length ?? 0, format === "github" ? 4 : 0);
      if (format === "junit") assert.doesNotMatch(output, /<x|&(?!#?\w+;)/);
      if (format === "gitlab") assert.equal(JSON.parse(output)[0].description, text || "(no note)");
    }),
    { seed: 5, numRuns: 1000 },
  );
});
