/** The request that a `WebSearch` call makes, and what the agent reads of its reply. */
import { asFields, type Fields } from "../data.ts";
import { say } from "../text/wording.ts";
import type { WireTool } from "../tools/specs.ts";
import { joinTextBlocks } from "./messages.ts";
import type { Reply } from "./provider.ts";

export const MAX_SEARCHES = 3;
/** What the results of one search are taken to add to the prompt. The API sets no limit. */
export const TOKENS_PER_SEARCH = 30_000;

/** The tool that runs inside the API. It refuses an empty list of domains beside a full one. */
export function buildSearchTool({ allowed_domains, blocked_domains }: Fields): WireTool {
  const lists = Object.entries({ allowed_domains, blocked_domains })
    .filter(([, domains]) => Array.isArray(domains) && domains.length);
  return { type: "web_search_20250305", name: "web_search", max_uses: MAX_SEARCHES, ...Object.fromEntries(lists) };
}

/** The model's summary, then the pages found. The API reports a failed search inside a successful response. */
export function readSearchReply({ content, stop_reason }: Reply): { text: string } | { cause: string } {
  const results = content.filter(({ type }) => type === "web_search_tool_result").map((block) =>
    asFields(block).content
  );
  if (results.length && !results.some(Array.isArray)) return { cause: String(asFields(results[0]).error_code) };
  const links = results.filter(Array.isArray).flat().map(asFields).map(({ title, url }) => `- ${title}: ${url}`);
  const parts = [joinTextBlocks(content), [...new Set(links)].join("\n")].filter(Boolean);
  if (!parts.length || stop_reason === "refusal") return { cause: say("searchUnanswered", { stop: `${stop_reason}` }) };
  return { text: [...parts, ...stop_reason === "end_turn" ? [] : [say("searchCutShort")]].join("\n\n") };
}
