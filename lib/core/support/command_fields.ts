import { type Row, rows } from "./row.ts";

/** The frontmatter of commands and skills. A refused field stops only a run that needs its command. */
export const COMMAND_FIELD_ROWS: Record<string, Row> = {
  ...rows(
    "honoured",
    `name description when_to_use disable-model-invocation user-invocable allowed-tools disallowed-tools arguments hooks
    model effort context agent`,
  ),
  ...rows("inert", "argument-hint version license compatibility metadata author"),
  ...rows("warned", "paths background tools"),
  ...rows("refused", "shell", { harmless: ["bash"] }),
};
