import { loggable } from "../../core/text/plain.ts";

/** One of GitHub's workflow commands, escaped so that no text can end it or start another. */
export function renderGithubCommand(
  level: "error" | "warning" | "notice",
  properties: Record<string, string | number | undefined>,
  message: string,
): string {
  const escapeData = (value: string): string => loggable(value.replace(/[%\r\n]/g, encodeURIComponent));
  const list = Object.entries(properties).filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${escapeData(String(value)).replace(/[:,]/g, encodeURIComponent)}`);
  return `::${level} ${list.join(",")}::${escapeData(message)}`;
}
