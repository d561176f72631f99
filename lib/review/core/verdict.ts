import { compareText } from "../../core/data.ts";
import type { Finding } from "./findings/findings.ts";

export const SEVERITIES = ["critical", "important", "minor"] as const;
/** How much a finding matters. */
export type Severity = typeof SEVERITIES[number];

/** The least severity that blocks. With `none` the review only advises. */
export type FailOn = Severity | "none";

/** A reviewer's answer, or several of them merged. */
export interface Verdict {
  approve: boolean;
  findings: Finding[];
}

/** 0 for the most severe. */
export function rank({ severity }: Pick<Finding, "severity">): number {
  return SEVERITIES.indexOf(severity);
}

/** Whether the finding is at least as severe as `failOn`. */
export function blocks(finding: Pick<Finding, "severity">, failOn: FailOn): boolean {
  return failOn !== "none" && rank(finding) <= rank({ severity: failOn });
}

/** Orders by file and line, and on one line the most severe first. */
export function compareFindings(a: Finding, b: Finding): number {
  return compareText(a.file, b.file) || a.line - b.line || rank(a) - rank(b) || compareText(a.note, b.note);
}

/** Equal for findings with the same file, line and note, ignoring case, spacing and a final full stop. */
export function findingKey({ file, line, note }: Finding): string {
  return JSON.stringify([file, line, normalizeWords(note)]);
}

export function normalizeWords(text: string): string {
  return text.toLowerCase().replace(/\s+/g, " ").trim().replace(/\.$/, "");
}

/** One verdict from many, whatever their order. Findings with one key count once, at the highest severity. */
export function mergeVerdicts(verdicts: readonly Verdict[], failOn: FailOn): Verdict {
  const sorted = verdicts.flatMap((verdict) => verdict.findings).sort(compareFindings);
  const distinct = new Map<string, Finding>();
  for (const { file, line, severity, note } of sorted) {
    const key = findingKey({ file, line, severity, note });
    if (!distinct.has(key)) distinct.set(key, { file, line, severity, note });
  }
  const findings = [...distinct.values()];
  return { approve: verdicts.every(({ approve }) => approve) && !findings.some((f) => blocks(f, failOn)), findings };
}
