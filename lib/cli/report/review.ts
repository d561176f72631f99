// deno-fmt-ignore-file: the formatter would reflow the markup in these templates, where white space shows.
import { isReviewResult } from "../../review/core/result.ts";
import { findingKey } from "../../review/core/verdict.ts";
import type { Annotation } from "../../review/formats/ci_report.ts";
import { inTableOrder, quoteCode, renderOverride, renderPlace, renderStatus, suggestionHeading } from "../../review/formats/entries.ts";
import { makeCiReport } from "../../review/formats/review.ts";
import type { AgentView, RunView } from "./gather.ts";
import { type Content, type Html, html } from "./html.ts";
import { link, section } from "./table.ts";

/** What a review found, what it set aside, and what its verifiers said. */
export function review({ result, agents }: RunView): Html | undefined {
  if (!result || !isReviewResult(result)) return undefined;
  const { annotations, override, refused = [], skipped, unreviewed = [], notes = [] } = makeCiReport(result);
  const ordered = inTableOrder(annotations);
  const head = (first: string): Html => html`<th>${first}</th><th>Place</th><th>Note</th><th>Found by</th>`;
  const open = section("Findings", head("Severity"), [
    ...ordered.filter(({ setAside }) => !setAside).map((one) => findingRow(one, agents)),
    ...unreviewed.map(({ file, reason }) => row("unreviewed", html`<code>${file}</code>`, `Not reviewed: ${reason}`)),
    ...skipped.map(({ file, reason }) => row("skipped", html`<code>${file}</code>`, `Not reviewed: ${reason}`)),
  ]);
  const setAside = section("Set aside", head("Status"), ordered.filter(({ setAside }) => setAside).map((one) => findingRow(one, agents)));
  return html`
    ${override && html`<p class="warn">${renderOverride(override)}</p>`}
    ${refused.map((why) => html`<p class="soft">Refused: ${why}</p>`)}
    ${notes.map((note) => html`<p class="soft">Note: ${note}</p>`)}
    <div class="findings">${open}${setAside}${verifiers(agents)}</div>
  `;
}

function row(kind: string, place: Content, note: Content, foundBy: Content[] = []): Html {
  return html`
    <tr>
      <td><span class="badge ${kind}">${kind}</span></td>
      <td class="place">${place}</td>
      <td class="wide">${note}</td>
      <td>${foundBy.map((finder) => html`<div>${finder}</div>`)}</td>
    </tr>
  `;
}

function findingRow(finding: Annotation, agents: readonly AgentView[]): Html {
  const { id, severity, title, message, suggestion, setAside } = finding;
  const code = quoteCode(finding);
  const place = html`<code>${renderPlace(finding)}</code>${id && html`<div><code class="soft id" title="The id to waive">${id}</code></div>`}`;
  const note = html`
    ${title && html`<div><b>${title}</b></div>`}
    ${message}
    ${code && html`<pre class="line"><code><span class="soft">${finding.line}</span>  ${code}</code></pre>`}
    ${suggestion !== undefined && html`<div class="soft remark">${suggestionHeading(finding)}</div>`}
    ${suggestion && html`<pre class="suggestion"><code>${suggestion}</code></pre>`}
    ${setAside && html`<div class="soft remark">${severity} · ${renderStatus(finding)}</div>`}
  `;
  return row(setAside?.status ?? severity, place, note, linkReviewers(finding, agents));
}

/** A finding that was carried over, or is deputy's own, has a reviewer but no agent in this run. */
function linkReviewers(finding: Annotation, agents: readonly AgentView[]): Content[] {
  const { file, line, message, reviewers = [] } = finding;
  // deputy may have corrected the path that the agent gave, so match by the reviewer's name too.
  const key = findingKey({ file, line, severity: "minor", note: message });
  const finders = agents.filter(({ type, findings }) =>
    findings.some((own) => findingKey(reviewers.includes(type) ? { ...own, file } : own) === key)
  );
  return [...finders.map((agent) => link(agent, agent.type)), ...reviewers.filter((name) => !finders.some(({ type }) => type === name))];
}

function verifiers(agents: readonly AgentView[]): Html | undefined {
  const rows = agents.flatMap((agent) => {
    if (!agent.verification) return [];
    const { outcome, reason } = agent.verification;
    return html`<tr><td><span class="badge ${outcome}">${outcome}</span></td><td>${link(agent)}</td><td class="wide">${reason}</td></tr>`;
  });
  return section("Verification", html`<th>Answer</th><th>Agent</th><th>Reason</th>`, rows);
}
