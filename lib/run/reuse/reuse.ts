/** This folder is `--reuse`: the layer in front of the providers that answers a request from an earlier journal. */
import { getOrInsert } from "../../core/data.ts";
import type { ModelRequest, Reply } from "../../core/models/provider.ts";
import { isThinking } from "../../core/models/thinking.ts";
import type { Effects } from "../../core/runs/effects.ts";
import type { Line } from "../../core/runs/history.ts";
import type { Start } from "../../core/runs/start.ts";
import type { Move } from "../../core/text/move_paths.ts";
import type { LoadedConfig } from "../../host/config/load.ts";
import { findMissingKey } from "../../host/providers/endpoint.ts";
import { firstDifference } from "../../journal/difference.ts";
import { countSharedMessages, Digester, type Digests, HEAD_NAMES, makeMask, reduceRequest } from "./compare.ts";
import { isSameWorkspace, moveResponse, RunPlaces } from "./places.ts";
import type { Exchange, Recording } from "./recording.ts";
import { MAIN_ID } from "../../core/runs/agent_state.ts";

type ReuseOutcome = Effects["reuse"]["outcome"];

export class Reuse {
  private readonly places: RunPlaces;
  private readonly digester = new Digester();
  private readonly byDigest = new Map<string, Exchange[]>();
  /** For each agent, the recorded one whose response it got last. */
  private readonly counterparts = new Map<string, string>();
  /** The agents whose last request went live. */
  private readonly live = new Set<string>();
  /** The agents that have had a path moved. Their recorded thinking is about the old one. */
  private readonly moved = new Set<string>();
  /** The journal's lines whose responses have been given. */
  private readonly used = new Set<number>();

  /** Without `recording`, every request goes live. */
  constructor(
    private readonly start: Start,
    private readonly loaded: LoadedConfig,
    private readonly recording?: Recording,
  ) {
    this.places = new RunPlaces(start);
    for (const one of recording?.exchanges ?? []) getOrInsert(this.byDigest, one.digests.whole, () => []).push(one);
  }

  /** Takes each fact of this run, and on a resume each line from before the kill. */
  add(line: Line): void {
    this.places.add(line);
    if (line.type === "got" && "reused" in line.outcome) this.used.add(line.outcome.reused.line);
  }

  /** Whether a recorded response could still have been used. */
  hasUnused(): boolean {
    const exchanges = this.recording?.exchanges ?? [];
    return exchanges.some(({ line, response }) => typeof response !== "string" && !this.used.has(line));
  }

  readonly answer = async (request: ModelRequest): Promise<ReuseOutcome> => {
    const { id } = request.agent;
    const mask = this.makeMask(id);
    const digests = this.digester.digest(request, mask);
    const found = id === "search" ? "a web search is never reused" : this.take(id, digests);
    if (typeof found === "object") {
      this.live.delete(id);
      return found;
    }
    const missingKey = !this.start.scripted && findMissingKey(request.provider, this.loaded);
    const isAside = id === "search" || id === "hook";
    if (this.live.has(id) && !isAside && !missingKey) return { live: {} };
    this.live.add(id);
    const nearest = found ? undefined : this.findNearest(request, digests);
    const reason = found ?? describeDifference(digests, nearest);
    if (!missingKey) return { live: { reason } };
    return {
      live: { reason, noKey: `${missingKey}${nearest ? await this.showDifference(request, mask, nearest) : ""}` },
    };
  };

  /** Reused text keeps the recorded paths, so once there is any, those count as this run's too. */
  private makeMask(agent: string): Move {
    const recorded = this.used.size ? this.recording?.places.list(this.counterparts.get(agent) ?? agent) : undefined;
    return makeMask(this.loaded.secrets, recorded ?? new Map(), this.places.list(agent));
  }

  /** The next response to an equal request. If there are such requests but no response, why that is. */
  private take(agent: string, { whole }: Digests): ReuseOutcome | string | undefined {
    const equal = this.byDigest.get(whole);
    if (!equal || !this.recording) return undefined;
    const unused = equal.filter(({ line }) => !this.used.has(line));
    const exchange = unused.find(({ response }) => typeof response !== "string") ?? unused[0];
    if (!exchange) return "the recorded responses to it are used up";
    if (typeof exchange.response === "string") return exchange.response;
    const [line, response] = [exchange.line, this.recording.readResponse(exchange.response)];
    this.used.add(line);
    this.counterparts.set(agent, exchange.agent.id);
    const [then, now] = [this.recording.places.list(exchange.agent.id), this.places.list(agent)];
    const mayBeRun = line <= this.recording.lastCommandLine;
    const moved = moveResponse(response.content, then, now, { isMain: agent === MAIN_ID, mayBeRun });
    if ("obstacle" in moved) return moved.obstacle;
    const { content } = moved;
    if (!isSameWorkspace(then, now) || content.some((block, i) => block !== response.content[i])) this.moved.add(agent);
    const reply = { ...response, content, warning: undefined };
    return { reply: this.moved.has(agent) ? dropThinking(reply) : reply, reused: { line } };
  }

  /** The first recorded request with most messages in common; then with most else in common. */
  private findNearest({ agent }: ModelRequest, digests: Digests): Exchange | undefined {
    let nearest: { exchange: Exchange; score: number } | undefined;
    for (const exchange of this.recording?.exchanges ?? []) {
      const sharedHeads = digests.head.filter((digest, i) => digest === exchange.digests.head[i]).length;
      const score = 16 * countSharedMessages(digests, exchange.digests) +
        8 * Number(exchange.agent.type === agent.type) + 2 * sharedHeads + Number(exchange.agent.id === agent.id);
      if (score > (nearest?.score ?? -1)) nearest = { exchange, score };
    }
    return nearest?.exchange;
  }

  private async showDifference(request: ModelRequest, mask: Move, nearest: Exchange): Promise<string> {
    const difference = firstDifference(await this.recording?.readRequest(nearest), reduceRequest(request, mask));
    if (!difference) return "";
    const { field, recorded, now } = difference;
    const place = `${this.recording?.journal.path}:${nearest.line}`;
    return `\n${place}: the nearest recorded request differs at ${field}\n  recorded: ${recorded}\n  now:      ${now}`;
  }
}

function describeDifference(digests: Digests, nearest?: Exchange): string {
  if (!nearest) return "no request was recorded";
  const shared = countSharedMessages(digests, nearest.digests);
  const part = HEAD_NAMES.find((_, i) => digests.head[i] !== nearest.digests.head[i]) ?? `message ${shared + 1}`;
  return `it differs from the nearest recorded request in its ${part}`;
}

/** The provider's state goes too, since it may hold the reasoning itself. */
function dropThinking(reply: Reply): Reply {
  return { ...reply, content: reply.content.filter((block) => !isThinking(block)), state: undefined };
}
