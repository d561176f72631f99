/** `--script` goes past the SDK, the request body and the stream parser. Here every golden case goes through them. */
import assert from "node:assert/strict";
import { join, resolve } from "node:path";
import { parseScript } from "../../core/models/script_file.ts";
import { parseYaml } from "../../core/documents/yaml.ts";
import { behindBedrock, behindVertex } from "../../testing/cloud_handlers.ts";
import { fetchThrough, scriptHandlers } from "../../testing/handlers.ts";
import { chatScriptHandlers } from "../../testing/openai_handlers.ts";
import { responsesScriptHandlers } from "../../testing/responses_handlers.ts";
import { findCases } from "./cases.ts";
import { differenceFrom } from "./compare.ts";
import { runCase } from "./run_case.ts";

const ROOT = resolve(import.meta.dirname!, "../../..");

/** Each kind of provider: the variables that choose it, and the msw handlers that speak its protocol. */
const PROVIDERS = [
  {
    kind: "anthropic",
    env: { ANTHROPIC_API_KEY: "dummy-key-for-msw", ANTHROPIC_BASE_URL: "http://127.0.0.1" },
    handlers: scriptHandlers,
  },
  {
    kind: "bedrock",
    env: {
      CLAUDE_CODE_USE_BEDROCK: "1",
      ANTHROPIC_BEDROCK_BASE_URL: "http://127.0.0.1",
      AWS_ACCESS_KEY_ID: "dummy-id-for-msw",
      AWS_SECRET_ACCESS_KEY: "dummy-key-for-msw",
      AWS_EC2_METADATA_DISABLED: "true",
    },
    handlers: (script, caller) => behindBedrock(scriptHandlers(script, caller)),
  },
  {
    kind: "vertex",
    env: {
      CLAUDE_CODE_USE_VERTEX: "1",
      CLAUDE_CODE_SKIP_VERTEX_AUTH: "1",
      ANTHROPIC_VERTEX_BASE_URL: "http://127.0.0.1/v1",
      ANTHROPIC_VERTEX_PROJECT_ID: "dummy-project",
      METADATA_SERVER_DETECTION: "none",
    },
    handlers: (script, caller) => behindVertex(scriptHandlers(script, caller)),
  },
  {
    kind: "foundry",
    env: {
      CLAUDE_CODE_USE_FOUNDRY: "1",
      ANTHROPIC_FOUNDRY_BASE_URL: "http://127.0.0.1/anthropic",
      ANTHROPIC_FOUNDRY_API_KEY: "dummy-key-for-msw",
    },
    handlers: scriptHandlers,
  },
  // The user's settings put a chat server in the default provider's place.
  { kind: "openai", env: { CLAUDE_CONFIG_DIR: join(ROOT, "testdata/openai-user") }, handlers: chatScriptHandlers },
  {
    kind: "responses",
    env: { CLAUDE_CONFIG_DIR: join(ROOT, "testdata/responses-user") },
    handlers: responsesScriptHandlers,
  },
];

for (const { kind, env, handlers } of PROVIDERS) {
  for (const one of findCases(join(ROOT, "golden"), ROOT)) {
    Deno.test(`${kind} through msw: ${one.name}`, async () => {
      const statuses = [];
      const facts = await runCase(one, Deno.env.toObject(), (path) => {
        const script = parseScript(parseYaml(Deno.readTextFileSync(path), path));
        const fetchFor = (request) => async (input, init) => {
          const response = await fetchThrough(handlers(script, request))(input, init);
          statuses.push(response.status);
          return response;
        };
        return { env, fetchFor };
      });
      const stored = JSON.stringify(facts);
      assert.equal(stored.includes("global.anthropic."), kind === "bedrock", "only Bedrock has ids of its own");
      const plainIds = JSON.parse(stored.replaceAll("global.anthropic.", ""));
      assert.equal(differenceFrom(Deno.readTextFileSync(join(one.dir, "expected.txt")), plainIds), undefined);
      // A transcript leaves out why an agent failed, so a refused request could hide in a case that expects a failure.
      assert(statuses.includes(200) && !statuses.includes(400), `the statuses were ${statuses}`);
    });
  }
}
