/** Builds the rows of Claude Code transcripts. */
import type { Fields } from "../core/data.ts";

let count = 0;

export function row(type: string, content: unknown, more: Fields = {}, message: Fields = {}): Fields {
  const stamp = { uuid: `row-${++count}`, timestamp: new Date(1.8e12 + count * 1000).toISOString() };
  return { type, sessionId: "s", cwd: "/old/app", ...stamp, ...more, message: { role: type, content, ...message } };
}

/** A response that costs $0.003. */
export function response(content: unknown, more: Fields = {}, message: Fields = {}): Fields {
  const usage = { input_tokens: 500, output_tokens: 200 };
  return row("assistant", content, more, { id: `response-${count}`, model: "claude-sonnet-5-6", usage, ...message });
}

export function use(id: string, name: string, input: Fields): Fields[] {
  return [{ type: "tool_use", id, name, input }];
}

export function result(id: string, content = "ok", more: Fields = {}, isError = false): Fields {
  return row("user", [{ type: "tool_result", tool_use_id: id, content, is_error: isError }], more);
}

/** A call and its result. */
export function exchange(name: string, input: Fields, more: Fields = {}, isError = false): Fields[] {
  const id = `call-${count}`;
  return [response(use(id, name, input), more), result(id, "ok", more, isError)];
}

export function jsonl(...rows: Fields[]): string {
  return rows.map((one) => `${JSON.stringify(one)}\n`).join("");
}
