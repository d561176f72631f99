import { join } from "node:path";
import { sdkProject } from "./sdk_project.ts";

/** The Agent SDK's own typings in a temporary project, to check values against. Dispose of it with `using`. */
export class SdkTypings implements Disposable {
  /** The Messages API's typings are a peer of the SDK's, which are built on them. */
  private readonly dir: string = sdkProject("@anthropic-ai/sdk@1.25.0");

  /**
   * The compiler's complaints, if any, about values that should each be of the type beside them. In that type and in
   * `declarations`, `sdk` is the SDK. A value may have more fields than its type.
   */
  check(cases: readonly (readonly [value: unknown, type: string])[], declarations = ""): string {
    // The JSON of a value is also its exact type.
    const lines = cases.map(([value, type], i) =>
      `type Value${i} = ${JSON.stringify(value)};\nexport const check${i} = (value: Value${i}): ${type} => value;`
    );
    const source = ['import type * as sdk from "@anthropic-ai/claude-agent-sdk";', declarations, ...lines].join("\n");
    Deno.writeTextFileSync(join(this.dir, "check.ts"), source);
    return this.collectErrors(Deno.execPath(), ["check", "--quiet", "--no-lock", "check.ts"]);
  }

  private collectErrors(program: string, args: string[]): string {
    const { code, stderr } = new Deno.Command(program, { args, cwd: this.dir, env: { NO_COLOR: "1" } }).outputSync();
    return code === 0 ? "" : `exit ${code}: ${new TextDecoder().decode(stderr)}`;
  }

  [Symbol.dispose](): void {
    Deno.removeSync(this.dir, { recursive: true });
  }
}
