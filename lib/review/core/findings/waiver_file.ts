import * as v from "npm:valibot@1.6.0";
import { isFields, quote } from "../../../core/data.ts";
import type { Diagnostic } from "../../../core/documents/diagnostic.ts";
import { fields, matchShape } from "../../../core/documents/shape.ts";
import { tryYaml } from "../../../core/documents/yaml.ts";
import type { Waiver } from "./findings.ts";

const MAX_WAIVERS = 5000;
const MAX_TEXT_CHARS = 2000;

const TEXT = v.pipe(
  v.string((issue) => issue.input === undefined ? "is missing" : `must be text, not ${quote(issue.input)}`),
  v.trim(),
  v.nonEmpty("is empty"),
  v.maxLength(MAX_TEXT_CHARS, `is longer than the limit of ${MAX_TEXT_CHARS} characters`),
);

function isDate(text: string): boolean {
  // A day past the end of its month is either refused or moved into the next.
  return /^\d{4}-\d\d-\d\d$/.test(text) && new Date(text).toJSON()?.startsWith(text) === true;
}

const WAIVER = fields(v.strictObject({
  id: v.pipe(TEXT, v.toLowerCase()),
  reason: TEXT,
  by: TEXT,
  expires: v.optional(
    v.pipe(TEXT, v.check(isDate, (issue) => `must be a date written as YYYY-MM-DD, not ${quote(issue.input)}`)),
  ),
}));

/** A waiver, and the line of its file at which it starts. */
export interface ListedWaiver {
  waiver: Waiver;
  line: number;
}

/** Reads a YAML list of waivers, with an error for each entry that is not one. Every value is read as it was typed. */
export function parseWaivers(text: string, path: string): { listed: ListedWaiver[]; errors: Diagnostic[] } {
  const error = (line: number, message: string): Diagnostic => ({
    path,
    line,
    severity: "error",
    code: "waivers",
    message,
  });
  const refusal = (line: number, message: string): ReturnType<typeof parseWaivers> => ({
    listed: [],
    errors: [error(line, message)],
  });
  const document = tryYaml(text, "failsafe");
  if ("error" in document) return refusal(document.line, `not valid YAML: ${document.error}`);
  const entries = document.value || [];
  if (!Array.isArray(entries)) return refusal(document.lineOf([]), 'must be a list of waivers, each starting "- id: "');
  if (entries.length > MAX_WAIVERS) {
    return refusal(document.lineOf([MAX_WAIVERS]), `has more than the limit of ${MAX_WAIVERS} waivers`);
  }

  const listed: ListedWaiver[] = [];
  const errors: Diagnostic[] = [];
  for (const [i, entry] of entries.entries()) {
    const result = matchShape(WAIVER, withoutBlankExpiry(entry));
    if ("value" in result) listed.push({ waiver: result.value, line: document.lineOf([i]) });
    else {
      const subject = [`waiver ${i + 1}`, ...result.at].join(": ");
      errors.push(error(document.lineOf([i, ...result.at]), `${subject} ${result.message}`));
    }
  }
  return { listed, errors };
}

/** `expires:` with nothing after it, or with YAML's null, sets no date. */
function withoutBlankExpiry(entry: unknown): unknown {
  if (!isFields(entry)) return entry;
  const { expires, ...rest } = entry;
  return /^(|~|null)$/i.test(String(expires)) ? rest : entry;
}
