/** The command line's front end: it reads the arguments, runs one command, and turns its outcome into an exit code. */
import { type AddHelpTextContext, type Command, CommanderError } from "npm:commander@15.1.0";
import { BadInput, getErrorMessage } from "../core/bad_input.ts";
import { EXIT } from "../core/runs/events.ts";
import { loggable, safeJson } from "../core/text/plain.ts";
import type { Io } from "./io.ts";
import { type Action, ACTIONS, declareCommands } from "./command_line.ts";

/** Stops Commander before it prints help. It cannot wait for an import, and deputy's help is loaded only on demand. */
class HelpWanted extends Error {
  constructor(private readonly context: AddHelpTextContext) {
    super("no command was given");
  }

  /** Returns the exit code. */
  async show(io: Io): Promise<number> {
    const { command, error } = this.context;
    (await import("./help.ts")).showHelp(command, error, io);
    return error ? EXIT.badInput : EXIT.success;
  }
}

/** Runs one command line. Never throws, and never prints a stack trace. */
export async function main(args: readonly string[], io: Io): Promise<number> {
  let code: number = EXIT.success;
  const program = declareCommands(io, isSurelyRun(args), async (name, given) => {
    const action: Action = await ACTIONS[name]();
    code = await action(io, ...given as never[]);
  });
  program.on("beforeAllHelp", (context: AddHelpTextContext) => {
    throw new HelpWanted(context);
  });
  const namesCommand = program.commands.some((command) => command.name() === args[0]);
  const isPrint = !namesCommand && args.some(isPrintFlag);
  const words = isPrint ? ["run", ...args] : args;
  try {
    await program.parseAsync(words, { from: "user" });
  } catch (error) {
    code = error instanceof HelpWanted ? await error.show(io) : reportFailure(error, io);
    if (code === EXIT.badInput && !isDrivenByProgram(args)) await reportSwallowedOperand(program, words, error, io);
    if (code && isDrivenByProgram(args)) await tellProgram(getErrorMessage(error), code, io);
    if (code) await (await import("./stale_outputs.ts")).emptyStaleOutputs(args, io);
  }
  code = await io.finish?.(code) ?? code;
  if (!io.fault) return code;
  io.err(`deputy: stdout could not be written: ${io.fault}\n`);
  return code || EXIT.untrusted;
}

/** The Agent SDK passes `--input-format`, and no `-p`. */
function isPrintFlag(arg: string): boolean {
  return /^(-p|--print|--input-format(=.*)?)$/.test(arg);
}

/** Reads the words themselves, because the failure may be that they could not be parsed. */
function isDrivenByProgram(args: readonly string[]): boolean {
  return ["--input-format", "--output-format"].every((flag) =>
    args.some((arg, i) => (arg === flag ? `${arg}=${args[i + 1]}` : arg) === `${flag}=stream-json`)
  );
}

/** The Agent SDK takes the cause of an exit from the last result, and not from stderr. */
async function tellProgram(message: string, exitCode: number, io: Io): Promise<void> {
  const { buildUnstartedResult } = await import("./unstarted_result.ts");
  const subtype = "error_during_execution";
  io.out(safeJson(buildUnstartedResult({ subtype, exitCode, terminalReason: "turn_setup_failed", message })));
}

/** Whether the command is `run`, as far as can be told without the names of the others. */
function isSurelyRun(args: readonly string[]): boolean {
  const [first = ""] = args;
  return first === "run" || (first.startsWith("-") && args.some(isPrintFlag));
}

/** Says what went wrong, and gives its exit code. Commander has printed its own message, or the version. */
function reportFailure(error: unknown, io: Io): number {
  if (error instanceof CommanderError) return error.exitCode ? EXIT.badInput : EXIT.success;
  const known = exitCodeFor(error);
  io.err(`deputy: ${known ? "" : "internal error: "}${loggable(getErrorMessage(error))}\n`);
  return known ?? EXIT.untrusted;
}

async function reportSwallowedOperand(
  program: Command,
  words: readonly string[],
  error: unknown,
  io: Io,
): Promise<void> {
  const explanation = (await import("./swallowed_operand.ts")).explainSwallowedOperand(program, words, error);
  if (explanation) io.err(`deputy: ${loggable(explanation)}\n`);
}

/** Undefined for an error that deputy does not throw on purpose. */
function exitCodeFor(error: unknown): number | undefined {
  if (error instanceof BadInput) return EXIT.badInput;
  // Known by its name, so that the journal need not be loaded at start-up.
  return error instanceof Error && error.name === "Divergence" ? EXIT.diverged : undefined;
}
