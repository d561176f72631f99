/** Every credential here is a dummy, every server is on loopback, and the search for metadata servers is off. */
import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { join, resolve } from "node:path";
import { behindBedrock, behindVertex, eventStream, exceptionFrame } from "../../testing/cloud_handlers.ts";
import { fetchThrough, messagesHandlers } from "../../testing/handlers.ts";
import { permissionFlag } from "../../testing/workbench.ts";
import { resolveEndpoint } from "./endpoint.ts";
import { openProvider } from "./providers.ts";

const NO_METADATA = { AWS_EC2_METADATA_DISABLED: "true", METADATA_SERVER_DETECTION: "none" };
const KEYS = { AWS_ACCESS_KEY_ID: "dummy-id", AWS_SECRET_ACCESS_KEY: "dummy-secret" };
const REQUEST = {
  ...{ agent: { id: "0", type: "main" }, sequence: 0, provider: "anthropic", model: "m", maxTokens: 100 },
  ...{ thinking: false, system: "Be brief.", tools: [] },
  messages: [{ role: "user", content: [{ type: "text", text: "Hello" }] }],
};
const ROLE = `<AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials>
  <AccessKeyId>role-id</AccessKeyId><SecretAccessKey>role-secret</SecretAccessKey><SessionToken>role-token</SessionToken>
  <Expiration>2999-01-01T00:00:00Z</Expiration></Credentials></AssumeRoleWithWebIdentityResult>
  </AssumeRoleWithWebIdentityResponse>`;

/** Runs `body` with a home folder, and a server that stands in for a cloud and its token services. */
function cloudTest(name, cloud, body) {
  Deno.test(name, { sanitizeOps: false, sanitizeResources: false }, async () => {
    const home = Deno.makeTempDirSync();
    const models = messagesHandlers(() => "FINISHED");
    const answer = fetchThrough([...behindBedrock(models), ...behindVertex(models)]);
    const [seen, routes] = [[], {}];
    const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
      const path = new URL(request.url).pathname;
      seen.push({ path, headers: Object.fromEntries(request.headers), text: await request.clone().text() });
      return (routes[path] ?? routes["*"])?.() ?? answer(request);
    });
    const url = `http://127.0.0.1:${server.addr.port}`;
    const base = {
      ...NO_METADATA,
      HOME: home,
      [`CLAUDE_CODE_USE_${cloud}`]: "1",
      [`ANTHROPIC_${cloud}_BASE_URL`]: url,
      ANTHROPIC_VERTEX_PROJECT_ID: "p",
      ANTHROPIC_API_KEY: "dummy-anthropic-key",
    };
    const open = (env, send = fetch) => {
      const endpoint = resolveEndpoint("anthropic", { providers: {}, providerEnv: { ...base, ...env } });
      return openProvider(endpoint, send, { addSecret() {} });
    };
    const file = (name, text) => {
      Deno.writeTextFileSync(join(home, name), typeof text === "string" ? text : JSON.stringify(text));
      return join(home, name);
    };
    /** One turn in a process of its own: the binary's, when DEPUTY_BIN names one. */
    async function run(env) {
      const binary = Deno.env.get("DEPUTY_BIN");
      const source = binary
        ? []
        : ["run", "--quiet", permissionFlag(), "--no-check", resolve(import.meta.dirname, "../../../cli.ts")];
      const denoDir = Deno.env.get("DENO_DIR") ?? join(Deno.env.get("HOME"), ".cache/deno");
      const { code, stdout, stderr } = await new Deno.Command(binary ? resolve(binary) : Deno.execPath(), {
        args: [...source, "run", "-p", "Hello"],
        cwd: home,
        clearEnv: true,
        env: { PATH: Deno.env.get("PATH"), DENO_DIR: denoDir, ...base, ...env },
      }).output();
      return { code, said: new TextDecoder().decode(stdout) + new TextDecoder().decode(stderr) };
    }
    try {
      await body({ url, seen, routes, file, open, run, send: async (env) => (await open(env)).send(REQUEST) });
      assert(!JSON.stringify(seen).includes("dummy-anthropic-key"), "the Anthropic key went to a cloud");
    } finally {
      await server.shutdown();
      Deno.removeSync(home, { recursive: true });
    }
  });
}

