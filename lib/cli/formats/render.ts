import { createHash } from "node:crypto";
import { VERSION } from "../../core/version.ts";
import { loggable, oneLine, safeJson } from "../text.ts";
import { junit } from "./junit.ts";
import { markdown } from "./markdown.ts";
import type { Annotation, CiReport, Format } from "./ci_report.ts";

/** A command that failed or did not finish shows as such in every format, even with no annotation. */
export function renderCiReport(report: CiReport, format: Exclude<Format, "json">): string {
  return { text, github, sarif, gitlab, markdown, junit: junitOf }[format](report);
}

function text({ headline, annotations, rejections, errors, skipped }: CiReport): string {
  const lines = [
    ...annotations.map(({ file, line, severity, message }) =>
      `${oneLine(file)}:${line}: ${severity}: ${message.trim().replace(/\s*\n\s*/g, "\n    ")}`
    ),
    ...skipped.map(({ file, reason }) => oneLine(`skipped ${file}: ${reason}`)),
    ...rejections.map(oneLine),
    ...errors.map((error) => oneLine(`error: ${error}`)),
    headline,
  ];
  return `${loggable(lines.join("\n"))}\n`;
}

function github({ command, headline, annotations, rejections, errors, skipped }: CiReport): string {
  // Escaped as GitHub's workflow commands require, so that text cannot end a command or start another.
  const escapeData = (value: string): string => loggable(value.replace(/[%\r\n]/g, encodeURIComponent));
  const escapeProperty = (value: string): string => escapeData(value).replace(/[:,]/g, encodeURIComponent);
  const lines = [
    ...annotations.map(({ file, line, severity, message, blocks }) => {
      const place = `file=${escapeProperty(file)},line=${line}`;
      return `::${blocks ? "error" : "warning"} ${place},title=deputy ${command} (${severity})::${escapeData(message)}`;
    }),
    ...skipped.map(({ file, reason }) =>
      `::notice file=${escapeProperty(file)},title=deputy ${command}::${escapeData(`Not reviewed: ${reason}`)}`
    ),
    ...[...rejections, ...errors].map((message) => `::error title=deputy ${command}::${escapeData(message)}`),
    loggable(headline),
  ];
  return `${lines.join("\n")}\n`;
}

function fingerprint(...parts: unknown[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 32);
}

function sarif({ annotations, rejections, errors, skipped }: CiReport): string {
  // In a SARIF message `[a](b)` is a link and `{0}` is a placeholder.
  const message = (value: string): { text: string } => {
    const unlinked = value.includes("](") ? value.replace(/[\\[\]]/g, "\\$&") : value;
    return { text: unlinked.replace(/\{\d+\}/g, "{$&}") || "(no note)" };
  };
  const uri = (file: string): string =>
    (file.startsWith("/") ? "file://" : "") + file.toWellFormed().split("/").map(encodeURIComponent).join("/");
  const toolExecutionNotifications = [
    ...[...errors, ...rejections].map((error) => ({ level: "error", message: message(error) })),
    ...skipped.map(({ file, reason }) => ({ level: "note", message: message(`${file} was not reviewed: ${reason}`) })),
  ];
  const rules = [...new Set(annotations.map(({ rule }) => rule))].map((id) => ({
    id,
    shortDescription: { text: `deputy: ${id}` },
  }));
  const results = annotations.map(({ file, line, rule, blocks, message: note }) => ({
    ruleId: rule,
    level: blocks ? "error" : "warning",
    message: message(note),
    locations: [{ physicalLocation: { artifactLocation: { uri: uri(file) }, region: { startLine: line } } }],
  }));
  const run = {
    tool: { driver: { name: "deputy", version: VERSION, rules } },
    invocations: [{ executionSuccessful: !errors.length, toolExecutionNotifications }],
    results,
  };
  return safeJson({ $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] }, 2);
}

const GITLAB_SEVERITIES = {
  critical: "critical",
  important: "major",
  minor: "minor",
  error: "major",
  warning: "minor",
};

function gitlab({ command, annotations, rejections, errors }: CiReport): string {
  const issue = (
    { file, line, rule, message }: Omit<Annotation, "severity" | "blocks">,
    severity: string,
  ): unknown => ({
    description: message,
    check_name: `deputy/${rule}`,
    fingerprint: fingerprint(file, line, rule, message),
    severity,
    location: { path: file, lines: { begin: line } },
  });
  return safeJson([
    ...annotations.map((annotation) => issue(annotation, GITLAB_SEVERITIES[annotation.severity])),
    ...[...rejections, ...errors].map((message) => issue({ file: ".", line: 1, rule: command, message }, "blocker")),
  ], 2);
}

function junitOf({ command, headline, annotations, rejections, errors, skipped }: CiReport): string {
  const cases = [
    ...annotations.map(({ file, line, severity, message, blocks }, i) => (
      { name: `${file}:${line} (${severity}) #${i + 1}`, ...blocks ? { failure: message } : { output: message } }
    )),
    ...skipped.map(({ file, reason }) => ({ name: file, skipped: reason })),
    ...rejections.map((failure) => ({ name: failure, failure })),
    ...errors.map((error, i) => ({ name: `${command} completes #${i + 1}`, error })),
  ];
  return junit(`deputy ${command}`, cases.length ? cases : [{ name: command, output: headline }]);
}
