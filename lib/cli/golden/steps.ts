/** Turns a conversation into the steps that a golden case pins, without deputy's own wording. Both formats use it. */
import { printable } from "../../core/text/plain.ts";
import { canonicalName, isMcpName } from "../../core/tools/names.ts";
import type { TranscriptEntry } from "../transcript.ts";

/** One thing that an agent said, called or was given. */
export interface PinnedStep {
  kind: Exclude<TranscriptEntry["kind"], "user"> | "report" | "message" | "hook";
  text: string;
}

/** Notes that deputy adds to a tool's output. Keep a pattern when its note is reworded: format 1 files have the old text. */
const NOTES = [
  /\n\[deputy: the result's structured content follows\.\]\n.*/,
  /^\[image content, which deputy does not pass on\]$\n?/gm,
  /^(\(no output\)|No (matches|files) found\.)$/,
  /^\[(deputy:|output truncated:|truncated after \d).*\]$\n?/gm,
];
const HOOK_SPOKE: PinnedStep = { kind: "hook", text: "feedback" };

export function pinSteps(entries: readonly TranscriptEntry[]): PinnedStep[] {
  // Results come in the order of their calls.
  const openCalls: string[] = [];
  return entries.flatMap((entry): PinnedStep[] => {
    const { kind } = entry;
    const text = tidy(entry.text);
    if (kind === "user") return pinUserMessage(text);
    if (kind === "calls") openCalls.push(text);
    if (kind !== "result" && kind !== "error") return [{ kind, text }];
    const output = text.endsWith("</hook-feedback>") ? text.replace(/\n\n<hook-feedback>\n[^]*/, "") : text;
    const pinned = pinnedOutput(openCalls.shift() ?? "", output, kind === "error").trimEnd();
    return [{ kind, text: pinned }, ...output === text ? [] : [HOOK_SPOKE]];
  });
}

/** Text as a transcript holds it. Editors strip blanks from the ends of lines, so it has none. */
export function tidy(text: string): string {
  return printable(text).split("\n").map((line) => line.replace(/(?<![ \t])[ \t]+$/, "")).join("\n").trimEnd();
}

/**
 * The hook feedback, child's report or agent's message in a user message. Other text is not pinned: a prompt already
 * shows in the command or the `Agent` call, and briefs and reminders are deputy's wording.
 */
function pinUserMessage(text: string): PinnedStep[] {
  // The diff in a review's brief may hold any tag.
  if (text.includes("<change-under-review>")) return [];
  if (text.startsWith("<hook-feedback>")) return [HOOK_SPOKE];
  if (text.includes("<task-notification>")) return [{ kind: "report", text: inside("agent-report", text) ?? "" }];
  const message = inside("agent-message", text);
  return message === undefined ? [] : [{ kind: "message", text: message }];
}

/** `call` is a tool's name, a space, and its input as JSON. */
function pinnedOutput(call: string, output: string, isError: boolean): string {
  const tool = canonicalName(call.replace(/ [^]*/, ""));
  if (tool === "Agent") return inside("agent-report", output) ?? "";
  if (tool === "Bash") return call.includes('"run_in_background":true') ? "" : commandOutput(output, isError);
  if (isError) return "";
  if (tool === "Read") return numberedLines(output);
  return tool === "Grep" || tool === "Glob" || isMcpName(tool) ? withoutNotes(output) : "";
}

/** An error with no exit code is not pinned: it is deputy's message that the command was refused or never ended. */
function commandOutput(output: string, isError: boolean): string {
  const text = withoutNotes(output).trimEnd();
  if (!isError) return text;
  const ending = /(?<=^|\n)Exit code (\d+)$/.exec(text);
  return ending ? `${text.slice(0, ending.index)}exit ${ending[1]}` : "";
}

function numberedLines(output: string): string {
  return output.split("\n").filter((line) => /^\d+(\t|$)/.test(line))
    .map((line) => line.replace(/ \[line truncated\]$/, "")).join("\n");
}

function withoutNotes(output: string): string {
  return NOTES.reduce((text, note) => text.replace(note, ""), output);
}

/** The lines between the first one that ends by opening `tag` and the last one that starts by closing it. */
function inside(tag: string, text: string): string | undefined {
  const lines = text.split("\n");
  const first = lines.findIndex((line) => line.endsWith(">") && `${line.split(">").at(-2)} `.includes(`<${tag} `));
  const last = lines.findLastIndex((line) => line.startsWith(`</${tag}>`));
  return first >= 0 && last > first + 1 ? lines.slice(first + 1, last).join("\n").trimEnd() : undefined;
}
