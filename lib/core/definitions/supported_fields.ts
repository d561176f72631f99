import { FIELD_NAMES } from "./definition.ts";
import { type Row, rows } from "../support/row.ts";

/** The frontmatter of agents. A key with no row is allowed, since other products keep theirs there. */
export const AGENT_FIELD_ROWS: Record<string, Row> = {
  ...rows("honoured", FIELD_NAMES),
  ...rows("inert", "color"),
  ...rows("warned", "criticalSystemReminder_EXPERIMENTAL observer observerMessage autoCompactWindow"),
};
