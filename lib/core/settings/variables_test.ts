import assert from "node:assert/strict";
import { makeTestLayer } from "../../testing/core_fixtures.ts";
import { mergeLayers } from "./merge.ts";
import { serverRefusal } from "./server_lists.ts";
import { expandVariables } from "./variables.ts";

Deno.test("a default stands in for an empty or unset variable, and an empty one without a default is empty", () => {
  const text = "${A} ${A:-x} [${EMPTY}] ${EMPTY:-x} ${UNSET:-x} [${UNSET:-}] ${UNSET}";
  assert.equal(expandVariables(text, { A: "a", EMPTY: "" }, (name) => `no ${name}`), "a a [] x x [] no UNSET");
});

Deno.test("deniedMcpServers sees an address or a command with its empty variables filled in", () => {
  const layers = [makeTestLayer({ deniedMcpServers: [{ serverUrl: "https://db.test/*" }, { serverCommand: ["db"] }] })];
  for (const server of [{ url: "https://db${STAGE}.test/mcp" }, { command: "db${STAGE}" }]) {
    assert.equal(serverRefusal("db", server, layers, { STAGE: "" }), "it is in deniedMcpServers");
    assert.equal(serverRefusal("db", server, layers, { STAGE: "-dev" }), undefined);
  }
});

Deno.test("white space around a 0 does not switch background tasks off", () => {
  const { features } = mergeLayers([], { CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "0\r" }).config;
  assert.equal(features.backgroundPins, true);
});
