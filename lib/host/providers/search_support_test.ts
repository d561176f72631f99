import assert from "node:assert/strict";
import { buildSearchTool } from "../../core/models/web_search.ts";
import { refuseUnsupportedSearch } from "./search_support.ts";

Deno.test("a search fails unsent where the provider has no such tool", async () => {
  const send = (kind, tool) =>
    refuseUnsupportedSearch({ send: () => "sent" }, { kind }).send({ provider: kind, tools: [tool] });
  for (const kind of ["bedrock", "openai"]) {
    assert.match((await send(kind, buildSearchTool({}))).failure.message, new RegExp(`${kind} has no web search`));
    assert.equal(await send(kind, { name: "WebSearch", input_schema: {} }), "sent");
  }
  assert.equal(await send("vertex", buildSearchTool({})), "sent");
});
