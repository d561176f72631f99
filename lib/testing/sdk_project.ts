import { join } from "node:path";

const SDK = "@anthropic-ai/claude-agent-sdk@0.3.358";

/**
 * A temporary project with the Agent SDK and `others`, for the caller to remove. An `npm:` import would also download
 * the SDK's large optional binary, so npm installs it without.
 */
export function sdkProject(...others: string[]): string {
  const cwd = Deno.makeTempDirSync({ prefix: "deputy-sdk-" });
  Deno.writeTextFileSync(join(cwd, "package.json"), "{}");
  const flags = ["--omit=optional", "--legacy-peer-deps", "--ignore-scripts", "--prefer-offline", "--no-audit"];
  const { success, stderr } = new Deno.Command("npm", { args: ["install", ...flags, SDK, ...others], cwd })
    .outputSync();
  if (!success) throw new Error(`cannot install ${SDK}: ${new TextDecoder().decode(stderr)}`);
  return cwd;
}
