import { loggable, oneLine, safeJson } from "../../core/text/plain.ts";
import type { CiReport, Format } from "./ci_report.ts";
import {
  describe,
  fingerprintAnnotation,
  groupEntries,
  isPresent,
  listNotes,
  renderOverride,
  renderPlace,
  worstFirst,
} from "./entries.ts";
import { renderGithubCommand } from "./github_command.ts";
import { junit, type TestCase } from "./junit.ts";
import { markdown } from "./markdown.ts";
import { sarif } from "./sarif.ts";
import { text } from "./text.ts";

/** A command that failed or did not finish shows as such in every format, even with no annotation. */
export function renderCiReport(report: CiReport, format: Exclude<Format, "json">, hasColour = false): string {
  if (format === "text") return text(report, hasColour);
  return { github, sarif, gitlab, markdown, junit: renderJunit }[format](report);
}

/** GitHub keeps only the first ten annotations of each level, so the worst go first. */
function github(report: CiReport): string {
  const { command, headline, annotations, errors, skipped, unreviewed = [] } = report;
  const notes = listNotes(report);
  const title = `deputy ${command}`;
  const lines = [
    ...errors.map((message) => renderGithubCommand("error", { title }, message)),
    ...groupEntries(annotations).sort(worstFirst).map((entry) => {
      const { file, line, endLine, severity, blocks, setAside } = entry;
      // The line of a fixed finding may hold other code by now, so it is only logged.
      if (setAside?.status === "fixed") return loggable(oneLine(`Was at ${renderPlace(entry)}: ${describe(entry)}`));
      const level = setAside ? "notice" : blocks ? "error" : "warning";
      return renderGithubCommand(level, { file, line, endLine, title: `${title} (${severity})` }, describe(entry));
    }),
    ...notes.map((note) => renderGithubCommand("notice", { title }, note)),
    ...[...unreviewed, ...skipped].map(({ file, reason }) =>
      renderGithubCommand("notice", { file, title }, `Not reviewed: ${reason}`)
    ),
    loggable(headline),
  ];
  return `${lines.join("\n")}\n`;
}

const GITLAB_SEVERITIES = {
  critical: "critical",
  important: "major",
  minor: "minor",
  error: "major",
  warning: "minor",
};

/** GitLab counts every issue against the change, and shows one for each fingerprint. */
function gitlab({ command, annotations, override, errors, unreviewed = [] }: CiReport): string {
  const findings = groupEntries(annotations).filter(isPresent).map((entry) => ({
    description: describe(entry) || "(no note)",
    check_name: `deputy/${entry.rule}`,
    fingerprint: entry.fingerprint,
    severity: entry.setAside || override ? "info" : GITLAB_SEVERITIES[entry.severity],
    location: { path: entry.file, lines: { begin: entry.line, end: entry.endLine } },
  }));
  const issue = (file: string, message: string, severity: string): object => ({
    description: message,
    check_name: `deputy/${command}`,
    fingerprint: fingerprintAnnotation({ file, line: 1, rule: command, message }),
    severity,
    location: { path: file, lines: { begin: 1 } },
  });
  return safeJson([
    ...findings,
    ...override ? [issue(".", renderOverride(override), "info")] : [],
    ...[...new Set(errors)].map((message) => issue(".", message, "blocker")),
    ...unreviewed.map(({ file, reason }) => issue(file, `Not reviewed: ${reason}`, "info")),
  ], 2);
}

function renderJunit(report: CiReport): string {
  const { command, headline, annotations, errors, skipped, unreviewed = [] } = report;
  const notes = listNotes(report);
  const cases: TestCase[] = [
    ...groupEntries(annotations).map((entry, i) => {
      const { id, fingerprint, severity, blocks, setAside } = entry;
      const outcome = blocks ? "failure" : setAside && setAside.status !== "fixed" ? "skipped" : "output";
      return {
        name: `${renderPlace(entry)} (${severity}) ${id ? fingerprint : `#${i + 1}`}`,
        [outcome]: describe(entry),
      };
    }),
    ...[...unreviewed, ...skipped].map(({ file, reason }) => ({ name: file, skipped: reason })),
    ...errors.map((error, i) => ({ name: `${command} completes #${i + 1}`, error })),
  ];
  if (!cases.length || notes.length) cases.push({ name: command, output: [headline, ...notes].join("\n") });
  return junit(`deputy ${command}`, cases);
}
