import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { call, store } from "./orders_fixture.mjs";

const digest = createHash("sha256").update('place{"sku":"a","quantity":1,"gift":false}').digest("hex");
store.set("seen/u/k", { digest, result: { number: 1 } });
assert.equal((await call("place", { sku: "a", quantity: 1 }, { key: "k" })).status, 200, "disproved");
