/**
 * Anthropic's base client, cut out of its SDK. The bundler splits by files and not by what is used, so it would load the
 * SDK's 300 KB of other endpoints with each run, because Bedrock's and Vertex's clients keep them alive.
 */
import { fileURLToPath, pathToFileURL } from "node:url";
import { rolldown } from "npm:rolldown@1.6.0";
// This has the SDK installed, so that its files can be found.
import "../lib/host/providers/anthropic.ts";

const UNUSED = "\0unused";
/** deputy always passes a credential, turns the SDK's tracing off and uploads nothing. */
const UNUSED_FILES = /\/(credential-chain|token-cache|lib\/internal\/tracing|core\/uploads)\.mjs$/;
/** This file defines a class for each error code of every endpoint. deputy reads the code from the error's body. */
const ERROR_CLASSES = "/core/error-classes.mjs";
const NO_ERROR_CLASSES = "export const ERROR_CODE_CLASSES = new Map();";

/** The text of a module that exports `BaseAnthropic`. `specifier` names the SDK's module that has it. */
export async function cutOutBaseClient(specifier: string): Promise<string> {
  const client = fileURLToPath(import.meta.resolve(specifier));
  const build = await rolldown({
    input: "entry",
    external: /^node:/,
    treeshake: { moduleSideEffects: false },
    shimMissingExports: true,
    logLevel: "silent",
    plugins: [{
      name: "base-client",
      resolveId(id, importer, { kind }): string | { id: string; external: true } | undefined {
        if (!importer || id === client) return id;
        // Other packages serve only webhooks, and the SDK's own tracing, which deputy turns off.
        if (!id.startsWith(".")) return UNUSED;
        const { href } = new URL(id, pathToFileURL(importer));
        if (UNUSED_FILES.test(href)) return UNUSED;
        // `instanceof` must know the errors of every client.
        return kind === "dynamic-import" || href.endsWith("/core/error.mjs") ? { id: href, external: true } : undefined;
      },
      load(id): string | undefined {
        if (id === "entry") return `export { BaseAnthropic } from ${JSON.stringify(client)};`;
        return id === UNUSED ? "export {};" : id.endsWith(ERROR_CLASSES) ? NO_ERROR_CLASSES : undefined;
      },
    }],
  });
  return (await build.generate().finally(() => build.close())).output[0].code;
}
