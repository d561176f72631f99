import { printable } from "../text.ts";

export interface TestCase {
  name: string;
  file?: string;
  failure?: string;
  error?: string;
  skipped?: string;
  output?: string;
}

/** Text as XML or HTML content, or as an attribute in double quotes. */
export function escapeMarkup(text: string): string {
  const entities: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };
  return printable(text.toWellFormed()).replace(/[&<>"\ufffe\uffff]/g, (char) => entities[char] ?? "\ufffd");
}

export function junit(suite: string, cases: readonly TestCase[]): string {
  // Each element stays on one line, so no text can start a line of a CI log.
  const xml = (text: string): string => escapeMarkup(text).replace(/\n|#(?=#)/g, (char) => `&#${char.charCodeAt(0)};`);
  const count = (key: keyof TestCase): number => cases.filter((one) => one[key] !== undefined).length;
  const rows = cases.map((one) => {
    const verdicts = (["failure", "error", "skipped"] as const).flatMap((tag) => {
      const text = one[tag];
      return text === undefined
        ? []
        : `<${tag} message="${xml(text.split("\n")[0]!.slice(0, 200))}">${xml(text)}</${tag}>`;
    });
    const output = one.output === undefined ? "" : `<system-out>${xml(one.output)}</system-out>`;
    const file = one.file === undefined ? "" : ` file="${xml(one.file)}"`;
    return `    <testcase classname="${suite}" name="${xml(one.name)}"${file}>${
      verdicts.join("")
    }${output}</testcase>\n`;
  });
  const totals = `tests="${cases.length}" failures="${count("failure")}" errors="${count("error")}"`;
  return `<?xml version="1.0" encoding="UTF-8"?>\n<testsuites ${totals}>\n` +
    `  <testsuite name="${suite}" ${totals} skipped="${count("skipped")}">\n${
      rows.join("")
    }  </testsuite>\n</testsuites>\n`;
}
