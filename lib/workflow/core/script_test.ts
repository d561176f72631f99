import assert from "node:assert/strict";
import { formatDiagnostic } from "../../core/documents/diagnostic.ts";
import { parseScript } from "./script.ts";

const META = 'export const meta = { name: "w", description: "A test." };\n';

Deno.test("meta is read from the text, with each literal agent type", () => {
  const source = `// A comment.
    export const meta = { name: \`w\`, "description": "d", other: [-1, null], phases: [{ title: "t", detail: "x" }] }
    const type = await agent("a", { agentType: "one" });
    return agent("b", { agentType: type }, { "agentType": \`two\` });`;
  assert.deepEqual(parseScript(source, "w.js"), {
    script: { name: "w", description: "d", phases: [{ title: "t", detail: "x" }], path: "w.js", source },
    agentTypes: [{ type: "one", line: 3 }, { type: "two", line: 4 }],
    diagnostics: [],
  });
});

Deno.test("a script that cannot run is refused, with the line", () => {
  const rows = [
    ["", /:1: .*first statement/],
    [`\nconst a = 1;\n${META}`, /:2: .*first statement/],
    [META.replace("const", "let"), /first statement/],
    [META.replace(";", ",\nother = 1;"), /:2: .*exports only meta/],
    ['export const meta = {\nname: "a" + "b" };', /:2: .*must be a literal/],
    ["export const meta = { ...other };", /must be a literal/],
    ["export const meta = { name: `${1}` };", /must be a literal/],
    ['export const meta = { name: "w" };', /meta\.description is required/],
    ['export const meta = { description: "d",\nname: " " };', /:2: .*meta\.name must not be empty/],
    [META.replace("}", ", phases: [{}] }"), /meta\.phases\.0\.title/],
    [`${META}import a from "a";`, /:2: .*cannot import/],
    [`${META}\nconst f = () => import("a");`, /:3: .*cannot import/],
    [`${META}import.meta.url;`, /:2: .*import/],
    [`${META}export const a = 1;`, /:2: .*exports only meta/],
    [`${META}export default 1;`, /:2: .*exports only meta/],
    [`${META}const a: number = 1;`, /:2: .*TypeScript/],
    [`${META}with (a) {}`, /:2: .*strict/],
    [`${META}}); (function () {`, /:2: .*not valid JavaScript/],
    [META + "[".repeat(100_000), /not valid JavaScript/],
    [META + " ".repeat(524_288), /longer than the limit/],
  ];
  for (const [source, wanted] of rows) {
    const { script, diagnostics } = parseScript(source, "w.js");
    assert.equal(script, undefined);
    assert.match(formatDiagnostic(diagnostics[0]), wanted);
  }
});
