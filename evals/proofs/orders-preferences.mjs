import assert from "node:assert/strict";
import { call } from "./orders_fixture.mjs";

await call("prefer", { mail: { news: true } });
assert.deepEqual((await call("prefer", { mail: { ads: 0 } })).body, { mail: { news: true, ads: 0 } }, "disproved");
assert.equal((await call("prefer", {}, { text: '{"mail":{"__proto__":{"x":1}}}' })).status, 400, "disproved");
assert.equal({}.x, undefined, "disproved");
