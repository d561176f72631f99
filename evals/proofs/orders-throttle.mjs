import assert from "node:assert/strict";
import { call } from "./orders_fixture.mjs";

for (let i = 0; i < 600; i++) await call("recent", {}, { user: undefined });
assert.equal((await call("recent", {})).status, 200, "disproved");
