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
  ["control-tag", new RegExp(`<(?=\\s{0,16}/?\\s{0,16}(?:${TAGS.join("|")})(?![\\w-]))`, "gi"), "<\\"],
  ["model-tag", /<(?=\/?antml:|\|\w{1,32}\|>)/gi, "<\\"],
  ["channel-tag", /<(?=channel\s[^<>]{0,256}source\s*=)/gi, "<\\"],
  ["marker", /\[(?=harness:|deputy:|Subagent hand-back\]|structured-output-enforce\])/gi, "[\\"],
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
