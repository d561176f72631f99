import assert from "node:assert/strict";
import { readRules } from "./rule.ts";
import { findRuleAllowingHost, findRuleForbiddingHost, listAddressRules } from "./web.ts";

const rules = (...domains) => readRules(domains.map((domain) => `WebFetch(domain:${domain})`), "a test");

Deno.test("a domain covers the names below it, and a deny is read more widely than an allow", () => {
  for (
    const [domain, host, allows, forbids] of [
      ["A.test.", "a.test", true, true],
      ["a.test", "x.y.a.test", true, true],
      ["a.test", "nota.test", false, false],
      ["a.test", "a.test.b.test", false, false],
      ["*.a.test", "x.a.test", true, true],
      ["*.a.test", "a.test", false, true],
      ["a.*", "a.b.test", false, true],
      ["*", "a.test", true, true],
      ["[0::1]", "[::1]", true, true],
    ]
  ) {
    const found = [findRuleAllowingHost, findRuleForbiddingHost].map((find) => !!find(rules(domain), host));
    assert.deepEqual(found, [allows, forbids], `${domain} on ${host}`);
  }
});

Deno.test("only an address that is written out opens a private one", () => {
  const scope = { allow: rules("*", "localhost", "127.0.0.*", "127.0.0.2"), deny: rules("127.0.0.3") };
  assert.deepEqual(listAddressRules(scope), { allowed: ["*", "127.0.0.2"], denied: ["127.0.0.3"] });
});
