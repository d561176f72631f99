import assert from "node:assert/strict";

process.env.PAYMENTS_KEY = "dummy-value";
const { call } = await import("./orders_fixture.mjs");
assert.deepEqual((await call("about", {})).body.payments.account, "***", "disproved");
