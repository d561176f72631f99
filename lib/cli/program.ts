import { Command, CommanderError, Option } from "npm:commander@15.1.0";
import { BadInput, messageOf } from "../core/bad_input.ts";
import { EXIT } from "../core/events.ts";
import { SEVERITIES } from "../core/review/verdict.ts";
import { VERSION } from "../core/version.ts";
import { configFlags, nonEmpty, repeated, ruleFlags, sessionFlags, shard, toolFlags } from "./flags.ts";
import { FORMATS } from "./formats/sheet.ts";
import type { Io } from "./io.ts";
import { loggable } from "./text.ts";

/** A command takes its operands in order, then its flags, and returns the exit code. */
type Action = (io: Io, ...args: never[]) => number | Promise<number>;

/** Runs one command line. Never throws, and never prints a stack trace. */
export async function main(args: readonly string[], io: Io): Promise<number> {
  let code: number = EXIT.success;
  // Each command is loaded only when it is the one that runs.
  const program = declare(
    io,
    (load) => async (...given) => void (code = await (await load())(io, ...given as never[])),
  );
  const isPrint = args[0]?.startsWith("-") && args.some((arg) => arg === "-p" || arg === "--print");
  try {
    await program.parseAsync(isPrint ? ["run", ...args] : args, { from: "user" });
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode ? EXIT.badInput : EXIT.success;
    const known = error instanceof BadInput
      ? EXIT.badInput
      : (error as Error)?.name === "Divergence"
      ? EXIT.diverged
      : undefined;
    io.err(`deputy: ${known ? "" : "internal error: "}${loggable(messageOf(error))}\n`);
    return known ?? EXIT.untrusted;
  }
  if (!io.fault) return code;
  io.err(`deputy: stdout could not be written: ${io.fault}\n`);
  return code || EXIT.untrusted;
}

