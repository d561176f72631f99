import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { main } from "../cli/program.ts";
import type { Fields } from "../core/data.ts";
import type { Result, StreamEvent } from "../core/runs/events.ts";
import { isToolResult, resultText } from "../core/models/messages.ts";
import type { Script, Turn } from "../core/models/script.ts";
import type { AnyResult } from "../review/core/result.ts";

const CLI = fileURLToPath(new URL("../../cli.ts", import.meta.url));
const IDENTITY = { NAME: "test", EMAIL: "test@example.invalid" };

export interface Ran {
  code: number;
  stdout: string;
  stderr: string;
}

export interface Scripted extends Ran {
  events: StreamEvent[];
  result: AnyResult;
  /** The tool results that an agent got, in order. */
  replies(agentId?: string): { text: string; isError: boolean }[];
}

/** A turn that makes one tool call. */
export function call(tool: string, input: Fields = {}): Turn {
  return { tools: [{ [tool]: input }] };
}

export function agentFile(name: string, fields = "", body = `You are ${name}.`): Record<string, string> {
  return { [`.claude/agents/${name}.md`]: `---\nname: ${name}\ndescription: The ${name}.\n${fields}\n---\n${body}\n` };
}

/** For deputy's own tests and scripts: a temporary workspace and home, with no key. Dispose of it with `using`. */
export class Workbench implements Disposable {
  readonly root: string = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "deputy-bench-" }));
  readonly work: string = join(this.root, "work");
  readonly home: string = join(this.root, "home");
  readonly env: Record<string, string> = {
    PATH: Deno.env.get("PATH") ?? "",
    HOME: this.home,
    GIT_CONFIG_NOSYSTEM: "1",
    ...Object.fromEntries(
      ["AUTHOR", "COMMITTER"].flatMap((who) =>
        Object.entries(IDENTITY).map(([key, value]) => [`GIT_${who}_${key}`, value])
      ),
    ),
  };
  /** Answers for GitHub or GitLab. */
  forgeFetch?: typeof fetch;
  private scripts = 0;

  constructor() {
    for (const dir of [this.work, this.home]) Deno.mkdirSync(dir);
  }

  path(name: string): string {
    return resolve(this.work, name);
  }

  /** Writes files under the workspace. An object becomes JSON, and a `.sh` file is executable. */
  write(...tables: Record<string, string | Uint8Array | object>[]): void {
    for (const [name, content] of tables.flatMap(Object.entries)) {
      const data = content instanceof Uint8Array
        ? content
        : new TextEncoder().encode(typeof content === "string" ? content : JSON.stringify(content, null, 2));
      Deno.mkdirSync(dirname(this.path(name)), { recursive: true });
      Deno.writeFileSync(this.path(name), data, { mode: name.endsWith(".sh") ? 0o755 : 0o644 });
    }
  }

  read(name: string): string {
    return Deno.readTextFileSync(this.path(name));
  }

  has(name: string): boolean {
    try {
      return !!Deno.lstatSync(this.path(name));
    } catch {
      return false;
    }
  }

  sh(line: string): string {
    const { success, stdout, stderr } = new Deno.Command("sh", {
      args: ["-ec", line],
      cwd: this.work,
      env: this.env,
      clearEnv: true,
    }).outputSync();
    if (!success) throw new Error(`${line}: ${new TextDecoder().decode(stderr)}`);
    return new TextDecoder().decode(stdout);
  }

  commit(): void {
    this.sh("git init -q -b main; git add -A; git commit -qm change --allow-empty");
  }

  /** The flags that make a command use `script`. */
  script(script: Script): string[] {
    const name = `../script${++this.scripts}.yaml`;
    this.write({ [name]: script });
    return ["--script", this.path(name)];
  }

  /** Runs a command line in this process. */
  async cli(
    args: string[],
    { cwd = ".", stdin = "" }: { cwd?: string; stdin?: string | Uint8Array } = {},
  ): Promise<Ran> {
    const ran = { code: 0, stdout: "", stderr: "" };
    ran.code = await main(args, {
      env: this.env,
      cwd: this.path(cwd),
      isProcess: false,
      forgeFetch: this.forgeFetch,
      drained: () => Promise.resolve(),
      readStdin: () => Promise.resolve(typeof stdin === "string" ? new TextEncoder().encode(stdin) : stdin),
      out: (text) => void (ran.stdout += text),
      err: (text) => void (ran.stderr += text),
    });
    return ran;
  }

  /** Runs a scripted session in this process. */
  async run(script: Script, ...flags: string[]): Promise<Scripted> {
    return scripted(await this.cli(this.runArgs(script, ...flags)));
  }

  runArgs(script: Script, ...flags: string[]): string[] {
    return ["-p", "The task.", "--output-format", "stream-json", ...this.script(script), ...flags];
  }

  /** The command that starts deputy as a process: the binary in `DEPUTY_BIN`, or else this checkout. */
  get argv(): [string, ...string[]] {
    const binary = Deno.env.get("DEPUTY_BIN");
    return binary
      ? [resolve(binary)]
      : ["/usr/bin/env", `DENO_DIR=${denoDir()}`, Deno.execPath(), "run", permissionFlag(), "--quiet", CLI];
  }

  spawn(args: string[], options: Deno.CommandOptions = {}): { child: Deno.ChildProcess; done: Promise<Ran> } {
    const [program, ...rest] = [...this.argv, ...args];
    const pipes = { stdin: "null", stdout: "piped", stderr: "piped" } as const;
    const child = new Deno.Command(program, {
      args: rest,
      cwd: this.work,
      env: this.env,
      clearEnv: true,
      ...pipes,
      ...options,
    }).spawn();
    const decode = (bytes: Uint8Array): string => new TextDecoder().decode(bytes);
    return {
      child,
      done: child.output().then(({ code, stdout, stderr }) => ({
        code,
        stdout: decode(stdout),
        stderr: decode(stderr),
      })),
    };
  }

  [Symbol.dispose](): void {
    Deno.removeSync(this.root, { recursive: true });
  }
}

/** Reads the output of a `stream-json` run. */
export function scripted(ran: Ran): Scripted {
  const events = ran.stdout.split("\n").filter(Boolean).map((line): StreamEvent => JSON.parse(line));
  const replies: Scripted["replies"] = (agentId = "0") =>
    events.flatMap((event) =>
      event.type === "user" && event.agent_id === agentId ? event.message.content.filter(isToolResult) : []
    )
      .map((result) => ({ text: resultText(result), isError: !!result.is_error }));
  return { ...ran, events, result: events.at(-1) as Result, replies };
}

/** Resolves once `condition` holds; throws after twenty seconds. */
export async function until(condition: () => unknown): Promise<void> {
  for (
    const deadline = Date.now() + 20_000;
    !await condition();
    await new Promise((resolve) => setTimeout(resolve, 20))
  ) {
    if (Date.now() > deadline) throw new Error(`never happened: ${condition}`);
  }
}

/** Gives a Deno process that a test starts no more of the network than the test has. */
export function permissionFlag(): string {
  return Deno.permissions.querySync({ name: "net" }).state === "granted" ? "--allow-all" : "--permission-set=loopback";
}

let cachedDenoDir: string | undefined;

/** With a temporary home, Deno would otherwise download every package again. */
function denoDir(): string {
  const ask = (): Uint8Array => new Deno.Command(Deno.execPath(), { args: ["info", "--json"] }).outputSync().stdout;
  return cachedDenoDir ??= String(JSON.parse(new TextDecoder().decode(ask())).denoDir);
}
