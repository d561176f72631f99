// This folder has the built-in tools that act on the machine. A tool that cannot do its job throws, and the model reads
// the message.

import { asString, type Env, lookUp } from "../../core/data.ts";
import type { Outcome, ToolRequest } from "../../core/runs/effects.ts";
import type { Redactor, Secrets } from "../../core/secrets/redactor.ts";
import type { ToolsIn } from "../../core/tools/table.ts";
import { sandboxFailed } from "../../core/text/mount_wording.ts";
import { describeMove } from "../../core/sandbox/wording.ts";
import { describeSystemError } from "../files.ts";
import { stateDir } from "../places.ts";
import type { Processes } from "../processes.ts";
import type { Box, Sandbox } from "../sandbox/sandbox.ts";
import { bash, bashInBackground } from "./bash.ts";
import { edit, write } from "./edit.ts";
import { Handoffs } from "./handoffs.ts";
import { type PathRequest, read } from "./read.ts";
import { Ripgrep } from "./ripgrep.ts";
import { glob, grep, type Searcher } from "./search.ts";
import type { SandboxPlan } from "../../core/sandbox/plan.ts";

/** A handler that cuts a text short passes it through `redactor` first. */
type Handler<Request = ToolRequest> = (
  request: Request,
  tools: CallTools,
  signal?: AbortSignal,
) => string | Promise<string | Outcome<"tool">>;

/** What a handler can use during one call. */
interface CallTools
  extends Pick<BuiltInTools, "processes" | "env" | "secrets" | "ripgrep" | "handoffs" | "folder" | "sandbox"> {
  redactor: Redactor;
  mayRead(path: string): boolean;
  openBox(plan: SandboxPlan, request: PathRequest, extraEnv: Env): Promise<Box>;
}

/** For a tool that works on a path. It refuses a call for which no path was approved. */
function onPath(handler: Handler<PathRequest>): Handler {
  return ({ target, ...request }, tools, signal) => {
    if (target === undefined) throw new Error(`no path was approved for this call of ${request.tool}`);
    return handler({ ...request, target }, tools, signal);
  };
}

function changingFile(change: (request: PathRequest, redactor: Redactor) => string): Handler {
  return onPath((request, { redactor, sandbox }) => {
    sandbox?.restore();
    const text = change(request, redactor);
    sandbox?.spare(request.target, "file");
    return text;
  });
}

const HANDLERS: Record<ToolsIn<"host">, Handler> = {
  Read: onPath((request, { redactor, mayRead }, signal) => {
    if (mayRead(request.target)) return read(request, redactor, signal);
    throw new Error(`${request.input.file_path} is not a file that git tracks or the change adds`);
  }),
  Grep: onPath(async (request, tools, signal) => await grep(request, await createSearcher(tools), signal)),
  Glob: onPath(async (request, tools, signal) => await glob(request, await createSearcher(tools), signal)),
  Write: changingFile(write),
  Edit: changingFile(edit),
  Bash: onPath((request, { processes, secrets, redactor, folder, openBox: open }, signal) => {
    const { sandbox: plan } = request;
    const openBox = plan && ((extraEnv: Env) => open(plan, request, extraEnv));
    return request.input.run_in_background
      ? bashInBackground(request, processes, secrets, `${folder}/logs`, openBox)
      : bash(request, processes, redactor, signal, openBox);
  }),
  async WebFetch({ input, addresses }, { env, processes, redactor }, signal) {
    if (!addresses) throw new Error("no address was approved for this call of WebFetch");
    const { fetchPage } = await import("./web_fetch.ts");
    return fetchPage(new URL(String(input.url)), { addresses, env: { ...env, ...processes.env }, redactor }, signal);
  },
  handoff_put: ({ input }, { handoffs }) => handoffs.put(String(input.content), asString(input.label)),
  handoff_get({ input }, { handoffs, redactor }) {
    // Before the cut, which could split a secret.
    const content = redactor.redact(handoffs.get(String(input.id)));
    const limit = Number(input.maxChars) || Infinity;
    return content.length > limit
      ? `${content.slice(0, limit)}\n[truncated: ${content.length} characters in all]`
      : content;
  },
};

async function createSearcher({ ripgrep, processes, mayRead }: CallTools): Promise<Searcher> {
  return { path: await ripgrep.path(), env: processes.env, mayShow: mayRead };
}

/** What the handlers of one run share. `folder` is the session's. */
export class BuiltInTools {
  readonly ripgrep: Ripgrep;
  readonly handoffs: Handoffs;
  /** Made for the first sandboxed command. */
  sandbox?: Sandbox;
  private readable?: Promise<(path: string) => boolean>;

  constructor(
    readonly processes: Processes,
    readonly secrets: Secrets,
    readonly env: Env,
    sessionDir: string,
    readonly folder: string,
    private readonly warn?: (text: string) => void,
    private readonly listReadable?: () => Promise<(path: string) => boolean>,
  ) {
    this.ripgrep = new Ripgrep(env);
    this.handoffs = new Handoffs(stateDir(env), sessionDir);
  }

  async run(request: ToolRequest, redactor: Redactor, signal?: AbortSignal): Promise<Outcome<"tool">> {
    const handler = lookUp<Handler>(HANDLERS, request.tool);
    if (!handler) throw new Error(`${request.tool} belongs to the program that started this run`);
    const mayRead = await (this.readable ??= this.listReadable?.()) ?? (() => true);
    const openBox = this.openBox.bind(this);
    const given = await handler(request, { ...this, redactor, mayRead, openBox }, signal);
    return typeof given === "string" ? { text: given } : given;
  }

  private async openBox(plan: SandboxPlan, { cwd, target }: PathRequest, extraEnv: Env): Promise<Box> {
    try {
      const { Sandbox } = await import("../sandbox/sandbox.ts");
      this.sandbox ??= new Sandbox(this.processes.env, this.env, {
        folder: `${this.folder}/moved`,
        onMove: (move) => this.warn?.(describeMove(move)),
      });
      return await this.sandbox.open(plan, cwd, target, extraEnv);
    } catch (error) {
      throw new Error(sandboxFailed(describeSystemError(error)));
    }
  }

  /** Call when every command has been killed. */
  async close(): Promise<void> {
    this.ripgrep.close();
    await this.sandbox?.close();
  }
}
