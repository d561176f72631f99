// deno-fmt-ignore-file: the formatter would reflow the markup in these templates, where white space shows.
import type { ReviewResult } from "../../core/review/merge.ts";
import { escapeMarkup } from "../formats/junit.ts";
import { sheetOf } from "../formats/review.ts";
import { dollars, plural } from "../text.ts";
import { entriesOf } from "../transcript.ts";
import type { RunFacts } from "./gather.ts";
import style from "./style.css" with { type: "text" };

/** Markup that is safe as it stands. */
class Html {
  constructor(readonly text: string) {}
}

type Content = Html | string | number | undefined | false | Content[];

/** Escapes every value that is not itself `Html`. */
function html(strings: TemplateStringsArray, ...values: Content[]): Html {
  const render = (value: Content): string => {
    if (Array.isArray(value)) return value.map(render).join("");
    return value instanceof Html ? value.text : value === undefined || value === false ? "" : escapeMarkup(String(value));
  };
  return new Html(strings.map((piece, i) => piece.replace(/\n\s+/g, "\n") + render(values[i])).join(""));
}

/** One page with no script and no outside resource. */
export function page(facts: RunFacts): string {
  const { title, tone } = verdictOf(facts);
  const parts = [header(facts, title, tone), findings(facts), timeline(facts), models(facts), denials(facts), transcripts(facts)];
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>deputy: ${escapeMarkup(title)}</title>
<style>${style}</style>
<body>${parts.map((part) => part?.text ?? "").join("\n")}</body>
</html>
`;
}

function verdictOf({ result }: RunFacts): { title: string; tone: string } {
  if (!result) return { title: "The run has not ended", tone: "running" };
  const tone = result.exit_code ? "bad" : "good";
  if (!result.review) return { title: result.is_error ? "The run failed" : "The run succeeded", tone };
  return { title: sheetOf(result as ReviewResult).headline.replace(/:.*/s, ""), tone };
}

function seconds(ms: number): string {
  return ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`;
}

function header({ start, result, agents, durationMs }: RunFacts, title: string, tone: string): Html {
  const cost = dollars(agents.reduce((sum, agent) => sum + agent.costUsd, 0));
  const figures = [result && `exit ${result.exit_code}`, plural(agents.length, "agent"), cost, seconds(durationMs)];
  const when = new Date(start.startedAt).toISOString().replace("T", " ").replace(/\..*/, " UTC");
  const answer = !result?.review && result?.result;
  return html`
    <h1 class="${tone}">${title}</h1>
    <p>${figures.filter(Boolean).join(" · ")}${start.scripted && " · the model's turns were scripted"}</p>
    <p class="soft">Session ${start.sessionId} · ${when} · deputy ${start.version}</p>
    ${result?.errors?.map((error) => html`<p class="bad">${error}</p>`)}
    ${answer && html`<pre class="answer">${answer}</pre>`}
  `;
}

function section(title: string, head: Html, rows: Html[]): Html | undefined {
  return rows.length ? html`<section><h2>${title}</h2><table><tr>${head}</tr>${rows}</table></section>` : undefined;
}

function findings({ result }: RunFacts): Html | undefined {
  if (!result?.review) return undefined;
  const { remarks, objections, skipped } = sheetOf(result as ReviewResult);
  const row = (kind: string, place: string, note: string): Html =>
    html`<tr><td class="${kind}">${kind}</td><td><code>${place}</code></td><td class="wide">${note}</td></tr>`;
  return section("Findings", html`<th>Severity</th><th>Place</th><th>Note</th>`, [
    ...remarks.map(({ severity, file, line, message }) => row(severity, `${file}:${line}`, message)),
    ...objections.map((text) => row("rejected", "", text)),
    ...skipped.map(({ file, reason }) => row("skipped", file, reason)),
  ]);
}

function timeline({ agents, durationMs }: RunFacts): Html | undefined {
  const percent = (ms: number): string => (100 * Math.min(ms, durationMs) / (durationMs || 1)).toFixed(2);
  const rows = agents.map(({ id, type, status, turns, costUsd, model, system, spans }) => {
    const bars = spans.toSorted((a, b) => Number(b.kind === "life") - Number(a.kind === "life"))
      .map(({ kind, from, to }) => html`<i class="${kind}" style="left:${percent(from)}%;width:${percent(Math.min(to, durationMs) - from)}%"></i>`);
    const name = system ? html`<a href="#agent-${id}">${id} ${type}</a>` : `${id} ${type}`;
    const cells = [
      html`<td style="padding-left:${id.split(".").length - 1}rem">${name}</td><td class="${status}">${status}</td>`,
      html`<td class="soft">${system && model}</td><td class="number">${turns}</td><td class="number">${dollars(costUsd)}</td>`,
      html`<td class="wide"><div class="track">${bars}</div></td>`,
    ];
    return html`<tr>${cells}</tr>`;
  });
  const legend = html`0 to ${seconds(durationMs)}<i class="model"></i>model<i class="tool"></i>tools and hooks<i class="life"></i>waiting`;
  return section("Agents", html`<th>Agent</th><th>Status</th><th>Model</th><th class="number">Turns</th><th class="number">Cost</th><th>${legend}</th>`, rows);
}

function models({ result }: RunFacts): Html | undefined {
  const numbers = (tag: string, cells: (string | number)[]): Html[] => cells.map((cell) => html`<${tag} class="number">${cell}</${tag}>`);
  const rows = Object.entries(result?.modelUsage ?? {}).map(([model, usage]) => {
    const cells = [usage.inputTokens, usage.cacheCreationInputTokens, usage.cacheReadInputTokens, usage.outputTokens, dollars(usage.costUSD)];
    return html`<tr><td>${model}</td>${numbers("td", cells)}</tr>`;
  });
  return section("Cost by model", html`<th>Model</th>${numbers("th", ["Input", "Cache write", "Cache read", "Output", "Estimated cost"])}`, rows);
}

function denials({ denials }: RunFacts): Html | undefined {
  const rows = denials.map(({ agent_id: id, tool_name, reason }) =>
    html`<tr><td><a href="#agent-${id}">${id}</a></td><td>${tool_name}</td><td class="wide">${reason}</td></tr>`
  );
  return section("Denials", html`<th>Agent</th><th>Tool</th><th>Reason</th>`, rows);
}

function transcripts({ agents }: RunFacts): Html {
  const speaking = agents.filter(({ system }) => system);
  const entry = (kind: string, body: Html): Html => html`<div class="entry ${kind}"><b>${kind}</b>${body}</div>`;
  const panels = speaking.map(({ id, type, status, system, tools, history, row }) => {
    const notes = [row?.error, row?.flags && `Defused in its report: ${row.flags.join(", ")}`, row?.worktree && `Worktree kept: ${row.worktree.path}`];
    const body = [
      notes.map((note) => note && html`<p class="stopped">${note}</p>`),
      entry("system", html`<details><summary class="soft">Prompt and tools</summary><pre>${`${system}\n\nTools: ${tools.join(", ")}`}</pre></details>`),
      entriesOf(history).map(({ kind, text }) => entry(kind, html`<pre>${text}</pre>`)),
    ];
    const summary = html`<summary>${id} ${type} <span class="${status}">${status}</span></summary>`;
    // A link to something inside a closed panel opens it.
    return html`<details class="agent" ${speaking.length <= 3 && "open"}>${summary}<div id="agent-${id}">${body}</div></details>`;
  });
  return html`<h2>Transcripts</h2>${panels.length ? panels : html`<p class="soft">No model was asked.</p>`}`;
}
