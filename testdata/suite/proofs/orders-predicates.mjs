import assert from "node:assert/strict";
import { call } from "./orders_fixture.mjs";

assert.equal((await call("recent", {}, { user: "" })).status, 403, "disproved");
