import { distinct } from "../../core/data.ts";
import { safeJson } from "../../core/text/plain.ts";
import { VERSION } from "../../core/version.ts";
import type { Annotation, CiReport } from "./ci_report.ts";
import {
  describe,
  groupEntries,
  isPresent,
  listNotes,
  renderPlace,
  renderStatus,
  type ReportEntry,
} from "./entries.ts";

const RULE_HELP = {
  review: "Fix the code. If the finding is wrong or accepted, waive its id in .claude/review-waivers.yaml.",
  lint: "Correct the file as the message says, and run `deputy lint` again.",
};

/** SARIF 2.1.0, with every property that GitHub's code scanning requires. */
export function sarif(report: CiReport): string {
  const { command, annotations, errors, skipped, unreviewed = [] } = report;
  const notes = listNotes(report);
  const entries = groupEntries(annotations);
  const present = entries.filter(isPresent);
  const remarks = [
    ...[...unreviewed, ...skipped].map(({ file, reason }) => `${file} was not reviewed: ${reason}`),
    ...notes,
    // As results, GitHub would keep an alert open for each of these.
    ...entries.filter((entry) => !isPresent(entry)).map((entry) => `${renderPlace(entry)}: ${describe(entry)}`),
  ];
  const toolExecutionNotifications = [
    ...errors.map((error) => ({ level: "error", message: message(error) })),
    ...remarks.map((remark) => ({ level: "note", message: message(remark) })),
  ];
  const rules = [...new Set(present.map(({ rule }) => rule))].map((id) => ({
    id,
    shortDescription: { text: `deputy: ${id}` },
    fullDescription: {
      text: command === "review" ? `A reviewer of the change rated this finding ${id}.` : `deputy lint reports ${id}.`,
    },
    help: { text: RULE_HELP[command] },
  }));
  // SARIF wants `suppressions` on every result of a run, or on none.
  const hasSuppressions = present.some(({ setAside }) => setAside);
  const run = {
    tool: { driver: { name: "deputy", version: VERSION, rules } },
    invocations: [{ executionSuccessful: !errors.length, toolExecutionNotifications }],
    results: present.map((entry) => ({
      ...toSarifResult(entry),
      ...hasSuppressions && { suppressions: listSuppressions(entry) },
    })),
  };
  return safeJson({ $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] }, 2);
}

function toSarifResult(entry: ReportEntry): object {
  const { file, line, endLine = line, rule, blocks, setAside, fingerprint, members } = entry;
  // GitHub requires columns, and deputy knows only lines.
  const region = { startLine: line, startColumn: 1, endLine, endColumn: 1 };
  const fixes = members.filter(({ suggestion }) => suggestion !== undefined).map(toFix);
  return {
    ruleId: rule,
    // GitHub ignores suppressions, so only the level shows it that a finding does not count.
    level: setAside ? "note" : blocks ? "error" : "warning",
    message: message(describe(entry)),
    locations: [{ physicalLocation: { artifactLocation: artifactAt(file), region } }],
    // The only fingerprint that GitHub reads.
    partialFingerprints: { primaryLocationLineHash: fingerprint },
    // SARIF allows no fix twice.
    ...fixes.length && { fixes: distinct(fixes) },
  };
}

function listSuppressions(entry: ReportEntry): object[] {
  return entry.setAside ? [{ kind: "external", status: "accepted", justification: renderStatus(entry) }] : [];
}

function toFix({ file, line, endLine = line, suggestion }: Annotation): object {
  // A region with no columns leaves out its last line feed, which has to go too when the lines are removed.
  const replacement = suggestion
    ? { deletedRegion: { startLine: line, endLine }, insertedContent: { text: suggestion } }
    : { deletedRegion: { startLine: line, endLine: endLine + 1, endColumn: 1 } };
  return { artifactChanges: [{ artifactLocation: artifactAt(file), replacements: [replacement] }] };
}

/** In a SARIF message `[a](b)` is a link and `{0}` is a placeholder. */
function message(value: string): { text: string } {
  const unlinked = value.includes("](") ? value.replace(/[\\[\]]/g, "\\$&") : value;
  return { text: unlinked.replace(/\{\d+\}/g, "{$&}") || "(no note)" };
}

function artifactAt(file: string): { uri: string } {
  const path = file.toWellFormed().split("/").map(encodeURIComponent).join("/");
  return { uri: file.startsWith("/") ? `file://${path}` : path };
}
