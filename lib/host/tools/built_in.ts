import type { Outcome, ToolRequest } from "../../core/effects.ts";
import type { Redactor } from "../../core/redact.ts";
import type { Env } from "../../core/settings/merge.ts";
import { stateDir } from "../places.ts";
import type { Processes } from "../processes.ts";
import { bash, bashInBackground } from "./bash.ts";
import { edit, write } from "./edit.ts";
import { Handoffs } from "./handoffs.ts";
import { read } from "./read.ts";
import { Ripgrep } from "./ripgrep.ts";
import { glob, grep } from "./search.ts";

/** The built-in tools that touch the machine. A tool that cannot do its job throws, and the model reads the message. */
export class BuiltInTools {
  private readonly ripgrep: Ripgrep;
  private readonly handoffs: Handoffs;

  constructor(
    private readonly processes: Processes,
    private readonly redactor: Redactor,
    env: Env,
    sessionDir: string,
    private readonly folder: string,
  ) {
    this.ripgrep = new Ripgrep(env);
    this.handoffs = new Handoffs(stateDir(env), sessionDir);
  }

  async run(request: ToolRequest, signal?: AbortSignal): Promise<Outcome<"tool">> {
    if (request.tool === "Bash" && !request.input.run_in_background) {
      return await bash(request, this.processes, this.redactor, signal);
    }
    return { text: this.redactor.redact(await this.textOf(request, signal)).toWellFormed() };
  }

  private async textOf(request: ToolRequest, signal?: AbortSignal): Promise<string> {
    const { tool, input } = request;
    switch (tool) {
      case "Bash":
        return bashInBackground(request, this.processes, `${this.folder}/logs`);
      case "Read":
        return await read(request, this.redactor, signal);
      case "Write":
        return write(request);
      case "Edit":
        return edit(request);
      case "Grep":
        return await grep(request, await this.ripgrep.path(), signal);
      case "Glob":
        return await glob(request, await this.ripgrep.path(), signal);
      case "handoff_put":
        return this.handoffs.put(String(input.content), input.label as string | undefined);
      case "handoff_get": {
        // Before the cut, which could split a secret.
        const content = this.redactor.redact(this.handoffs.get(String(input.id)));
        const most = Number(input.maxChars) || Infinity;
        return content.length > most
          ? `${content.slice(0, most)}\n[truncated: ${content.length} characters in all]`
          : content;
      }
      default:
        throw new Error(`${tool} belongs to the program that started this run`);
    }
  }

  close(): void {
    this.ripgrep.close();
  }
}
