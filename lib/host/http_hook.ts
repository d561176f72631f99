import type { Fields } from "../core/data.ts";
import type { HttpHook } from "../core/hooks/config.ts";
import { jsonIn } from "../core/hooks/verdict.ts";
import { matchesWildcard } from "../core/permissions/rule.ts";
import type { Outcome } from "../core/runs/effects.ts";
import { StreamDecoder } from "../core/text/decode.ts";
import { MASK } from "../core/secrets/mask.ts";
import type { LoadedConfig } from "./config/load.ts";
import { MAX_ANSWER_CHARS } from "./hooks.ts";
import { refusingRedirects } from "./providers/network.ts";

/** Posts a hook's input. Only a 2xx response that is empty or a JSON object is an answer. */
export async function postHook(
  { hook, input }: { hook: HttpHook; input: Fields },
  loaded: LoadedConfig,
  send: typeof fetch,
  outer?: AbortSignal,
): Promise<Outcome<"hook">> {
  const url = new URL(hook.url);
  const { urls, envVars } = loaded.httpHooks[hook.managed ? "managed" : "others"];
  if (urls?.every((pattern) => !allowsUrl(pattern, url))) {
    return { fault: "allowedHttpHookUrls does not list its URL" };
  }
  const headers = buildHeaders(hook, loaded, envVars);
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(), hook.timeoutMs);
  const signal = AbortSignal.any([timeout.signal, ...outer ? [outer] : []]);
  try {
    const init = { method: "POST", headers, body: JSON.stringify(input), signal };
    const response = await refusingRedirects(send)(url, init);
    const body = await readBody(response);
    if (!response.ok) return { fault: `HTTP ${response.status}` };
    if (body === undefined) return { fault: "its response is larger than the limit of 1 MiB" };
    return body.trim() && !jsonIn(body)
      ? { fault: "its response is not a JSON object" }
      : { code: 0, stdout: body, stderr: "" };
  } catch (error) {
    if (!signal.aborted) throw error;
    return outer?.aborted ? { cancelled: true } : { timedOut: true };
  } finally {
    clearTimeout(timer);
  }
}

/** Undefined if it is over the limit. */
async function readBody({ body }: Response): Promise<string | undefined> {
  const decoder = new StreamDecoder();
  let text = "";
  for await (const chunk of body ?? []) {
    if ((text += decoder.add(chunk)).length > MAX_ANSWER_CHARS) return undefined;
  }
  return text + decoder.end();
}

/** The host is matched on its own, so that `https://*.example.com/*` does not let in `https://other/.example.com/`. */
function allowsUrl(pattern: string, url: URL): boolean {
  const [, origin = pattern, path = "/*"] = /^([^/]*\/\/[^/]*)(\/.*)?$/.exec(pattern) ?? [];
  return matchesWildcard(origin.toLowerCase(), url.origin) && matchesWildcard(path, url.pathname + url.search);
}

/** The hook's headers as they were configured, without masks. */
function configuredHeaders(hook: HttpHook, { httpHooks, commands }: LoadedConfig): Record<string, string> {
  if (!hook.headersIn) return httpHooks.headers.of(hook);
  const { command, digest, position } = hook.headersIn;
  const configured = commands.load(command, digest).command.hooks[position];
  if (configured?.type !== "http" || !configured.headers) throw new Error(`${command} no longer has this hook`);
  return configured.headers;
}

function buildHeaders(hook: HttpHook, loaded: LoadedConfig, envVars?: string[]): Headers {
  const allowed = (hook.allowedEnvVars ?? []).filter((name) => envVars?.includes(name) ?? true);
  const headers = new Headers({ "content-type": "application/json" });
  for (const [name, value] of Object.entries(configuredHeaders(hook, loaded))) {
    if (value === MASK) throw new Error(`the journal does not store its header ${name}`);
    if (/^(content-length|transfer-encoding)$/i.test(name)) continue;
    headers.set(
      name,
      value.replace(/\$\{\w+\}|\$\w+/g, (reference) => {
        const variable = reference.replace(/[${}]/g, "");
        return allowed.includes(variable) ? loaded.toolEnv[variable] ?? "" : "";
      }),
    );
  }
  return headers;
}
