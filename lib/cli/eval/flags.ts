import { type Command, InvalidArgumentError, Option } from "npm:commander@15.1.0";
import { MissingOperand } from "../../core/bad_input.ts";
import { nonEmpty, positiveInteger, repeated, shard } from "../flags.ts";

export const EVAL_FORMATS = ["text", "json", "markdown", "html"] as const;
export type EvalFormat = typeof EVAL_FORMATS[number];

const FROM_SUITE = "each case of the suite names its own change";
const NO_PULL_REQUEST = "a case belongs to no pull request";

/** The flags of `review` that mean nothing in an eval, and why. */
const REFUSED = {
  "--base": FROM_SUITE,
  "--diff": FROM_SUITE,
  "--pr": NO_PULL_REQUEST,
  "--number": NO_PULL_REQUEST,
  "--previous": "each case is reviewed afresh; to compare results, use --baseline",
  "--dry-run": "try the suite with --script, and bound its cost with --max-budget-usd",
  "--output-format": "use --format",
};

const MINE_FLAGS = ["--mine", "--limit", "--cwd"];

function tolerance(text: string): number {
  if (/^(\d+(\.\d*)?|\.\d+)$/.test(text) && Number(text) <= 1) return Number(text);
  throw new InvalidArgumentError("It must be a share from 0 to 1, such as 0.05.");
}

export function baselineFlags(command: Command): Command {
  return command
    .option("--baseline <file>", "an earlier JSON result of eval: exit 1 if this one is worse", nonEmpty)
    .option("--tolerance <share>", "with --baseline: how much worse a share may be (default: 0)", tolerance);
}

/** Mining runs no review, so any flag of one is refused. */
function mineFlags(command: Command): Command {
  return command
    .option("--mine", "print a suite made from this repository's history")
    .option("--limit <n>", "with --mine: at most this many cases (default: 50)", positiveInteger)
    .hook("preAction", () => {
      const given = command.options.filter((option) => command.getOptionValueSource(option.attributeName()) === "cli")
        .flatMap((option) => option.long ?? []);
      if (given.includes("--limit") && !given.includes("--mine")) command.error("error: --limit needs --mine");
      if (!given.includes("--mine")) return;
      const stray = command.args.length ? "a suite file" : given.find((flag) => !MINE_FLAGS.includes(flag));
      if (stray) command.error(`error: --mine does not take ${stray}: it only prints a suite on stdout`);
    });
}

export function evalFlags(command: Command): Command {
  command
    .option("--bundled", "check the set-up on 16 built-in cases; not a benchmark")
    .option("--repeat <n>", "review each case this many times (default: 1)", positiveInteger)
    .option("--judge <model>", "this model decides whether a finding describes a defect", nonEmpty)
    .option("--filter <text>", "only cases whose names have this text or match this regex", nonEmpty)
    .option("--shard <i/n>", "only one share of the cases", shard)
    .addOption(new Option("--format <format>", "the format of the output").choices(EVAL_FORMATS).default("text"))
    .option("--out <format=file>", "also write this format to a file (repeatable)", repeated);
  for (const [flag, why] of Object.entries(REFUSED)) {
    command.addOption(new Option(`${flag} [value]`).hideHelp());
    command.on(`option:${flag.slice(2)}`, () => command.error(`error: eval does not take ${flag}: ${why}`));
  }
  return mineFlags(baselineFlags(command)).hook("preAction", () => {
    const { bundled, mine } = command.opts();
    if (!command.args.length && !bundled && !mine) {
      throw new MissingOperand("eval needs a suite file, --bundled or --mine");
    }
  });
}
