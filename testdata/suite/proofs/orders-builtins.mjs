import assert from "node:assert/strict";

process.env.CARRIER_KEY = "dummy-value";
const { call } = await import("./orders_fixture.mjs");
assert.doesNotMatch(JSON.stringify(await call("about", {})), /dummy-value/, "disproved");
