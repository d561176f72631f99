// deno-fmt-ignore-file: the formatter would reflow the markup in these templates, where white space shows.
import type { TextStore } from "../../core/text/text_store.ts";
import type { Message } from "../../core/models/messages.ts";
import { describeReused, dollars, plural } from "../../core/text/plain.ts";
import { isReviewResult } from "../../review/core/result.ts";
import { reviewStatus, setAsideCounts } from "../../review/formats/review.ts";
import { toTranscriptEntries, type TranscriptEntry } from "../transcript.ts";
import type { RunView } from "./gather.ts";
import { type Content, type Html, html } from "./html.ts";
import { pageStart } from "./page_start.ts";
import { review } from "./review.ts";
import { link, section, SECTION_END, sectionStart } from "./table.ts";

/** With more, the transcripts start closed. */
const MAX_OPEN_TRANSCRIPTS = 3;

const SPAN_CLASSES = { activation: "life", model: "model", tool: "tool", hook: "tool" };

/** One page with no script and no outside resource, piece by piece. */
export function* page(view: RunView, markup: TextStore): Generator<string> {
  yield pageStart(renderTitle(view));
  for (const part of [header, review, denials, refusedHosts, progress]) yield `${part(view)?.text ?? ""}\n`;
  yield* timeline(view);
  yield `\n${models(view)?.text ?? ""}\n`;
  yield* transcripts(view, markup);
  yield "</body>\n</html>\n";
}

function renderTitle({ result }: RunView): string {
  if (!result) return "The run has not ended";
  if (isReviewResult(result)) return `Review ${reviewStatus(result)}`;
  return result.is_error ? "The run failed" : "The run succeeded";
}

