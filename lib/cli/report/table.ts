// deno-fmt-ignore-file: the formatter would reflow the markup in these templates, where white space shows.
import { nameAgent } from "../text.ts";
import type { AgentView } from "./gather.ts";
import { type Content, type Html, html } from "./html.ts";

/** A titled table, or nothing when it has no rows. */
export function section(title: string, head: Html, rows: Html[]): Html | undefined {
  if (!rows.length) return undefined;
  return html`${sectionStart(title, head)}${rows}${SECTION_END}`;
}

export function sectionStart(title: string, head: Html): Html {
  return html`<section><h2>${title}</h2><table><tr>${head}</tr>`;
}

export const SECTION_END = html`</table></section>`;

/** An agent's name, which leads to its transcript if it has one. */
export function link(agent: AgentView, label = `${agent.id} ${nameAgent(agent)}`): Content {
  return agent.system ? html`<a href="#agent-${agent.id}">${label}</a>` : label;
}
