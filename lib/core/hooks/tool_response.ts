import { type Fields, isFields } from "../data.ts";
import type { Call } from "../permissions/decide.ts";
import { say } from "../text/wording.ts";

/**
 * A hook's `tool_response` and an event's `tool_use_result`: the text that the model gets, and Claude Code's fields where
 * the call and its outcome give them.
 */
export function buildToolResponse(
  { tool, shell, input }: Call,
  { text, child }: { text: string; child?: Fields },
): Fields {
  if (tool === "Agent" && child) return { ...child, description: input.description ?? "", prompt: input.prompt };
  if (shell) return { stdout: text, stderr: "", interrupted: false, isImage: false };
  return {
    content: text,
    ...input.file_path !== undefined && { filePath: input.file_path },
    ...buildToolDetails(tool, input, text),
  };
}

function listNumberedLines(text: string): string[] {
  return text.split("\n").filter((line) => /^\d+\t/.test(line));
}

function removeLineNumbers(lines: readonly string[]): string {
  return lines.map((line) => line.replace(/^\d+\t/, "")).join("\n");
}

/** A `Read`'s response holds its text twice, with and without line numbers. A journal stores only the first. */
export function dropFileContent(response: unknown): unknown {
  if (!isFields(response) || !isFields(response.file) || typeof response.content !== "string") return response;
  const { content, ...file } = response.file;
  return content === removeLineNumbers(listNumberedLines(response.content)) ? { ...response, file } : response;
}

export function restoreFileContent(stored: unknown): unknown {
  if (!isFields(stored) || !isFields(stored.file) || typeof stored.content !== "string") return stored;
  return { ...stored, file: { content: removeLineNumbers(listNumberedLines(stored.content)), ...stored.file } };
}

function buildToolDetails(tool: string, input: Fields, text: string): Fields {
  const lines = text.split("\n");
  const found = /^No (files|matches) found\.$/.test(text) ? [] : lines.filter((line) => !line.startsWith("[truncated"));
  switch (tool) {
    case "Read": {
      const shown = listNumberedLines(text);
      const content = removeLineNumbers(shown);
      const startLine = parseInt(shown[0] ?? "1");
      const total = shown.length === lines.length && !input.limit && { totalLines: startLine + shown.length - 1 };
      return {
        type: "text",
        file: { filePath: input.file_path, content, numLines: shown.length, startLine, ...total },
      };
    }
    case "Write":
      return { type: text.startsWith("Created") ? "create" : "update", userModified: false };
    case "Edit":
      return {
        oldString: input.old_string,
        newString: input.new_string,
        replaceAll: !!input.replace_all,
        userModified: false,
      };
    case "Glob":
      return { filenames: found, numFiles: found.length, truncated: !!lines.at(-1)?.startsWith("[truncated") };
    case "Grep": {
      const mode = input.output_mode ?? "files_with_matches";
      const filenames = mode === "files_with_matches" ? found : [];
      return { mode, filenames, numFiles: filenames.length, numLines: found.length };
    }
    default:
      return {};
  }
}

/**
 * The text of an `updatedToolOutput`, or undefined if that is `response` handed back. A response holds its text in several
 * fields, so the one that was changed counts.
 */
export function updatedText(updated: unknown, response: Fields): string | undefined {
  const before = listOutputTexts(response);
  const after = listOutputTexts(updated);
  if (isFields(updated) && after.every((text, i) => text === before[i])) return undefined;
  return after.find((text, i) => text !== undefined && text !== before[i]) ??
    after.find((text) => text !== undefined) ?? JSON.stringify(updated);
}

function listOutputTexts(output: unknown): (string | undefined)[] {
  const { content, file, filenames, stdout, stderr }: Fields = isFields(output) ? output : { content: output };
  const streams = stdout === undefined ? undefined : [stdout, stderr].filter(Boolean);
  return [streams, content, isFields(file) ? file.content : undefined, filenames].map((value) => {
    if (!Array.isArray(value)) return typeof value === "string" ? value : undefined;
    return value.map((item) => isFields(item) ? blockText(item) : item).join("\n");
  });
}

function blockText(block: Fields): unknown {
  return block.type === "image" ? say("notPassedOn", { type: "image" }) : block.text ?? JSON.stringify(block);
}
