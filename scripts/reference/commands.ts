/** The reference's commands and flags, from Commander's tree, and the options of `query()`. */
import type { Command, Option } from "npm:commander@15.1.0";
import { declareCommands } from "../../lib/cli/command_line.ts";
import { listFlags } from "../../lib/cli/flags.ts";
import type { Io } from "../../lib/cli/io.ts";
import { OPTION_ROWS } from "../../lib/core/runs/options.ts";
import { findProgramName, PROGRAM_ROWS } from "../../lib/library/sdk/check_options.ts";
import { endSentence, formatMembers, formatNames, lowerFirst } from "./lists.ts";

const SILENT: Io = {
  ...{ env: {}, cwd: ".", isProcess: false, out() {}, err() {} },
  drained: () => Promise.resolve(),
  readStdin: () => Promise.resolve(new Uint8Array()),
};
const GROUPS = [...new Set(Object.values(OPTION_ROWS).flatMap(({ group }) => group ?? []))].map(listFlags);
const COMMANDS = listCommands(declareCommands(SILENT, false, () => Promise.resolve()));

function listCommands(parent: Command): Command[] {
  return parent.commands.flatMap((command) => [command, ...listCommands(command)]);
}

function nameCommand(command: Command): string {
  return command.parent?.parent ? `${command.parent.name()} ${command.name()}` : command.name();
}

function takesAll(command: Command, group: Option[]): boolean {
  return group.every(({ flags }) => command.options.some((option) => option.flags === flags));
}

function formatFlag({ flags, argChoices }: Option): string {
  const [names = flags, value = ""] = flags.split(/ (?=[<[])/);
  const operand = argChoices?.join("|") ?? value.replace(/[<>]/g, "").toUpperCase();
  return `\`${`${names.replaceAll(", ", "`, `")} ${operand}`.trim()}\``;
}

/** Each command with its own flags. A flag that an earlier command has explained is only named. */
export function formatCommands(): string {
  const explained = new Map<string, string>();
  return COMMANDS.flatMap((command) => {
    const shared = GROUPS.filter((group) => takesAll(command, group)).flat().map(({ flags }) => flags);
    const operands = command.registeredArguments.map((operand) => {
      const name = operand.name().toUpperCase() + (operand.variadic ? "..." : "");
      return operand.required ? name : `[${name}]`;
    });
    const items: string[] = [];
    const repeats: string[] = [];
    for (const option of command.options.filter(({ hidden, flags }) => !hidden && !shared.includes(flags))) {
      const flag = formatFlag(option);
      const fallback = option.defaultValue === undefined ? "" : ` (default: ${option.defaultValue})`;
      const meaning = option.description + fallback;
      if (explained.get(option.flags) === meaning) repeats.push(option.argChoices ? flag : `\`${option.long}\``);
      else items.push(`  - ${flag}: ${endSentence(meaning)}`);
      explained.set(option.flags, meaning);
    }
    const also = repeats.length ? ` Takes ${repeats.join(", ")}.` : "";
    return [
      `- **\`${[nameCommand(command), ...operands].join(" ")}\`**: ${endSentence(command.description())}${also}`,
      ...items,
    ];
  }).join("\n");
}

function formatSharedFlag(option: Option): string {
  const [key = "", row] = Object.entries(OPTION_ROWS).find(([, { flag }]) => flag === option.flags) ?? [];
  const name = row && findProgramName(key, row);
  const inQuery = name && (name !== key || row.programHelp)
    ? [`\`${name}\``, ...row.programHelp ? [row.programHelp] : []]
    : [];
  const mark = !name ? "†" : inQuery.length ? ` (${inQuery.join(": ")})` : "";
  return `- ${formatFlag(option)}${mark}: ${lowerFirst(option.description)}.`;
}

/** Each group of flags, under the commands that take it. */
export function formatSharedFlags(): string {
  return GROUPS.map((group) => {
    const takers = COMMANDS.filter((command) => takesAll(command, group))
      .map((command) => nameCommand(command).replace(/ .*/, ""));
    return `For ${formatNames(new Set(takers))}:\n\n${group.map(formatSharedFlag).join("\n")}`;
  }).join("\n\n");
}

export function formatQueryOptions(): string {
  const rows = [...PROGRAM_ROWS].filter(([, { flag }]) => !flag);
  return formatMembers(rows.map(([name, { help }]) => ({ name, comment: `${help}.` })));
}

export function formatProjectOptions(): string {
  return formatNames([...PROGRAM_ROWS].filter(([, { project }]) => project).map(([name]) => name));
}
