/** Reads which requests a journal answered, and which of those answers may be given again. */
import { type Fields, getOrInsert } from "../../core/data.ts";
import { isToolUse, joinTextBlocks, type Message } from "../../core/models/messages.ts";
import type { ModelRequest, Reply } from "../../core/models/provider.ts";
import type { Outcome } from "../../core/runs/effects.ts";
import type { AgentState, Line } from "../../core/runs/history.ts";
import type { Secrets } from "../../core/secrets/redactor.ts";
import { OUTPUT_TOOL } from "../../core/tools/specs.ts";
import type { TextStore, Ticket } from "../../core/text/text_store.ts";
import { RequestUnpacker, type StoredRequest } from "../../journal/request_unpacker.ts";
import type { Journal } from "../journals.ts";
import { Digester, type Digests, makeMask, reduceRequest } from "./compare.ts";
import { RunPlaces } from "./places.ts";
import { MAIN_ID } from "../../core/runs/agent_state.ts";

/** One recorded request, with its retries. Of the request, only digests are held. */
export interface Exchange {
  /** Its line in the journal. */
  line: number;
  agent: ModelRequest["agent"];
  digests: Digests;
  /** Where the response is shelved, or why there is none to give. */
  response: Ticket | string;
}

const UNANSWERED = "the recorded request got no response";
const WHOLE_STOPS = ["end_turn", "stop_sequence", "pause_turn"];

export class Recording {
  /** In the order in which they were first asked. */
  readonly exchanges: Exchange[] = [];
  readonly places: RunPlaces;
  /** The line of the last request whose response ran a shell command. */
  lastCommandLine = 0;
  private readonly digester = new Digester();
  private readonly open = new Map<string, { exchange: Exchange; request: ModelRequest }>();
  private readonly latest = new Map<string, Exchange>();
  /** By agent, the answers of its present activation. `isProse` is for a text from an agent with no schema. */
  private readonly answers = new Map<string, { exchange: Exchange; isProse: boolean }[]>();

  /** `journal` may be replaced by a copy of itself. */
  private constructor(public journal: Journal, private readonly secrets: Secrets, private readonly shelf: TextStore) {
    this.places = new RunPlaces(journal.start);
  }

  static async read(journal: Journal, secrets: Secrets, shelf: TextStore): Promise<Recording> {
    const recording = new Recording(journal, secrets, shelf);
    const unpacker = new RequestUnpacker();
    for await (const entries of journal.entries()) {
      for (const { line, number } of entries) {
        try {
          recording.add(line, number, unpacker.unpack(line));
        } catch (error) {
          throw journal.blame(error, number);
        }
      }
    }
    return recording;
  }

  readResponse(response: Ticket): Reply {
    return JSON.parse(this.shelf.take(response));
  }

  /** Reads all that counts of one request from the file again. */
  async readRequest({ line: wanted, agent }: Exchange): Promise<Fields | undefined> {
    let messages: Message[] = [];
    const unpacker = new RequestUnpacker();
    for await (const entries of this.journal.entries()) {
      for (const { line, number } of entries) {
        const request = unpacker.unpack(line);
        if (request?.agent.id !== agent.id) continue;
        messages = [...messages.slice(0, request.kept), ...request.messages];
        if (number !== wanted) continue;
        return reduceRequest({ ...request, messages }, makeMask(this.secrets, this.places.list(agent.id)));
      }
    }
  }

  private add(line: Line, number: number, request?: StoredRequest): void {
    this.places.add(line);
    if (line.type === "ask" && request) this.addRequest(line.key, number, request);
    if (line.type === "got") this.addOutcome(line.key, line.outcome);
    if (line.type === "agent") this.judgeAnswers(line.agent, line.state);
    if (line.type === "end" && line.result.terminal_reason === "required_agent_missing") this.rejectLastAnswer();
  }

  private addRequest(key: string, line: number, request: StoredRequest): void {
    const { agent } = request;
    const before = this.latest.get(agent.id);
    const mask = makeMask(this.secrets, this.places.list(agent.id));
    const digests = this.digester.digest(request, mask, before?.digests.messages.slice(0, request.kept));
    const isRetry = before?.digests.whole === digests.whole && typeof before.response === "string";
    const exchange = isRetry ? before : { line, agent, digests, response: UNANSWERED };
    if (!isRetry) this.exchanges.push(exchange);
    this.latest.set(agent.id, exchange);
    this.open.set(key, { exchange, request });
  }

  private addOutcome(key: string, outcome: Outcome): void {
    const asked = this.open.get(key);
    if (!asked) return;
    this.open.delete(key);
    const { exchange, request: { agent, tools, toolChoice } } = asked;
    if ("failure" in outcome) exchange.response = "the recorded request failed";
    if (!("reply" in outcome)) return;
    const { reply } = outcome;
    exchange.response = findFlaw(reply) ?? this.shelf.put(JSON.stringify(reply));

    const calls = reply.content.filter(isToolUse);
    if (calls.some(({ name }) => name === "Bash")) this.lastCommandLine = Math.max(this.lastCommandLine, exchange.line);
    const isAnswer = calls.length ? calls.some(({ name }) => name === OUTPUT_TOOL) : reply.stop_reason !== "pause_turn";
    if (!isAnswer || toolChoice || typeof exchange.response === "string") return;
    const isProse = !tools.some(({ name }) => name === OUTPUT_TOOL);
    getOrInsert(this.answers, agent.id, () => []).push({ exchange, isProse });
  }

  /** The main agent ended well, and only then was the run found to lack its work. */
  private rejectLastAnswer(): void {
    const exchange = this.latest.get(MAIN_ID);
    if (exchange) exchange.response = "the recorded answer came before a required agent had finished";
  }

  /** An agent ends at its first answer that is accepted, so one that fails has had all its answers rejected. */
  private judgeAnswers(agent: string, { inbox, ending }: Partial<AgentState>): void {
    const answers = this.answers.get(agent) ?? [];
    const last = answers.at(-1);
    // The exception: a text after which it had more to read, such as a child's report, was not judged.
    if (inbox?.length === 0 && last?.isProse && last.exchange === this.latest.get(agent)) answers.pop();
    if (!ending) return;
    this.answers.delete(agent);
    if (!ending.failure || ending.status === "completed" || ending.status === "stopped") return;
    for (const { exchange } of answers) exchange.response = "the recorded answer was rejected, and its agent failed";
  }
}

function findFlaw({ content, stop_reason }: Reply): string | undefined {
  const hasCall = content.some(isToolUse);
  if (stop_reason === "refusal") return "the recorded response was a refusal";
  const isWhole = stop_reason === "tool_use" ? hasCall : WHOLE_STOPS.includes(stop_reason ?? "");
  if (!isWhole) return "the recorded response was cut off";
  return hasCall || joinTextBlocks(content) ? undefined : "the recorded response was empty";
}
