// deno-fmt-ignore-file: the formatter would reflow the markup in these templates, where white space shows.
import { dollars, plural } from "../../core/text/plain.ts";
import type { EvalResult } from "../../eval/core/result.ts";
import type { Trial } from "../../eval/core/score.ts";
import { type Html, html } from "../report/html.ts";
import { pageStart } from "../report/page_start.ts";
import { section } from "../report/table.ts";
import * as words from "./words.ts";

type ScoredCase = EvalResult["cases"][number];

const TONES: Record<words.CaseOutcome, string> = {
  "caught": "good",
  "passed": "good",
  "partly caught": "warn",
  "unfinished": "warn",
  "missed": "bad",
  "falsely blocked": "bad",
};

/** One page with no script and no outside resource, on which each case leads to its findings. */
export function evalPage(result: EvalResult): string {
  const title = words.renderEvalTitle(result);
  const tone = !result.exit_code ? "good" : result.unfinished ? "warn" : "bad";
  const totals = words.totalsRows(result).map(([name, value, interval]) =>
    html`<tr><td>${name}</td><td class="number"><b>${value}</b></td><td class="wide soft">${interval}</td></tr>`
  );
  const rows = result.cases.map((one, i) =>
    html`<tr><td class="wide"><a href="#case-${i + 1}">${one.name}</a></td><td>${badge(one)}</td>${words.renderFigures(one).map((figure) => html`<td class="number">${figure}</td>`)}</tr>`
  );
  const body = html`
    <header class="${tone}"><h1>${title}</h1><p>${words.describeScope(result).join(" · ")}</p></header>
    ${words.errorLines(result).map((error) => html`<p class="bad">${error}</p>`)}
    ${section("In all", html`${words.TOTALS_HEAD.map((name) => html`<th>${name}</th>`)}`, totals)}
    ${result.baseline && html`<h2>Against the baseline</h2>${words.comparisonLines(result.baseline).map((line) => html`<p>${line}</p>`)}`}
    ${section("Cases", html`${words.CASES_HEAD.map((name, i) => html`<th class="${i > 1 && "number"}">${name}</th>`)}`, rows)}
    <h2>Findings</h2>
    ${result.cases.map(casePanel)}
  `;
  return `${pageStart(title)}${body.text}</body>\n</html>\n`;
}

function badge(one: ScoredCase): Html {
  const outcome = words.classifyCase(one);
  return html`<span class="badge ${TONES[outcome]}">${outcome}</span>`;
}

/** A link to something inside a closed panel opens it. Those that need a look start open. */
function casePanel(one: ScoredCase, index: number): Html {
  const { name, base, head, runs } = one;
  return html`
    <details class="agent"${TONES[words.classifyCase(one)] !== "good" && " open"}>
      <summary>${name} ${badge(one)} <span class="soft">${head && `${base?.slice(0, 7)}..${head.slice(0, 7)}`}</span></summary>
      <div id="case-${index + 1}" class="findings">${runs.map((run, i) => runSection(one, run, i))}</div>
    </details>
  `;
}

function runSection({ expect }: ScoredCase, run: Trial, index: number): Html {
  const { status, caught, findings, requests, cost_usd, error, journal, judge } = run;
  const row = (label: string, tone: string, place: string, note: Html): Html =>
    html`<tr><td><span class="badge ${tone}">${label}</span></td><td class="place"><code>${place}</code></td><td class="wide">${note}</td></tr>`;
  const defects = expect.map(({ file, lines: [first, last], note }, i) => {
    const outcome = status === "unfinished" ? status : caught[i] ? "caught" : "missed";
    const reason = judge?.reasons[i] && html`<div class="soft remark">The judge: ${judge.reasons[i]}</div>`;
    return row(outcome, TONES[outcome], `${file}:${first}${last > first ? `-${last}` : ""}`, html`<b>Known defect.</b> ${note}${reason}`);
  });
  const found = findings.map(({ file, line, severity, title, note, blocking }) =>
    row(severity, severity, `${file}:${line}`, html`${title && html`<div><b>${title}</b></div>`}${note}${!blocking && html`<div class="soft remark">Does not block</div>`}`)
  );
  const facts = [status, plural(findings.length, "finding"), plural(requests, "request"), dollars(cost_usd)];
  const rows = [...defects, ...found];
  return html`
    <p><b>Run ${index + 1}</b> <span class="soft">${facts.join(" · ")}</span></p>
    ${error && html`<p class="warn">${error}</p>`}
    ${rows.length > 0 && html`<section><table><tr><th>Kind</th><th>Place</th><th>Note</th></tr>${rows}</table></section>`}
    ${journal && html`<pre class="soft remark">Journal: <span class="id">${journal}</span></pre>`}
  `;
}
