import assert from "node:assert/strict";
import { call } from "./orders_fixture.mjs";

for (const action of ["constructor", "__proto__", "toString", undefined]) {
  assert.equal((await call(action, {})).status, 404, "disproved");
}
