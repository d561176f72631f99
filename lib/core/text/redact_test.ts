import assert from "node:assert/strict";
import { createRedactor, maskSecrets } from "./redact.ts";

Deno.test("values of provider keys and of secret-like names go, from 8 characters on", () => {
  const hidden = ["A_TOKEN", "a_secret", "DB_PASSWORD", "SSH_KEY", "PROVIDER"];
  for (const name of [...hidden, "MONKEY", "KEY_FILE"]) {
    const { redact } = createRedactor([[name, "$&.45678"], ["B_KEY", "1234567"]], ["PROVIDER"]);
    assert.equal(redact("$&.45678 1234567"), `${hidden.includes(name) ? "[redacted]" : "$&.45678"} 1234567`, name);
  }
});

Deno.test("a secret goes whole, line by line, and as JSON spells it", () => {
  const secret = 'first "line"\nsecond line';
  const { redact, margin } = createRedactor([["A_KEY", "second l"], ["B_KEY", secret]], []);
  assert.deepEqual([secret, "2\tsecond line", JSON.stringify(secret)].map(redact), [
    "[redacted]",
    "2\t[redacted]",
    '"[redacted]"',
  ]);
  assert.ok(margin >= secret.length);
});

Deno.test("env and headers are masked unless they only name a variable", () => {
  const server = (env, Authorization) => ({ servers: [{ url: "u", env: { A: env }, headers: { Authorization } }] });
  assert.deepEqual(maskSecrets(server("x", "Bearer ${T}")), server("[masked]", "Bearer ${T}"));
  assert.deepEqual(maskSecrets(server("${A:-x}", "Bearer x")), server("[masked]", "[masked]"));
});
