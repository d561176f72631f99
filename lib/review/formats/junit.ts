import { escapeMarkup } from "../../core/text/plain.ts";

const MAX_MESSAGE_CHARS = 200;

export interface TestCase {
  name: string;
  failure?: string;
  error?: string;
  skipped?: string;
  output?: string;
}

export function junit(suite: string, cases: readonly TestCase[]): string {
  // Each element stays on one line, so no text can start a line of a CI log.
  const xml = (text: string): string => escapeMarkup(text).replace(/\n|#(?=#)/g, (char) => `&#${char.charCodeAt(0)};`);
  const count = (key: keyof TestCase): number => cases.filter((one) => one[key] !== undefined).length;
  const rows = cases.map((one) => {
    const outcomes = (["failure", "error", "skipped"] as const).flatMap((tag) => {
      const text = one[tag];
      return text === undefined
        ? []
        : `<${tag} message="${xml(text.slice(0, MAX_MESSAGE_CHARS).replace(/\n.*/s, ""))}">${xml(text)}</${tag}>`;
    });
    const output = one.output === undefined ? "" : `<system-out>${xml(one.output)}</system-out>`;
    const body = outcomes.join("") + output;
    return `    <testcase classname="${suite}" name="${xml(one.name)}">${body}</testcase>\n`;
  });
  const totals = `tests="${cases.length}" failures="${count("failure")}" errors="${count("error")}"`;
  return `<?xml version="1.0" encoding="UTF-8"?>
<testsuites ${totals}>
  <testsuite name="${suite}" ${totals} skipped="${count("skipped")}">
${rows.join("")}  </testsuite>
</testsuites>
`;
}
