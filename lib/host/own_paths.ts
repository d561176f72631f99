import { join, resolve } from "node:path";
import type { Env } from "../core/data.ts";
import type { Sources } from "../core/runs/config.ts";
import type { OwnPaths } from "../core/sandbox/agent_plan.ts";
import { isInlineJson } from "./files.ts";
import { cacheDir, findHomeDir, stateDir, userDir } from "./places.ts";

/** Where common tools keep credentials, below the home folder. */
const CREDENTIAL_FILES = `.ssh .gnupg .aws .azure .config/gcloud .kube .docker/config.json .config/gh .config/glab-cli
  .git-credentials .config/git/credentials .netrc .npmrc .pypirc .cargo/credentials .cargo/credentials.toml
  .gem/credentials .pgpass .okta .vault-token .terraformrc .terraform.d/credentials.tfrc.json .claude.json`.split(
  /\s+/,
);

/** Variables that name a credential file somewhere else. */
const CREDENTIAL_VARIABLES = `GOOGLE_APPLICATION_CREDENTIALS CLOUDSDK_CONFIG AWS_SHARED_CREDENTIALS_FILE
  AWS_WEB_IDENTITY_TOKEN_FILE AZURE_CONFIG_DIR AZURE_FEDERATED_TOKEN_FILE KUBECONFIG GH_CONFIG_DIR`.split(/\s+/);

/** What the sandbox keeps from the commands of a run with this session `folder`, and perhaps a journal outside it. */
export function listOwnPaths(sources: Sources, env: Env, folder: string, journal?: string): OwnPaths {
  const user = resolve(sources.cwd, userDir(env));
  const namedFiles = [...sources.settings, ...sources.mcpConfigs, sources.agents ?? []].flat()
    .filter((value) => !isInlineJson(value));
  return {
    secret: [stateDir(env), folder, ...journal ? [resolve(journal)] : []],
    shared: [join(folder, "logs"), join(folder, "patches")],
    fixed: [cacheDir(env), user, ...namedFiles, ...sources.pluginDirs],
    credentials: [
      ...CREDENTIAL_FILES.map((name) => join(findHomeDir(env), name)),
      join(user, ".credentials.json"),
      ...CREDENTIAL_VARIABLES.flatMap((name) => env[name]?.split(":") ?? []).filter((path) =>
        /^\/(?!dev\/)./.test(path)
      ),
    ],
  };
}
