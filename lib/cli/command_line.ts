/** Declares every command with its flags, and names the function that carries it out. */
import { Command, Option } from "npm:commander@15.1.0";
import { BadInput } from "../core/bad_input.ts";
import { MODES } from "../core/permissions/mode.ts";
import { loggable } from "../core/text/plain.ts";
import { SEVERITIES } from "../review/core/verdict.ts";
import { VERSION } from "../core/version.ts";
import { addFlags, nonEmpty, positiveInteger, positiveNumber, repeated, seed, shard } from "./flags.ts";
import { baselineFlags, evalFlags } from "./eval/flags.ts";
import { FORMATS } from "../review/formats/ci_report.ts";
import type { Io } from "./io.ts";
import { unsupportedFlags } from "./unsupported_flags.ts";

const DOCTOR_TIMEOUT_SECONDS = 60;

/** A command takes its operands in order, then its flags, and returns the exit code. */
export type Action = (io: Io, ...args: never[]) => number | Promise<number>;

/** Each command is loaded only when it is the one that runs. */
export const ACTIONS = {
  run: async () => (await import("./commands/run.ts")).run,
  workflow: async () => (await import("./commands/workflow.ts")).workflow,
  review: async () => (await import("./commands/review.ts")).review,
  merge: async () => (await import("./commands/merge.ts")).merge,
  eval: async () => (await import("./commands/eval.ts")).evaluate,
  post: async () => (await import("./commands/post.ts")).post,
  replay: async () => (await import("./commands/replay.ts")).replay,
  resume: async () => (await import("./commands/resume.ts")).resume,
  test: async () => (await import("./commands/golden.ts")).test,
  agents: async () => (await import("./commands/agents.ts")).agents,
  explain: async () => (await import("./commands/explain.ts")).explainType,
  check: async () => (await import("./commands/rules.ts")).check,
  diff: async () => (await import("./commands/rules.ts")).diff,
  audit: async () => (await import("./commands/rules.ts")).audit,
  doctor: async () => (await import("./commands/doctor.ts")).doctor,
  lint: async () => (await import("./commands/lint.ts")).lint,
  tasks: async () => (await import("./commands/tasks.ts")).list,
  show: async () => (await import("./commands/tasks.ts")).show,
  attach: async () => (await import("./commands/tasks.ts")).attach,
  send: async () => (await import("./commands/tasks.ts")).send,
  stop: async () => (await import("./commands/tasks.ts")).stop,
  release: async () => (await import("./commands/tasks.ts")).release,
  report: async () => (await import("./commands/report.ts")).report,
  init: async () => (await import("./commands/init.ts")).init,
} satisfies Record<string, () => Promise<Action>>;

type Name = keyof typeof ACTIONS;

