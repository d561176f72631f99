/** Explains a failed command line in which a flag that takes a list or an optional value took the command's operand. */
import { Command, CommanderError, Option } from "npm:commander@15.1.0";
import { getErrorMessage, MissingOperand } from "../core/bad_input.ts";
import { quote } from "../core/data.ts";

/** A word that a flag took. `isNeeded` marks the first of a list, which the flag cannot do without. */
interface Taken {
  option: Option;
  word: string;
  isNeeded: boolean;
}

/**
 * A sentence to add to `error`, if an operand is absent and a word looks like it. An absent operand alone proves nothing,
 * since a prompt may come from stdin.
 */
export function explainSwallowedOperand(program: Command, args: readonly string[], error: unknown): string | undefined {
  const inner = program.commands.find((command) => command.name() === args[0]);
  if (inner) return explainSwallowedOperand(inner, args.slice(1), error);
  const { operands, taken } = readWords(program, args);
  const [absent, ...others] = program.registeredArguments.slice(operands.length);
  if (!absent) return undefined;

  const isMissed = error instanceof MissingOperand ||
    (error instanceof CommanderError && error.code === "commander.missingArgument");
  const spare = taken.filter(({ isNeeded }) => !isNeeded);
  const suspect = taken.findLast(({ word }) => readsAsProse(word)) ??
    spare.findLast(({ word }) => isMissed || getErrorMessage(error).includes(word)) ??
    spare.findLast(({ option, word }) => option.name().endsWith("tools") && /^[a-z]+$/.test(word));
  if (!suspect) return undefined;

  const { option, word } = suspect;
  const flag = [option.long, option.short].find((name) => name && args.includes(name)) ?? option.long;
  const takes = option.variadic ? "every word up to the next flag" : "the word after it";
  const role = others.length ? `meant for ${program.name()} itself` : `the ${absent.name()}`;
  return `${flag} takes ${takes}, so it took ${quote(word)}. If that is ${role}, write it before ${flag}, or after --`;
}

/** Parses with the same flags and none of their checks, because the real parse may have stopped halfway. */
function readWords(command: Command, args: readonly string[]): { operands: string[]; taken: Taken[] } {
  const lenient = new Command().exitOverride().configureOutput({ outputError: () => {} });
  const taken: Taken[] = [];
  let position = 0;
  for (const option of command.options) {
    lenient.addOption(new Option(option.flags));
    if (!option.variadic && !option.optional) continue;
    lenient.on(`option:${option.name()}`, (word: string) => {
      // A value that is joined to its flag by `=` is no word of its own, and inline JSON is never an operand.
      const at = args.indexOf(word, position);
      if (at < 0 || word.trimStart().startsWith("{")) return;
      position = at + 1;
      taken.push({ option, word, isNeeded: option.required && [option.long, option.short].includes(args[at - 1]) });
    });
  }
  try {
    return { operands: lenient.parseOptions([...args]).operands, taken };
  } catch {
    // The last flag lacks its value, and the error already says so.
    return { operands: [], taken: [] };
  }
}

/** Whether it has a later word in lower case, as neither `Read Grep` nor `Bash(git log)` has. */
function readsAsProse(word: string): boolean {
  return !/^[./~]\S*\//.test(word) && /\s(?!mcp__)[^\sA-Z]/.test(word.replace(/\([^()]*\)/g, ""));
}
