import { join } from "node:path";
import type { Script } from "../core/models/script.ts";
import { sdkProject } from "./sdk_project.ts";
import type { Workbench } from "./workbench.ts";

const PRELUDE = `
import * as sdk from "@anthropic-ai/claude-agent-sdk";
import { z } from "zod";
const user = (content, rest) => ({ type: "user", message: { role: "user", content }, parent_tool_use_id: null, ...rest });
/** Runs a query to its end. A list of prompts is sent at once, or each after a result if \`waits\`. */
async function converse(prompts, options = {}, { each, waits } = {}) {
  const seen = { messages: [], results: [], stderr: "" };
  let wake;
  async function* stream() {
    for (const prompt of prompts) {
      const answered = new Promise((resolve) => wake = resolve);
      yield prompt.type ? prompt : user(prompt);
      if (waits) await answered;
    }
  }
  try {
    const stderr = (text) => seen.stderr += text;
    const query = sdk.query({ prompt: Array.isArray(prompts) ? stream() : prompts, options: { ...BASE, stderr, ...options } });
    for await (const message of query) {
      seen.messages.push(message);
      await each?.(message, query);
      if (message.type !== "result") continue;
      seen.results.push(message);
      wake?.();
    }
  } catch (error) {
    seen.thrown = error.message;
  }
  return seen;
}`;

/** Runs programs under Node that use the real Agent SDK, with deputy as its executable. Dispose of it with `using`. */
export class SdkClient implements Disposable {
  private readonly dir: string = sdkProject("zod@4.1.12");

  /**
   * Gives what `program` returns. Only its text reaches Node, so it can use nothing from around it. The model's turns
   * come from `script`, and the journal is `run.jsonl` in the bench's root.
   */
  async run<T>(bench: Workbench, script: Script, program: (given: never) => Promise<T>): Promise<T> {
    const [pathToClaudeCodeExecutable, ...executableArgs] = bench.argv;
    const extraArgs = { script: bench.script(script)[1], record: join(bench.root, "run.jsonl") };
    const base = { pathToClaudeCodeExecutable, executableArgs, cwd: bench.work, extraArgs };
    const call = `console.log(JSON.stringify(await (${program})({ sdk, z, user, converse })));`;
    const path = join(this.dir, "program.mjs");
    Deno.writeTextFileSync(path, [`const BASE = ${JSON.stringify(base)};`, PRELUDE, call].join("\n"));
    const { success, stdout, stderr } = await new Deno.Command("node", {
      args: [path],
      cwd: bench.work,
      env: bench.env,
      clearEnv: true,
      signal: AbortSignal.timeout(90_000),
    }).output();
    if (!success) throw new Error(`the program failed: ${new TextDecoder().decode(stderr)}`);
    return JSON.parse(new TextDecoder().decode(stdout));
  }

  [Symbol.dispose](): void {
    Deno.removeSync(this.dir, { recursive: true });
  }
}
