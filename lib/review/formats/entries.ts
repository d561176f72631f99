// Groups annotations into the entries that a format lists, and words what every format says of one.

import { brief, oneLine } from "../../core/text/plain.ts";
import type { Override } from "../core/job.ts";
import type { Annotation, CiReport } from "./ci_report.ts";
import { digestText } from "../../core/text/digest.ts";

const MAX_CODE_CHARS = 200;
const SEVERITY_ORDER = ["critical", "important", "error", "minor", "warning"];
export const SET_ASIDE_ORDER = ["waived", "preexisting", "refuted", "fixed"] as const;

/** The annotations that share an id and a status. It has the place and severity of the worst. */
export interface ReportEntry extends Annotation {
  /** Worst first. */
  members: Annotation[];
  /** Its id, unless it has none or an entry of another status has taken it. No two entries have the same. */
  fingerprint: string;
}

/** Open before set aside, blocking before not, then by severity. */
export function worstFirst(a: Annotation, b: Annotation): number {
  const status = ({ setAside }: Annotation): number => setAside ? SET_ASIDE_ORDER.indexOf(setAside.status) : -1;
  return status(a) - status(b) || Number(b.blocks) - Number(a.blocks) ||
    SEVERITY_ORDER.indexOf(a.severity) - SEVERITY_ORDER.indexOf(b.severity);
}

/** In the order of `annotations`, which has the open ones first. */
export function groupEntries(annotations: readonly Annotation[]): ReportEntry[] {
  const groups = new Map<string | number, Annotation[]>();
  annotations.forEach((annotation, i) => {
    const key = annotation.id ? `${annotation.setAside?.status} ${annotation.id}` : i;
    groups.set(key, [...groups.get(key) ?? [], annotation]);
  });
  const timesUsed = new Map<string, number>();
  return [...groups.values()].map((members) => {
    const worst = members.sort(worstFirst)[0]!;
    const name = worst.id || fingerprintAnnotation(worst);
    const count = (timesUsed.get(name) ?? 0) + 1;
    timesUsed.set(name, count);
    const reviewers = [...new Set(members.flatMap((member) => member.reviewers ?? []))];
    return { ...worst, reviewers, members, fingerprint: count > 1 ? `${name}-${count}` : name };
  });
}

/** The annotations worst first, with those that share an id next to each other. */
export function inTableOrder(annotations: readonly Annotation[]): Annotation[] {
  return groupEntries(annotations).sort(worstFirst).flatMap(({ members }) => members);
}

/** For what has no id: a diagnostic, an error, or a finding of version 0.1. */
export function fingerprintAnnotation({ file, line, rule, message }: Omit<Annotation, "severity" | "blocks">): string {
  return digestText(JSON.stringify([file, line, rule, message]), 32);
}

/** Whether it is held to be a fault in the code as it is now. A scanner's report lists only those. */
export function isPresent({ setAside }: Annotation): boolean {
  return setAside?.status !== "refuted" && setAside?.status !== "fixed";
}

export function renderPlace({ file, line, endLine }: Annotation): string {
  return `${file}:${line}${endLine ? `-${endLine}` : ""}`;
}

/** Such as `waived by ana until 2031-01-31: Cents are whole.` Empty for an open annotation. */
export function renderStatus({ setAside }: Annotation): string {
  if (!setAside) return "";
  const { status, by, expires, reason } = setAside;
  return oneLine(
    `${status}${by ? ` by ${by}` : ""}${expires ? ` until ${expires}` : ""}${reason ? `: ${reason}` : ""}`,
  );
}

export function renderOverride({ by, reason }: Override): string {
  return oneLine(`Overridden by ${by}: ${reason}`);
}

/** All that a reader should know and that fails nothing, for a format with one place for it. */
export function listNotes({ override, refused = [], notes = [] }: CiReport): string[] {
  return [...override ? [renderOverride(override)] : [], ...refused.map((why) => `Refused: ${why}`), ...notes];
}

/** A line of what there is to say of an entry. */
export interface EntryLine {
  kind: "note" | "code" | "added" | "facts";
  text: string;
}

/** All that there is to say of an entry but its first line's place and its severity, as plain text. */
export function describe(entry: ReportEntry): string {
  return describeLines(entry, { showsCode: false }).map(({ text }) => text).join("\n");
}

/** The same, line by line. A format that is shown beside the code has no need of the finding's line. */
export function describeLines(entry: ReportEntry, { showsCode }: { showsCode: boolean }): EntryLine[] {
  const { id, line, endLine, reviewers = [], members } = entry;
  const toLines = (kind: EntryLine["kind"], texts: string[]): EntryLine[] => texts.map((text) => ({ kind, text }));
  const code = showsCode && quoteCode(entry);
  const notes = members.flatMap((member, i) => {
    const { severity, title, message, suggestion } = member;
    const note = `${i ? `Also (${severity}): ` : ""}${title?.trim() ? `${oneLine(title)}\n` : ""}${message}`;
    // Each refuted finding has a reason of its own, while one waiver covers them all.
    const status = i && renderStatus(member) === renderStatus(entry) ? "" : renderStatus(member);
    return [
      ...toLines("note", (status ? `[${status}] ${note}` : note).split("\n")),
      ...toLines("code", code && !i ? [`${line} | ${code}`] : []),
      ...toLines("note", suggestion === undefined ? [] : [suggestionHeading(member)]),
      ...toLines("added", suggestion ? suggestion.split("\n").map((added) => `+ ${added}`) : []),
    ];
  });
  const facts = [
    id && `id ${id}`,
    endLine && `lines ${line}-${endLine}`,
    reviewers.length && `found by ${reviewers.join(", ")}`,
  ].filter(Boolean);
  return [...notes, ...toLines("facts", facts.length ? [`(${facts.join("; ")})`] : [])];
}

/** The finding's line of code, cut to a length that can be read. Empty once it is fixed, as that code is gone. */
export function quoteCode({ code = "", setAside }: Annotation): string {
  return setAside?.status === "fixed" ? "" : brief(code, MAX_CODE_CHARS);
}

export function suggestionHeading({ line, endLine, suggestion }: Annotation): string {
  const lines = endLine ? `lines ${line}-${endLine}` : `line ${line}`;
  return suggestion ? `Suggestion: replace ${lines} with` : `Suggestion: remove ${lines}`;
}
