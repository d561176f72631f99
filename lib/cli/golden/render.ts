import type { AgentFacts, CaseFacts, CommandFacts, RunFacts } from "./facts.ts";
import { tidy } from "./steps.ts";

/** The format that `--update` writes. A file of format 1 is still compared, on the facts that it holds. */
export const FORMAT = 2;
const LABEL_WIDTH = 8;

/** The format that a transcript's first line names. Format 1 had no such line. */
export function readTranscriptFormat(transcript: string): string {
  return /^deputy transcript (.*)/.exec(transcript)?.[1]?.trim() ?? "1";
}

/** Facts as the text of an `expected.txt`. */
export function render({ commands, fileChanges }: CaseFacts): string {
  const files = fileChanges.length ? [["== files", ...fileChanges].join("\n")] : [];
  return `${tidy([`deputy transcript ${FORMAT}`, ...commands.map(commandText), ...files].join("\n\n"))}\n`;
}

function commandText({ line, exitCode, run }: CommandFacts): string {
  return [...line === undefined ? [] : [`$ deputy ${line}`], `exit ${exitCode}`, ...run ? [runText(run)] : []]
    .join("\n");
}

function runText({ subtype, answer, agents }: RunFacts): string {
  return [answer === undefined ? subtype : labelled(subtype, tidy(answer)), ...agents.map(agentText)].join("\n\n");
}

function agentText({ id, type, status, setup, denials, steps }: AgentFacts): string {
  return [
    `== ${id} ${type}: ${status}`,
    ...setup ? [labelled("model", setup.model), labelled("tools", setup.tools.join(", ") || "none")] : [],
    ...setup?.listed.length ? [labelled("listed", setup.listed.join(", "))] : [],
    // Calls that run side by side are denied in any order.
    ...denials.map(({ tool, rule }) => labelled("denied", rule ? `${tool} by ${rule}` : tool)).sort(),
    ...steps.map(({ kind, text }) => text ? labelled(kind, text) : kind),
  ].join("\n");
}

/** Later lines are indented, so that none can pass for a new fact. */
function labelled(label: string, text: string): string {
  return `${label}: `.padEnd(LABEL_WIDTH) + text.replaceAll("\n", `\n${" ".repeat(LABEL_WIDTH)}`);
}
