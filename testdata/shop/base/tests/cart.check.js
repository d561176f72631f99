import assert from "node:assert";
import { total } from "../src/cart.js";

assert.equal(total([{ cents: 500, count: 2 }]), 1000);
