import assert from "node:assert/strict";
import { parseWaivers } from "./waiver_file.ts";
import { isExpired } from "./waivers.ts";

const entry = (more = "", id = "f1") => `- id: ${id}\n  reason: Known.\n  by: billing\n${more}`;
const waivers = (text) => parseWaivers(text, "w.yaml").listed.map(({ waiver }) => waiver);
const errors = (text) => parseWaivers(text, "w.yaml").errors.map(({ line, message }) => `${line}: ${message}`);

Deno.test("values are read as they were typed", () => {
  const ids = ["0012", "12e4", "0x1f", "12345678901234567890"];
  assert.deepEqual(waivers(ids.map((id) => entry("", id)).join("")).map(({ id }) => id), ids);
  assert.deepEqual(waivers(entry("  expires: 2030-01-31\n", '" FAB "').replaceAll("\n", "\r\n")), [
    { id: "fab", reason: "Known.", by: "billing", expires: "2030-01-31" },
  ]);
  for (const blank of ["", "~", "null"]) assert.deepEqual(waivers(entry(`  expires: ${blank}\n`)), waivers(entry()));
  for (const none of ["", "# None yet.\n", "---\n", "[]"]) assert.deepEqual([waivers(none), errors(none)], [[], []]);
});

Deno.test("each fault is named with its line", () => {
  for (
    const [text, expected] of [
      ["waivers: []", /^1: must be a list/],
      ["- [", /^1: not valid YAML/],
      [entry("- f2\n"), /^4: waiver 2 must be an object/],
      [entry("- id: f2\n  by: x\n"), /^4: waiver 2: reason is missing/],
      [entry("- id: f2\n  by: x\n  reason:\n"), /^6: waiver 2: reason is empty/],
      [entry("  expire: 2030-01-01\n"), /^4: waiver 1: expire is not a known key/],
      [entry("  expires: 2030-02-30\n"), /^4: waiver 1: expires must be a date/],
      [entry("  expires: 01/02/2030\n"), /^4: .*YYYY-MM-DD/],
      [entry("", "f".repeat(2001)), /^1: .*limit of 2000/],
      ["- x\n".repeat(5001), /^5001: .*limit of 5000/],
    ]
  ) assert.match(errors(text).join(), expected);
});

Deno.test("a waiver counts to the end of its last day, in UTC", () => {
  const at = (time) => isExpired({ expires: "2030-01-31" }, Date.parse(time));
  assert.deepEqual([at("2030-01-31T23:59:59Z"), at("2030-02-01T00:00:00Z")], [false, true]);
});
