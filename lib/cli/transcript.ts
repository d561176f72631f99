import {
  type Block,
  isImage,
  isText,
  isToolResult,
  isToolUse,
  type Message,
  resultText,
} from "../core/models/messages.ts";

/** One block as a person reads it. */
export interface TranscriptEntry {
  kind: "user" | "says" | "thinks" | "calls" | "result" | "error" | "other";
  text: string;
}

export function toTranscriptEntry(role: Message["role"], block: Block): TranscriptEntry {
  if (isText(block)) return { kind: role === "user" ? "user" : "says", text: block.text };
  if (isToolUse(block)) return { kind: "calls", text: `${block.name} ${JSON.stringify(block.input)}` };
  if (isToolResult(block)) return { kind: block.is_error ? "error" : "result", text: resultText(block) };
  if (isImage(block)) return { kind: "other", text: block.source.media_type };
  if (block.type === "thinking") return { kind: "thinks", text: String(block.thinking) };
  return { kind: "other", text: block.type === "redacted_thinking" ? block.type : JSON.stringify(block) };
}

export function toTranscriptEntries(messages: readonly Message[]): TranscriptEntry[] {
  return messages.flatMap(({ role, content }) => content.map((block) => toTranscriptEntry(role, block)));
}

/** Each entry under its kind, with later lines indented so that none can pass for a new entry. */
export function transcriptText(entries: readonly TranscriptEntry[]): string {
  return entries.map(({ kind, text }) => `${`${kind}:`.padEnd(8)}${text.replace(/\n(?=.)/g, "\n        ")}\n`).join("");
}
