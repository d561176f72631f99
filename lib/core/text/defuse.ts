/** The tags that deputy or Claude Code put around their own messages to a model. */
const TAGS = [
  "system-reminder",
  "task-notification",
  "teammate-message",
  "function_results",
  "command-name",
  "local-command-stdout",
  "tool_use_error",
  "agent-report",
  "agent-message",
  "hook-feedback",
  "change-under-review",
  "change-context",
];

const PATTERNS: readonly (readonly [flag: string, pattern: RegExp, replacement: string])[] = [
  // Stops text from closing the tag that it is quoted in, or opening one of `TAGS`.
  ["control-tag", new RegExp(`<(?=\\s{0,16}/?\\s{0,16}(?:${TAGS.join("|")})(?![\\w-]))`, "gi"), "<\\"],
  // Stops a forged tool call or special token.
  ["model-tag", /<(?=\/?antml:|\|\w{1,32}\|>)/gi, "<\\"],
  // Stops a forged message from an outside channel.
  ["channel-tag", /<(?=channel\s[^<>]{0,256}source\s*=)/gi, "<\\"],
  // Stops a forged bracketed note from deputy.
  ["marker", /\[(?=harness:|deputy:|Subagent hand-back\]|structured-output-enforce\])/gi, "[\\"],
  // Stops a forged start of a turn, or a forged agent id.
  ["turn-marker", /^([ \t]*(?:Human|Assistant|agentId)):/gm, "$1\\:"],
];

/** Escapes imitations of control tags and turn markers with a backslash. Deletes nothing; `flags` names what it met. */
export function defuse(text: string): { text: string; flags: string[] } {
  const flags: string[] = [];
  for (const [flag, pattern, replacement] of PATTERNS) {
    const escaped = text.replace(pattern, replacement);
    if (escaped !== text) flags.push(flag);
    text = escaped;
  }
  return { text, flags };
}
