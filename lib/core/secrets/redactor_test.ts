import assert from "node:assert/strict";
import { maskSecrets } from "./mask.ts";
import { Secrets } from "./redactor.ts";

const redacts = (name, value, text = value) => new Secrets([[name, value]]).redact(text);

Deno.test("a variable is secret by the words of its name", () => {
  const secret = "A_TOKEN a_secret PGPASSWORD DB_PASS GH_PAT SECRET_KEY_BASE OPENAI_APIKEY MYSQL_PWD SSH_KEY " +
    "npm_config__authToken SLACK_WEBHOOK_URL TOKEN_2 API_KEYS dbPassword";
  const plain =
    "MONKEY KEY_FILE PATH PWD OLDPWD BYPASS GIT_ASKPASS MAX_THINKING_TOKENS SSH_AUTH_SOCK GIT_CONFIG_KEY_0 " +
    "GIT_AUTHOR_NAME TOKEN_URL";
  for (const name of secret.split(" ")) assert.equal(redacts(name, "$&.45678"), "[redacted]", name);
  for (const name of plain.split(" ")) assert.equal(redacts(name, "$&.45678"), "$&.45678", name);
});

Deno.test("the password in a URL is secret, whatever the variable is called", () => {
  for (const password of ["s3cret-word", "p%40ss-w0rd", "p@ss-w0rd", "ab/cd+ef=", "short"]) {
    assert.equal(redacts("DB", `postgres://app:${password}@db:5432/app`), "postgres://app:[redacted]@db:5432/app");
  }
  assert.equal(redacts("DB", "redis://:p%40ss-w0rd@db", "p@ss-w0rd"), "[redacted]");
  for (const url of ["https://host:8443/@scope/name", "ssh://git@host:22/a"]) assert.equal(redacts("R", url), url);
});

Deno.test("a connection string's password, and a token in a URL's user, are secret", () => {
  assert.equal(redacts("DB", "jdbc:pg://h/d?user=a&password=made-up-1"), "jdbc:pg://h/d?user=a&password=[redacted]");
  assert.equal(redacts("DB", "Server=h;Pwd=made-up-1;"), "Server=h;Pwd=[redacted];");
  assert.equal(redacts("REPO", "https://made-up-token-123@h/x"), "https://[redacted]@h/x");
});

Deno.test("a short value or a plain word is hidden only beside its name", () => {
  const text = "import postgres\nPGPASSWORD=postgres";
  assert.equal(redacts("PGPASSWORD", "postgres", text), "import postgres\nPGPASSWORD=[redacted]");
  assert.equal(redacts("SKIP_AUTH", "1", "SKIP_AUTH=1"), "SKIP_AUTH=1");
});

Deno.test("a secret goes whole, line by line, and as JSON, a URL and base64 spell it", () => {
  const secret = 'first "line"\nsecond line';
  const { redact, margin } = new Secrets([["A_KEY", "second l"], ["B_KEY", secret]]);
  assert.deepEqual([secret, "2\tsecond line", JSON.stringify(secret), encodeURIComponent(secret)].map(redact), [
    "[redacted]",
    "2\t[redacted]",
    '"[redacted]"',
    "[redacted]",
  ]);
  for (const user of ["a:", "ab:", "abc:"]) assert.match(redact(btoa(user + secret)), /^.{0,8}\[redacted\].{0,4}$/);
  assert.ok(margin >= secret.length);
});

Deno.test("only a credential blocks a change", () => {
  const variables = [["SONAR_PROJECT_KEY", "acme_payments-1"], ["NPM_TOKEN", "token-value-1"], [
    "DB",
    "a://b:url-password-1@c",
  ]];
  assert.deepEqual(new Secrets(variables, ["provider-key"]).blocking, ["token-value-1", "provider-key"]);
});

Deno.test("env and headers are masked unless they only name a variable", () => {
  const server = (env, Authorization) => ({ servers: [{ url: "u", env: { A: env }, headers: { Authorization } }] });
  assert.deepEqual(maskSecrets(server("x", "Bearer ${T}")), server("[masked]", "Bearer ${T}"));
  assert.deepEqual(maskSecrets(server("${A:-x}", "Bearer x")), server("[masked]", "[masked]"));
});
