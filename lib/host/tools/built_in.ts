/** The built-in tools that act on the machine. A tool that cannot do its job throws, and the model reads the message. */
import { lookUp } from "../../core/data.ts";
import type { Outcome, ToolRequest } from "../../core/runs/effects.ts";
import type { Redactor } from "../../core/text/redact.ts";
import type { Env } from "../../core/settings/merge.ts";
import type { ToolsIn } from "../../core/tools/table.ts";
import { stateDir } from "../places.ts";
import type { Processes } from "../processes.ts";
import { notingRedactor } from "../redaction_note.ts";
import { bash, bashInBackground } from "./bash.ts";
import { edit, write } from "./edit.ts";
import { Handoffs } from "./handoffs.ts";
import { read } from "./read.ts";
import { Ripgrep } from "./ripgrep.ts";
import { glob, grep } from "./search.ts";

/** A text that it returns is redacted afterwards. A handler that returns an outcome has done that itself. */
type Handler = (
  request: ToolRequest,
  tools: Omit<BuiltInTools, "run" | "close">,
  signal?: AbortSignal,
) => string | Promise<string | Outcome<"tool">>;

const HANDLERS: Record<ToolsIn<"host">, Handler> = {
  Read: (request, { redactor }, signal) => read(request, redactor, signal),
  Grep: async (request, { ripgrep }, signal) => await grep(request, await ripgrep.path(), signal),
  Glob: async (request, { ripgrep }, signal) => await glob(request, await ripgrep.path(), signal),
  Write: (request, { redactor }) => write(request, redactor),
  Edit: (request, { redactor }) => edit(request, redactor),
  Bash: (request, { processes, redactor, folder }, signal) =>
    request.input.run_in_background
      ? bashInBackground(request, processes, `${folder}/logs`)
      : bash(request, processes, redactor, signal),
  handoff_put: ({ input }, { handoffs }) => handoffs.put(String(input.content), input.label as string | undefined),
  handoff_get({ input }, { handoffs, redactor }) {
    // Before the cut, which could split a secret.
    const content = redactor.redact(handoffs.get(String(input.id)));
    const limit = Number(input.maxChars) || Infinity;
    return content.length > limit
      ? `${content.slice(0, limit)}\n[truncated: ${content.length} characters in all]`
      : content;
  },
};

/** What the handlers of one run share. `folder` is the session's. */
export class BuiltInTools {
  readonly ripgrep: Ripgrep;
  readonly handoffs: Handoffs;

  constructor(
    readonly processes: Processes,
    readonly redactor: Redactor,
    env: Env,
    sessionDir: string,
    readonly folder: string,
  ) {
    this.ripgrep = new Ripgrep(env);
    this.handoffs = new Handoffs(stateDir(env), sessionDir);
  }

  async run(request: ToolRequest, signal?: AbortSignal): Promise<Outcome<"tool">> {
    const handler = lookUp<Handler>(HANDLERS, request.tool);
    if (!handler) throw new Error(`${request.tool} belongs to the program that started this run`);
    const redactor = notingRedactor(this.redactor);
    const given = await handler(request, { ...this, redactor }, signal);
    const outcome = typeof given === "string" ? { text: redactor.redact(given).toWellFormed() } : given;
    return "text" in outcome ? { ...outcome, text: redactor.withNote(outcome.text) } : outcome;
  }

  close(): void {
    this.ripgrep.close();
  }
}
