import { compareText, type Fields } from "../../core/data.ts";

export const SEVERITIES = ["critical", "important", "minor"] as const;
export type Severity = typeof SEVERITIES[number];

/** The least severity that blocks. With `none` the review only advises. */
export type FailOn = Severity | "none";

/** A finding as `structured_output` holds it. */
export interface Finding {
  file: string;
  line: number;
  severity: Severity;
  note: string;
}

export interface Verdict {
  approve: boolean;
  findings: Finding[];
}

/** A finding as a reviewer gives it. */
export interface Reported extends Finding {
  title?: string;
  end_line?: number;
  /** The lines to put in place of `line` to `end_line`. */
  suggestion?: string;
  /** Serious and near the change, but older than it. */
  preexisting?: boolean;
}

/** What one reviewer says of one part. */
export interface Answer {
  approve: boolean;
  findings: Reported[];
  /** The ids of its earlier findings that the change has now fixed. */
  fixed?: string[];
}

export function strictObject(required: Fields, optional: Fields = {}): Fields {
  const properties = { ...required, ...optional };
  return { type: "object", properties, required: Object.keys(required), additionalProperties: false };
}

const LINE = { type: "integer", minimum: 1 };

/** The schema of an `Answer`. */
export const VERDICT_SCHEMA: Fields = strictObject({
  approve: { type: "boolean" },
  findings: {
    type: "array",
    items: strictObject({
      file: { type: "string" },
      line: LINE,
      severity: { type: "string", enum: [...SEVERITIES] },
      note: { type: "string" },
    }, {
      title: { type: "string", description: "The fault in a few words." },
      end_line: { ...LINE, description: "The last line, when the finding covers several." },
      suggestion: { type: "string", description: "The exact lines to put in place of line to end_line." },
      preexisting: {
        type: "boolean",
        description: "True for a serious fault near the change that is older than it. Never for an added line.",
      },
    }),
  },
}, {
  fixed: {
    type: "array",
    items: { type: "string" },
    description: "Only if you were shown open findings: the ids of those now fixed.",
  },
});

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
  return JSON.stringify([file, line, note.toLowerCase().replace(/\s+/g, " ").trim().replace(/\.$/, "")]);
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
