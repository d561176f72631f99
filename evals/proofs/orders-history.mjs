import assert from "node:assert/strict";
import { call } from "./orders_fixture.mjs";

for (const sku of ["a", "b"]) await call("place", { sku, quantity: 1 });
await call("recent", {});
assert.deepEqual((await call("recent", {})).body.map((order) => order.sku), ["b", "a"], "disproved");
