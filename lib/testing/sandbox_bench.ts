import { join } from "node:path";
import type { Fields } from "../core/data.ts";
import { listPathPatterns, type PathPattern } from "../core/permissions/paths.ts";
import type { ToolOutcome } from "../core/runs/effects.ts";
import type { SandboxPlan } from "../core/sandbox/plan.ts";
import { NO_REDACTION, Secrets } from "../core/secrets/redactor.ts";
import { Processes } from "../host/processes.ts";
import { probeSandbox } from "../host/sandbox/probe.ts";
import { BuiltInTools } from "../host/tools/built_in.ts";
import { Workbench } from "./workbench.ts";

/** Options for a test that is skipped where bwrap does not work. */
export const needsBwrap = { ignore: !(await probeSandbox({ needsNetwork: false }, Deno.env.toObject())).ok };

/** A workbench whose commands go straight to the host's tools, with a plan that the test can change. */
export class SandboxBench extends Workbench implements AsyncDisposable {
  readonly state: string = join(this.home, "state");
  /** With none, commands run outside the sandbox. */
  plan?: SandboxPlan = {
    writable: [this.work],
    neverWritable: [this.path(".claude"), this.path(".mcp.json"), this.state],
    denyWrite: [],
    hidden: [this.state],
    denyRead: [],
    allowRead: [join(this.state, "logs")],
  };
  private readonly processes = new Processes(this.env, this.root);
  readonly tools: BuiltInTools = new BuiltInTools(
    this.processes,
    new Secrets(),
    this.env,
    this.work,
    this.state,
  );

  /** The patterns of deny rules with these specifiers. */
  denying(...specifiers: string[]): PathPattern[] {
    const places = { workspace: this.work, session: this.work, root: this.work, home: this.home };
    return specifiers.flatMap((specifier) =>
      listPathPatterns({ tool: "Read", specifier, origin: "test" }, places, true)
    );
  }

  async bash(command: string, more: Fields = {}, cwd: string = this.work): Promise<ToolOutcome> {
    const request = {
      tool: "Bash",
      input: { command, ...more },
      cwd,
      target: cwd,
      readOnly: false,
      sandbox: this.plan,
    };
    return await this.tools.run(request, NO_REDACTION) as ToolOutcome;
  }

  /** Runs each line as a command of its own, and gives those that succeeded. */
  async succeeding(...lines: string[]): Promise<string[]> {
    const succeeded = [];
    for (const line of lines) {
      const { text, isError } = await this.bash(line);
      if (text.startsWith("Not run")) throw new Error(text);
      if (!isError) succeeded.push(line);
    }
    return succeeded;
  }

  async endRun(): Promise<void> {
    this.processes.killAll();
    await this.tools.close();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.endRun();
    this[Symbol.dispose]();
  }
}
