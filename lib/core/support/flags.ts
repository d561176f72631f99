import { type Row, rows } from "./row.ts";

/** The flags of `claude -p` that deputy does not honour. Each is written with its value, as `--help` would show it. */
export const FLAG_ROWS: Record<string, Row> = {
  // These need a person, or ask for what deputy always does.
  ...rows("inert", [
    "--allow-account-switch",
    "--ax-screen-reader",
    "--brief",
    "--hard-fail",
    "--ide",
    "--initialize-fields <names>",
    "--no-chrome",
    "--prefill <text>",
    "--prompt-suggestions [value]",
    "--remote-control-session-name-prefix <prefix>",
    "--teammate-mode <mode>",
  ]),
  ...rows("warned", [
    "--replay-user-messages",
    "--session-mirror",
  ], { reason: "the stream has no such events" }),
  ...rows("warned", ["--max-thinking-tokens <tokens>", "--thinking <mode>", "--thinking-display <display>"], {
    reason: "--effort sets how hard the model thinks",
  }),
  ...rows("warned", [
    "--append-subagent-system-prompt <text>",
    "--append-subagent-system-prompt-file <file>",
    "--exclude-dynamic-system-prompt-sections",
    "--plan-mode-instructions <text>",
    "--system-prompt-snapshot <on|off>",
  ], { reason: "the system prompt is built as usual" }),
  ...rows("warned", ["--betas <betas...>"], { reason: "set anthropic-beta in ANTHROPIC_CUSTOM_HEADERS" }),
  ...rows("warned", ["--autocompact <tokens>"], { reason: "compaction follows the model's context window" }),
  ...rows("warned", ["--init", "--maintenance"], { reason: "no Setup hook runs" }),
  ...rows("warned", [
    "--advisor <model>",
    "--channels <servers...>",
    "--chrome",
    "--dangerously-load-development-channels <servers...>",
    "--fast-mode <on|off>",
    "--workload <tag>",
  ], { reason: "the run goes on without it" }),
  ...rows("refused", ["--restricted", "--safe-mode"], { reason: "use --bare, --tools and --setting-sources" }),
  ...rows("refused", ["--managed-settings <json>", "--managed-settings-in-initialize"], { reason: "use --settings" }),
  ...rows("refused", ["--task-budget <tokens>"], { reason: "use --max-budget-usd" }),
  ...rows("refused", ["--plugin-url <url>", "--plugin-dir-no-mcp <dir>"], { reason: "use --plugin-dir" }),
  ...rows("refused", ["--project-config-root <dir>"], { reason: "use --cwd or --config-ref" }),
  ...rows("refused", ["-w, --worktree [name]", "--tmux"], { reason: "make a worktree, and pass it as --cwd" }),
  ...rows("refused", ["--file <specs...>"], { reason: "put the files in the workspace" }),
  ...rows("refused", ["--init-only"], { reason: "deputy doctor checks a setup without a run" }),
  ...rows(
    "refused",
    ["--from-pr [pr]", "--resume-drops-turn [id]", "--resume-session-at <id>", "--rewind-files <id>"],
    { reason: "--resume takes a whole session, by its id or name" },
  ),
  ...rows("refused", [
    "--bg, --background",
    "--cloud [session]",
    "--desktop",
    "--environment <id>",
    "--remote [session]",
    "--rc, --remote-control [name]",
    "--sdk-url <url>",
    "--teleport [session]",
  ], { reason: "a session runs in this process" }),
  ...rows("refused", ["--args-from-env", "--await-claim"], { reason: "pass the flags on the command line" }),
};
