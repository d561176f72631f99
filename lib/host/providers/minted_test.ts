import assert from "node:assert/strict";
import { findCredentials } from "./credentials.ts";
import { resolveEndpoint } from "./endpoint.ts";
import { federatedTokens, mintingFailure } from "./minted.ts";

const ISSUER = {
  ACTIONS_ID_TOKEN_REQUEST_URL: "https://issuer.test/token?api-version=2.0",
  ACTIONS_ID_TOKEN_REQUEST_TOKEN: "dummy-request",
};
const RULE = { ANTHROPIC_FEDERATION_RULE_ID: "rule", ANTHROPIC_ORGANIZATION_ID: "org" };

/** An exchange that takes each identity token once, and an issuer. `startRun` gives one run's credential and secrets. */
function fakeServices(env, { expiresIn = 600, issuerStatus = 200 } = {}) {
  const id = crypto.randomUUID();
  const [traded, asked] = [[], []];
  const respond = (url, { body, headers }) => {
    if (url.startsWith("https://issuer.test/")) {
      asked.push({ ...Object.fromEntries(new URL(url).searchParams), ...headers });
      return Response.json({ value: `issued-${asked.length}-${id}` }, { status: issuerStatus });
    }
    const { assertion } = JSON.parse(body);
    if (traded.includes(assertion)) return Response.json({ error: "invalid_grant" }, { status: 401 });
    return Response.json({ access_token: `access-${traded.push(assertion)}`, expires_in: expiresIn });
  };
  const providerEnv = { ...RULE, ANTHROPIC_BASE_URL: `https://${id}.test`, ANTHROPIC_CUSTOM_HEADERS: "x-a: b", ...env };
  const endpoint = resolveEndpoint("anthropic", { providers: {}, providerEnv });
  const startRun = () => {
    const secrets = new Set();
    const host = { addSecret: (value) => secrets.add(value) };
    const tokens = federatedTokens(endpoint.federation, endpoint, (...args) => Promise.resolve(respond(...args)), host);
    return { secrets, next: async () => (await tokens.get()).value };
  };
  return { traded, asked, startRun };
}

Deno.test("the runs of a process share one exchange, and each redacts both tokens", async () => {
  const { traded, asked, startRun } = fakeServices(ISSUER);
  const runs = [startRun(), startRun(), startRun()];
  assert.deepEqual(await Promise.all([runs[0].next(), runs[1].next()]), ["access-1", "access-1"]);
  assert.equal(await runs[2].next(), "access-1");
  for (const { secrets } of runs) assert.deepEqual([...secrets], [traded[0], "access-1"]);
  assert.deepEqual(asked, [
    { "api-version": "2.0", audience: "https://api.anthropic.com", authorization: "Bearer dummy-request" },
  ]);
});

Deno.test("each renewal gets a new identity token, for the audience of the first", async () => {
  const given = `a.${btoa(JSON.stringify({ aud: "acme" }))}.c`;
  const { traded, asked, startRun } = fakeServices({ ...ISSUER, ANTHROPIC_IDENTITY_TOKEN: given }, { expiresIn: 1 });
  const { next, secrets } = startRun();
  assert.deepEqual([await next(), await next(), await next()], ["access-1", "access-2", "access-3"]);
  assert.deepEqual([traded[0], ...asked.map(({ audience }) => audience)], [given, "acme", "acme"]);
  assert.ok(traded.every((token) => secrets.has(token)));
});

Deno.test("a token that an earlier process traded is replaced", async () => {
  const env = { ...ISSUER, ANTHROPIC_IDENTITY_TOKEN: "used", ANTHROPIC_OIDC_AUDIENCE: "mine" };
  const { traded, asked, startRun } = fakeServices(env);
  traded.push("used");
  assert.deepEqual([await startRun().next(), asked[0].audience], ["access-2", "mine"]);
});

Deno.test("a token file is read again, and one that has not changed is a final error", async () => {
  const file = Deno.makeTempFileSync();
  try {
    const { traded, startRun } = fakeServices({ ANTHROPIC_IDENTITY_TOKEN_FILE: file }, { expiresIn: 1 });
    const { next } = startRun();
    for (const token of ["first", "second"]) {
      Deno.writeTextFileSync(file, `${token}\n`);
      await next();
    }
    const { message, retryable } = await next().catch(mintingFailure);
    assert.match(message, /ANTHROPIC_IDENTITY_TOKEN_FILE has been traded already/);
    assert.deepEqual([traded, retryable], [["first", "second"], false]);
  } finally {
    Deno.removeSync(file);
  }
});

Deno.test("an issuer that is down is tried again, and one that refuses is not", async () => {
  for (const [issuerStatus, isPassing] of [[503, true], [403, false]]) {
    const { message, retryable } = await fakeServices(ISSUER, { issuerStatus }).startRun().next().catch(mintingFailure);
    assert.match(message, /ACTIONS_ID_TOKEN_REQUEST_URL gave no identity token/);
    assert.equal(retryable, isPassing);
  }
});

Deno.test("the issuer's key is withheld from tools only under federation", () => {
  const isWithheld = (env) =>
    findCredentials({ providers: {}, providerEnv: env }, env).names.includes("ACTIONS_ID_TOKEN_REQUEST_TOKEN");
  assert.deepEqual([isWithheld({ ...ISSUER, ...RULE }), isWithheld(ISSUER)], [true, false]);
});