const webIdentity = ({ file, url }) => ({
  AWS_WEB_IDENTITY_TOKEN_FILE: file("token", "dummy-oidc"),
  AWS_ROLE_ARN: "arn:aws:iam::1:role/ci",
  AWS_ENDPOINT_URL_STS: url,
});
const federated = ({ file, url }) => ({
  GOOGLE_APPLICATION_CREDENTIALS: file("google.json", {
    type: "external_account",
    audience: "dummy-audience",
    subject_token_type: "urn:ietf:params:oauth:token-type:jwt",
    token_url: `${url}/token`,
    credential_source: { file: file("token", "dummy-oidc") },
  }),
});

cloudTest(
  "Bedrock uses the endpoint's keys, API key or profile, or nothing",
  "BEDROCK",
  async ({ send, seen, file }) => {
    const profile = file("credentials", "[ci]\naws_access_key_id=profile-id\naws_secret_access_key=s\n");
    for (
      const [env, authorization] of [
        [{ ...KEYS, AWS_REGION: "eu-west-1" }, /^AWS4-HMAC-SHA256 Credential=dummy-id\/\d+\/eu-west-1\/bedrock\//],
        [{ ...KEYS, AWS_BEARER_TOKEN_BEDROCK: "dummy-bearer" }, /^Bearer dummy-bearer$/],
        [{ AWS_PROFILE: "ci", AWS_SHARED_CREDENTIALS_FILE: profile }, /Credential=profile-id\//],
        [{ ...KEYS, CLAUDE_CODE_SKIP_BEDROCK_AUTH: "1" }, /^$/],
      ]
    ) {
      assert.equal((await send(env)).reply?.content[0].text, "FINISHED");
      assert.match(seen.at(-1).headers.authorization ?? "", authorization);
    }
  },
);

cloudTest("Bedrock trades a web identity once for many requests", "BEDROCK", async (cloud) => {
  cloud.routes["/"] = () => new Response(ROLE);
  const provider = await cloud.open(webIdentity(cloud));
  await Promise.all([provider.send(REQUEST), provider.send(REQUEST)]);
  assert.deepEqual(cloud.seen.map((one) => one.headers["x-amz-security-token"]), [
    undefined,
    "role-token",
    "role-token",
  ]);
});

cloudTest("missing AWS credentials are final, and named", "BEDROCK", async ({ send, seen }) => {
  for (const [env, cause] of [[{}, /none were found/], [{ AWS_ACCESS_KEY_ID: "id" }, /needs AWS_SECRET_ACCESS_KEY/]]) {
    const { failure } = await send(env);
    assert.match(failure.message, cause);
    assert.deepEqual([failure.retryable, seen], [false, []]);
  }
});

cloudTest("an error in Bedrock's stream counts as its status", "BEDROCK", async ({ send, routes }) => {
  for (
    const [type, message, expected] of [
      ["throttlingException", "Too many requests", [429, true, undefined]],
      ["validationException", "Input is too long for requested model.", [400, false, true]],
      ["validationException", "Malformed input", [400, false, undefined]],
      ["modelStreamErrorException", "Try again", [undefined, true, undefined]],
    ]
  ) {
    routes["*"] = () => eventStream([exceptionFrame(type, message)]);
    const { failure } = await send(KEYS);
    assert.deepEqual([failure.status, failure.retryable, failure.tooLong], expected, failure.message);
    assert(failure.message.includes(message), failure.message);
  }
});

cloudTest("Google's errors are read from their list", "VERTEX", async ({ send, routes }) => {
  routes["*"] = () => Response.json([{ error: { status: "RESOURCE_EXHAUSTED", message: "Quota" } }], { status: 429 });
  const { failure } = await send({ CLAUDE_CODE_SKIP_VERTEX_AUTH: "1" });
  assert.deepEqual([failure.message, failure.retryable], ["429 RESOURCE_EXHAUSTED: Quota", true]);
});

cloudTest("bad Google credentials are final, and are not quoted", "VERTEX", async ({ send, file }) => {
  for (const path of ["", "/no/such/file", file("broken.json", "PRIVATE"), '{"private_key":"PRIVATE"}']) {
    const { failure } = await send({ GOOGLE_APPLICATION_CREDENTIALS: path });
    assert.match(failure.message, /^cannot get Google credentials: (?!.*PRIVATE)/);
    assert.equal(failure.retryable, false);
  }
});

for (const [name, identity] of [["BEDROCK", webIdentity], ["VERTEX", federated]]) {
  cloudTest(`${name}: a token is asked for through the run's fetch, with no redirect`, name, async (cloud) => {
    cloud.routes["*"] = () => Response.redirect(`${cloud.url}/elsewhere`, 307);
    let sent = 0;
    const provider = await cloud.open(identity(cloud), (input, init) => {
      sent++;
      return fetch(input, init);
    });
    const { failure } = await provider.send(REQUEST);
    assert.match(failure.message, /^cannot get \w+ credentials/);
    assert.deepEqual([failure.retryable, sent, cloud.seen.length], [false, 1, 1]);
  });

  cloudTest(`${name}: a model request follows no redirect`, name, async ({ send, routes, seen, url }) => {
    routes["*"] = () => Response.redirect(`${url}/elsewhere`, 307);
    const { failure } = await send({ ...KEYS, CLAUDE_CODE_SKIP_VERTEX_AUTH: "1" });
    assert.match(failure.message, /follows no redirect/);
    assert.deepEqual([failure.retryable, seen.length], [false, 1]);
  });

  cloudTest(`process: ${name}: a refused token is exit 5 at once, and is redacted`, name, async (cloud) => {
    cloud.routes["/"] = () => new Response(ROLE);
    cloud.routes["/token"] = () => Response.json({ access_token: "role-token", expires_in: 3600 });
    cloud.routes["*"] = () => Response.json({ message: "role-token is not valid" }, { status: 403 });
    const { code, said } = await cloud.run(identity(cloud));
    assert.deepEqual([code, cloud.seen.length], [5, 2], said);
    assert.match(said, /is not valid/);
    assert.doesNotMatch(said, /role-token/);
  });
}

cloudTest("a web identity that AWS refuses is final", "BEDROCK", async (cloud) => {
  const error = "<Error><Code>InvalidIdentityToken</Code><Message>Wrong audience</Message></Error>";
  cloud.routes["/"] = () => new Response(`<ErrorResponse>${error}</ErrorResponse>`, { status: 400 });
  const { failure } = await cloud.send(webIdentity(cloud));
  assert.deepEqual([failure.message, failure.retryable], ["cannot get AWS credentials: Wrong audience", false]);
});

cloudTest("process: Bedrock runs on a web identity", "BEDROCK", async (cloud) => {
  cloud.routes["/"] = () => new Response(ROLE);
  const { code, said } = await cloud.run(webIdentity(cloud));
  assert.equal(code, 0, said);
  assert.match(cloud.seen[0].text, /WebIdentityToken=dummy-oidc/);
  assert.match(cloud.seen[1].headers.authorization, /Credential=role-id\//);
});

cloudTest("process: Bedrock runs on a container's role", "BEDROCK", async ({ run, routes, seen, url }) => {
  const role = { AccessKeyId: "task-id", SecretAccessKey: "s", Token: "t", Expiration: "2999-01-01T00:00:00Z" };
  routes["/role"] = () => Response.json(role);
  const { code, said } = await run({ AWS_CONTAINER_CREDENTIALS_FULL_URI: `${url}/role` });
  assert.equal(code, 0, said);
  assert.match(seen.at(-1).headers.authorization, /Credential=task-id\//);
});

cloudTest("process: Vertex runs on a federated identity, and a refused one is exit 5", "VERTEX", async (cloud) => {
  cloud.routes["/token"] = () => Response.json({ access_token: "dummy-access", expires_in: 3600 });
  const accepted = await cloud.run(federated(cloud));
  assert.equal(accepted.code, 0, accepted.said);
  assert.equal(cloud.seen.at(-1).headers.authorization, "Bearer dummy-access");

  cloud.routes["/token"] = () => Response.json({ error: "invalid_grant" }, { status: 400 });
  const refused = await cloud.run(federated(cloud));
  assert.equal(refused.code, 5, refused.said);
  assert.match(refused.said, /cannot get Google credentials: .*invalid_grant/);
});

cloudTest("process: Vertex signs with a service account's key", "VERTEX", async ({ run, file, seen }) => {
  const private_key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey
    .export({ type: "pkcs8", format: "pem" });
  // Outside Google's own universe the library signs a token itself, and asks no server for one.
  const account = { type: "service_account", client_email: "ci@example.invalid", universe_domain: "example.invalid" };
  const { code, said } = await run({ GOOGLE_APPLICATION_CREDENTIALS: file("key.json", { ...account, private_key }) });
  assert.equal(code, 0, said);
  assert.match(seen[0].headers.authorization, /^Bearer [\w-]+\.[\w-]+\.[\w-]{342}$/);
});