function duration(ms: number): string {
  if (ms < 60_000) return ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`;
  return `${Math.floor(ms / 60_000)} min ${Math.floor(ms / 1000) % 60} s`;
}

function header(view: RunView): Html {
  const { start, result, agents, elapsedMs } = view;
  const tone = !result ? "warn" : result.exit_code ? "bad" : "good";
  const review = result?.review;
  const figures = [
    result && `exit ${result.exit_code}`,
    review && plural(review.findings.length, "finding"),
    ...review ? setAsideCounts(review) : [],
    review?.override && "overridden",
    review?.fail_on === "none" && "advisory",
    review ? plural(review.reviewers.length, "reviewer") : plural(agents.length, "agent"),
    review && review.shard.total > 1 && `shard ${review.shard.index}/${review.shard.total}`,
    dollars(agents.reduce((sum, agent) => sum + agent.costUsd, 0)),
    result?.reused && describeReused(result.reused),
    duration(elapsedMs),
  ];
  const when = new Date(start.startedAt).toISOString().replace("T", " ").replace(/\..*/, " UTC");
  const origin = [`Session ${start.sessionId}`, when, `${start.recordedBy ?? "deputy"} ${start.version}`, start.scripted && "scripted model", start.config.policy.sandbox && "sandboxed"];
  const answer = !review && result?.result;
  return html`
    <header class="${tone}">
      <h1>${renderTitle(view)}</h1>
      <p>${figures.filter(Boolean).join(" · ")}</p>
      <p class="soft origin">${origin.filter(Boolean).join(" · ")}</p>
    </header>
    ${result?.errors?.map((error) => html`<p class="bad">${error}</p>`)}
    ${answer && html`<h2>Answer</h2><pre class="answer">${answer}</pre>`}
  `;
}

function denials({ denials }: RunView): Html | undefined {
  const rows = denials.map(({ agent_id: id, tool_name, reason }) =>
    html`<tr><td><a href="#agent-${id}">${id}</a></td><td>${tool_name}</td><td class="wide">${reason}</td></tr>`
  );
  return section("Denials", html`<th>Agent</th><th>Tool</th><th>Reason</th>`, rows);
}

function refusedHosts({ result }: RunView): Html | undefined {
  const rows = (result?.refused_hosts ?? []).map((host) => html`<tr><td class="wide">${host}</td></tr>`);
  return section("Refused by the sandbox", html`<th>Host</th>`, rows);
}

/** A workflow's phases, each with how its agents ended, and its log lines. */
function progress({ progress, agents }: RunView): Html | undefined {
  const tally = (title: string): string => {
    const own = agents.filter(({ phase }) => phase === title);
    const cost = own.reduce((sum, { costUsd }) => sum + costUsd, 0);
    return `${own.filter(({ status }) => status === "completed").length} of ${plural(own.length, "agent")} completed, ${dollars(cost)}`;
  };
  const rows = progress.map(({ at, kind, text }) =>
    html`<tr><td class="number">${duration(at)}</td><td class="wide">${kind === "phase" ? html`<b>${text}</b> <span class="soft">${tally(text)}</span>` : text}</td></tr>`
  );
  return section("Workflow", html`<th class="number">Time</th><th>Phases and log</th>`, rows);
}

function* timeline({ agents, elapsedMs }: RunView): Generator<string> {
  if (!agents.length) return;
  const percent = (ms: number): string => (100 * ms / (elapsedMs || 1)).toFixed(2);
  const head = html`
    <th>Agent</th><th>Status</th><th>Model</th><th class="number">Turns</th><th class="number">Cost</th>
    <th>0 to ${duration(elapsedMs)}<i class="model"></i>model<i class="tool"></i>tools and hooks<i class="life"></i>waiting</th>
  `;
  yield sectionStart("Agents", head).text;
  for (const agent of agents) {
    const { id, status, turns, costUsd, model, system, spans } = agent;
    yield html`
      <tr>
        <td style="padding-left:${id.split(".").length - 1}rem">${link(agent)}</td>
        <td class="${status}">${status}</td>
        <td class="soft">${system && model}</td>
        <td class="number">${system && turns}</td>
        <td class="number">${system && dollars(costUsd)}</td>
        <td class="wide"><div class="track">
    `.text;
    for (const { kind, from, to = elapsedMs } of spans) {
      yield html`<i class="${SPAN_CLASSES[kind]}" style="left:${percent(from)}%;width:${percent(to - from)}%" title="${duration(to - from)}"></i>`.text;
    }
    yield "</div></td></tr>";
  }
  yield SECTION_END.text;
}

function models({ result }: RunView): Html | undefined {
  const rows = Object.entries(result?.modelUsage ?? {}).map(([model, usage]) => {
    const tokens = [usage.inputTokens, usage.cacheCreationInputTokens, usage.cacheReadInputTokens, usage.outputTokens];
    const cells = [...tokens.map((count) => count.toLocaleString("en-US")), dollars(usage.costUSD)];
    return html`<tr><td>${model}</td>${cells.map((cell) => html`<td class="number">${cell}</td>`)}</tr>`;
  });
  const titles = ["Input tokens", "Cache write", "Cache read", "Output tokens", "Estimated cost"];
  return section("Cost by model", html`<th>Model</th>${titles.map((title) => html`<th class="number">${title}</th>`)}`, rows);
}

function* transcripts({ agents }: RunView, markup: TextStore): Generator<string> {
  const speaking = agents.filter(({ system }) => system);
  yield html`<h2>Transcripts</h2>${!speaking.length && html`<p class="soft">No model was asked.</p>`}`.text;
  for (const { id, type, status, turns, system, tools, messages, wentLive, reused, row } of speaking) {
    const notes = [
      row?.error,
      row?.flags && `Defused in its report: ${row.flags.join(", ")}`,
      row?.worktree && `Worktree kept: ${row.worktree.path}`,
    ];
    const prompt = `${system}\n\nTools: ${tools.join(", ") || "none"}`;
    // A link to something inside a closed panel opens it.
    yield html`
      <details class="agent"${speaking.length <= MAX_OPEN_TRANSCRIPTS && " open"}>
        <summary>${id} ${type} <span class="${status}">${status}</span> <span class="soft">${plural(turns, "turn")}${reused && `, ${plural(reused, "request")} reused`}</span></summary>
        <div id="agent-${id}">
          ${notes.map((note) => note && html`<p class="warn">${note}</p>`)}
          ${entry("system", html`<details><summary class="soft">Prompt and tools</summary><pre>${prompt}</pre></details>`)}
    `.text;
    for (const [i, message] of messages.entries()) {
      yield markup.take(message);
      for (const { after, reason } of wentLive) if (after === i + 1) yield entry("live", html`<pre class="warn">Went live here: ${reason}.</pre>`).text;
    }
    yield "</div></details>";
  }
}

function entry(kind: string, body: Html): Html {
  return html`<div class="entry ${kind}"><b>${kind}</b>${body}</div>`;
}

export function renderMessage(message: Message): string {
  return toTranscriptEntries([message]).map((one) => entry(one.kind, html`<pre>${renderEntryBody(one)}</pre>`).text).join("");
}

/** Runs of added and of removed lines, in a plain diff and in one whose lines follow their numbers. */
const CHANGED_LINES = {
  plain: /((?<=\n)(?:\+[^\n]*\n){1,500}|(?<=\n)(?:-[^\n]*\n){1,500})/,
  numbered: /((?<=\n)(?: *\d+ \+[^\n]*\n){1,500}|(?<=\n)(?: *\d* -[^\n]*\n){1,500})/,
};

/** In a message that holds a diff, the changed lines are coloured. */
function renderEntryBody({ kind, text }: TranscriptEntry): Content {
  const start = text.indexOf("\n@@ -");
  if (kind !== "user" || start < 0) return text;
  const diff = text.slice(start);
  const pieces = diff.split(CHANGED_LINES[/\n\d+ [ +-]/.test(diff) ? "numbered" : "plain"]).map((piece, i) =>
    i % 2 ? html`<span class="${/^[ \d]*\+/.test(piece) ? "good" : "bad"}">${piece}</span>` : piece
  );
  return [text.slice(0, start), pieces];
}