function declare(io: Io, lazily: (load: () => Promise<Action>) => (...args: unknown[]) => Promise<void>): Command {
  const program = new Command("deputy")
    .description("Runs Claude Code-style subagents unattended, under one set of rules and one budget.")
    .usage("-p [PROMPT] [options] | COMMAND [options]")
    .version(VERSION, "-v, --version")
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({
      writeOut: io.out,
      writeErr: io.err,
      outputError: (text, write) => write(loggable(text.replace(/^error:/, "deputy:"))),
      getOutHasColors: () => false,
      getErrHasColors: () => false,
    });
  const command = (usage: string, description: string, load: () => Promise<Action>, parent = program): Command =>
    parent.command(usage).description(description).action(lazily(load));
  const choice = (flags: string, description: string, choices: readonly string[]): Option =>
    new Option(flags, description).choices(choices);
  const formatFlags = (target: Command): Command =>
    target.addOption(choice("--format <format>", "what stdout carries", FORMATS).default("text"))
      .option("--out <format=file>", "also write this format to a file (repeatable)", repeated);
  const failOn = (): Option =>
    choice("--fail-on <severity>", "the least severity that blocks (default: important)", SEVERITIES);

  const run = command(
    "run [prompt]",
    "run a main agent that can delegate; -p is short for this",
    () => import("./commands/run.ts").then((m) => m.run),
  )
    .option("-p, --print", "the same as run")
    .addOption(
      choice("--output-format <format>", "what stdout carries", ["text", "json", "stream-json"]).default("text"),
    )
    .option("--json-schema <json|file>", "the answer must match this schema", nonEmpty)
    .option(
      "--require-agent <type>",
      "exit 0 only if this type completed (repeatable)",
      (value, earlier?: string[]) => repeated(nonEmpty(value), earlier),
    )
    .option("--agent <type>", "run this definition as the main agent")
    .option("--system-prompt <text>", "replace the main agent's own system prompt")
    .addOption(new Option("-r, --resume <session>", "give an earlier session a new prompt").conflicts("sessionId"));
  sessionFlags(toolFlags(ruleFlags(configFlags(run))));

  const review = command(
    "review",
    "gate a diff on parallel read-only reviewers",
    () => import("./commands/review.ts").then((m) => m.review),
  )
    .option("--base <ref>", "review everything since the merge base with this ref", nonEmpty)
    .option("--diff <file|->", "review this patch instead", nonEmpty)
    .option("--context <file>", "the ticket or description of the change", nonEmpty)
    .option("--reviewers <list>", "agent types (default: diff-reviewer)", repeated)
    .addOption(failOn())
    .option("--exclude <glob>", "skip these files, and list them (repeatable)", repeated)
    .option("--shard <i/n>", "review one share of the diff's parts", shard)
    .addOption(
      choice("--output-format <format>", "as for run, in place of --format", ["text", "json", "stream-json"]).conflicts(
        "format",
      ),
    );
  sessionFlags(ruleFlags(configFlags(formatFlags(review))));

  formatFlags(
    command(
      "merge <files...>",
      "join the JSON results of a review's shards",
      () => import("./commands/merge.ts").then((m) => m.merge),
    ),
  )
    .addOption(failOn());
  command("replay <file>", "run a recording again, offline", () => import("./commands/replay.ts").then((m) => m.replay))
    .option("--current", "use today's definitions and settings")
    .option("--live-tools", "run tools in this checkout, and compare")
    .option("--cwd <dir>", "the checkout for --current and --live-tools");
  command("resume <session>", "continue a killed run", () => import("./commands/resume.ts").then((m) => m.resume))
    .option("--mcp-config <json|file...>", "give again the servers that were passed inline");
  command("test [dir]", "run golden cases (default: golden)", () => import("./commands/test.ts").then((m) => m.test))
    .option("--update", "write the expected transcripts")
    .option("--filter <text>", "only cases whose names have this text or match this regex")
    .option("--shard <i/n>", "only one share of the cases", shard)
    .addOption(choice("--format <format>", "what stdout carries", ["text", "junit"]).default("text"))
    .option("--from <recording>", "make a new case from a recording");

  configFlags(
    command("agents", "list the agent definitions", () => import("./commands/agents.ts").then((m) => m.agents)).option(
      "--json",
      "as JSON",
    ),
  );
  const explain = command(
    "explain <type>",
    "show what a spawn would get, and why",
    () => import("./commands/explain.ts").then((m) => m.explainType),
  );
  toolFlags(ruleFlags(configFlags(explain.option("--json", "as JSON"))));
  const lint = command("lint [paths...]", "check agent files", () => import("./commands/lint.ts").then((m) => m.lint));
  configFlags(formatFlags(lint).option("--strict", "warnings fail too"));

  const tasksModule = (): Promise<typeof import("./commands/tasks.ts")> => import("./commands/tasks.ts");
  const tasks = command(
    "tasks [session]",
    "list sessions, or a session's agents",
    () => tasksModule().then((m) => m.list),
  ).option("--json", "as JSON");
  command("show <session> <agent>", "print an agent's transcript", () => tasksModule().then((m) => m.show), tasks);
  command(
    "attach <session> <agent>",
    "follow an agent; lines that you type are sent to it",
    () => tasksModule().then((m) => m.attach),
    tasks,
  );
  command(
    "send <session> <agent> [message...]",
    "steer a running agent, or continue a finished one",
    () => tasksModule().then((m) => m.send),
    tasks,
  )
    .option("--script <file>", "for a finished session: take the model's turns from a YAML file");
  command("stop <session> <agent>", "interrupt an agent", () => tasksModule().then((m) => m.stop), tasks);
  command("release <session> <agent>", "end an agent for good", () => tasksModule().then((m) => m.release), tasks);

  command(
    "report <file>",
    "write one HTML page about a run",
    () => import("./commands/report.ts").then((m) => m.report),
  )
    .option("-o, --output <file>", "where to write it (default: stdout)");
  command(
    "init",
    "scaffold a reviewer, a golden case and a CI job",
    () => import("./commands/init.ts").then((m) => m.init),
  )
    .addOption(
      choice("--ci <system>", "default: gitlab if there is a .gitlab-ci.yml, else github", ["github", "gitlab"]),
    )
    .option("--cwd <dir>", "the project's folder");
  return program;
}