/** `runOnly` leaves the other commands out, since declaring them adds to start-up. */
export function declareCommands(
  io: Io,
  runOnly: boolean,
  perform: (name: Name, given: unknown[]) => Promise<void>,
): Command {
  const program = new Command("deputy")
    .description("Runs Claude Code-style subagents unattended, under one set of rules and one budget.")
    .usage("-p [PROMPT] [options] | COMMAND [options]")
    .version(VERSION, "-v, --version", "print the version")
    .helpOption("-h, --help", "show this help")
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({
      writeOut: io.out,
      writeErr: io.err,
      outputError: (text, write) => write(loggable(text.replace(/^error:/, "deputy:") + hintFor(text))),
      getOutHasColors: () => false,
      getErrHasColors: () => false,
    });
  const command = (usage: Name | `${Name} ${string}`, description: string, parent = program): Command =>
    parent.command(usage).description(description).action((...given) => perform(usage.split(" ")[0] as Name, given));
  const choice = (flags: string, description: string, choices: readonly string[]): Option =>
    new Option(flags, description).choices(choices);
  const formatFlags = (target: Command, formats: readonly string[] = FORMATS): Command =>
    target.addOption(choice("--format <format>", "the format of the output", formats).default("text"))
      .option("--out <format=file>", "also write this format to a file (repeatable)", repeated);
  const outputFormat = (description: string): Option =>
    choice("--output-format <format>", description, ["text", "json", "stream-json"]);
  const failOn = (fallback: string): Option =>
    choice("--fail-on <severity>", `the least severity that blocks (default: ${fallback})`, [...SEVERITIES, "none"]);

  const reviewFlags = (target: Command): Command =>
    target
      .option("--context <file>", "the ticket or description of the change", nonEmpty)
      .option("--reviewers <list>", "agent types (default: diff-reviewer)", repeated)
      .addOption(failOn("important"))
      .option("--exclude <glob>", "skip these files, and list them (repeatable)", repeated)
      .option("--expect-changes", "an empty change is an error (the default)")
      .option("--no-expect-changes", "an empty change passes")
      .option("--waivers <file>", "a YAML list of waived findings (repeatable)", repeated)
      .option("--verify", "have a verifier try to refute each blocking finding");

  const run = command(
    "run [prompt]",
    "give a prompt to an agent, which can hand work to subagents; -p is short for this",
  )
    .option("-p, --print", "the same as run")
    .addOption(outputFormat("the format of the output").default("text"))
    .addOption(choice("--input-format <format>", "the format of the input", ["text", "stream-json"]))
    .option("--permission-prompt-tool <tool>", "stdio: ask the program on stdin to approve calls")
    .option("--await-initialize", "for the Agent SDK; the first frame is always awaited");
  addFlags(run, "run", "config", "rules", "tools", "session");
  unsupportedFlags(run, io);
  if (runOnly) return program;

  const workflow = command(
    "workflow [name|file] [text]",
    "run a script that directs several agents, or list the scripts",
  )
    .option("--args <json|file>", "the script's input, in place of TEXT", nonEmpty)
    .addOption(outputFormat("the format of the output").default("text"));
  addFlags(workflow, "run", "config", "rules", "tools", "session");
  unsupportedFlags(workflow, io);

  const review = command("review", "review a change, and fail if the reviewers find a serious problem")
    .option(
      "--base <ref>",
      "review everything since the merge base with this ref (default: the pull request's, or the main branch)",
      nonEmpty,
    )
    .option("--diff <file|->", "review this patch instead", nonEmpty);
  reviewFlags(review)
    .option("--dry-run", "print what would be sent and its least cost; needs no key")
    .option("--pr", "read the pull request's description and waivers, and post the result there")
    .option("--number <n>", "with --pr: the pull request, when the job's event names none", positiveInteger)
    .option("--previous <file>", "the last JSON result of this pull request: review only what has changed", nonEmpty)
    .option("--shard <i/n>", "review one share of the diff's parts", shard)
    .addOption(outputFormat("as for run, in place of --format").conflicts("format"));
  addFlags(formatFlags(review), "config", "rules", "session");

  const evaluate = evalFlags(command("eval [suite]", "measure the reviewers on changes whose defects are known"));
  addFlags(reviewFlags(evaluate), "config", "rules", "session");

  const merge = command("merge <files...>", "join the results of a review or an eval that was split over several jobs");
  baselineFlags(formatFlags(merge, [...FORMATS, "html"]).addOption(failOn("the shards' own")));
  command("post <file>", "post a review's JSON result on its pull request")
    .option("--number <n>", "the pull request, when the job's event names none", positiveInteger);
  command("replay <file>", "repeat a recorded run, with no key and no cost")
    .option("--current", "use today's definitions and settings")
    .option("--live-tools", "run tools in this checkout, and compare")
    .option("--cwd <dir>", "the checkout for --current and --live-tools", nonEmpty);
  command("resume <session>", "continue a run that was killed or stopped")
    .option("--mcp-config <json|file...>", "on another machine: the servers that were passed inline");
  const from = new Option("--from <recording>", "make a new case from a recording");
  command("test [dir]", "test your agents with the cases and properties in a folder (default: golden)")
    .option("--update", "write the expected transcripts")
    .option("--filter <text>", "only cases and properties whose names have this text or match this regex")
    .option("--shard <i/n>", "only one share of them", shard)
    .option("--seed <n>", "repeat the calls that the properties were tried with", seed)
    .addOption(choice("--format <format>", "the format of the output", ["text", "junit"]).default("text"))
    .addOption(from.argParser(nonEmpty).conflicts(["filter", "shard"]));

  addFlags(command("agents", "list the agents that a run can use").option("--json", "as JSON"), "config");
  const explain = command("explain <type>", "show which model and tools an agent would get, and why").option(
    "--json",
    "as JSON",
  );
  addFlags(explain, "config", "rules", "tools");
  const lint = formatFlags(
    command("lint [paths...]", "find mistakes in agent files, commands, skills and instructions"),
  );
  addFlags(lint.option("--strict", "warnings fail too"), "config");
  const rules = program.command("rules").description("ask what agents may do, with no key");
  const ruleCommands = [
    command("check <call>", "say whether a tool call is allowed, and which rule decides", rules)
      .option("--as <types>", "the chain of agents below the main one, such as reviewer,fixer", repeated),
    command("diff <base>", "list what agents may do now that they could not at an earlier commit", rules),
    command("audit <recordings...>", "list the recorded tool calls that today's rules would deny", rules),
  ];
  for (const one of ruleCommands) {
    one.addOption(
      choice("--format <format>", "the format of the output", ["text", "json", "markdown", "github"]).default("text"),
    )
      .option("--agent <type>", "take this definition as the main agent", nonEmpty);
    addFlags(one, "config", "rules", "tools");
  }
  const doctor = command("doctor", "try each model, git, ripgrep and the MCP servers, and say what to fix")
    .option("--agent <type>", "take this definition as the main agent", nonEmpty)
    .option("--timeout <seconds>", "how long each model gets", positiveNumber, DOCTOR_TIMEOUT_SECONDS);
  addFlags(doctor, "config", "rules", "tools");

  const tasks = command("tasks [session]", "list sessions, or a session's agents")
    .option("--json", "as JSON")
    .hook("preSubcommand", (own, inner) => {
      if (own.opts().json) throw new BadInput(`--json is for lists, not for tasks ${inner.name()}`);
    });
  command("show <session> <agent>", "print an agent's transcript", tasks);
  command("attach <session> <agent>", "follow an agent; lines that you type are sent to it", tasks);
  command("send <session> <agent> [message...]", "steer a running agent, or continue a finished one", tasks)
    .option("--script <file>", "for a finished session: take the model's turns from a YAML file", nonEmpty)
    .option("--allowedTools, --allowed-tools <rules...>", "for a finished session: allow rules")
    .addOption(choice("--permission-mode <mode>", "for a finished session: the mode", MODES));
  command("stop <session> <agent>", "interrupt an agent", tasks);
  command("release <session> <agent>", "end an agent for good", tasks);

  command("report <file>", "write one HTML page about a run, from its journal or session id")
    .option("-o, --output <file>", "where to write it (default: stdout)", nonEmpty);
  const ci = choice("--ci <system>", "default: gitlab if there is a .gitlab-ci.yml, else github", ["github", "gitlab"]);
  command("init", "set up a project: write a reviewer, a test of its permissions and a CI job")
    .addOption(ci)
    .option("--tests", "also write a golden case for the reviewer")
    .option("--cwd <dir>", "the project's folder", nonEmpty);
  return program;
}

/** What to add to one of Commander's errors when a flag was probably left out. */
function hintFor(error: string): string {
  if (/^error: unknown command '[^\n]* /.test(error)) return "(A prompt goes after -p.)\n";
  return error.startsWith("error: too many arguments for 'review'") ? "(A branch goes after --base.)\n" : "";
}
