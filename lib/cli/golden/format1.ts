/** Reads the facts out of a transcript of format 1, which held every message whole. That format never changes. */
import type { TranscriptEntry } from "../transcript.ts";
import { type AgentFacts, type CaseFacts, type CommandFacts, pinnedAnswer, type RunFacts } from "./facts.ts";
import { pinSteps, tidy } from "./steps.ts";
import { pinnedTools } from "./tools.ts";

const FILES = /\n\n== files((?:\n(?:added|changed|removed) .*)+)$/;
const BEFORE_COMMAND = /\n\n(?=\$ deputy.*\nexit \d+$)/m;
const COMMAND = /^(?:\$ deputy ?(.*)\n)?exit (\d+)(?:\n|$)([^]*)/;
const BEFORE_AGENT = /\n\n(?=== 0[.\d]* .+: \w+$)/m;
const AGENT = /^== (\S+) (.+): (\w+)/;
const AGENT_BODY = /^(?:\nmodel: (.*)\ntools: (.*))?(?:\ndenied: (.*))?([^]*)/;
const BEFORE_ENTRY = /\n(?=(?:user|says|thinks|calls|result|error|other):)/;
const LABEL_WIDTH = 8;

export function parseFormat1(transcript: string): CaseFacts {
  const text = tidy(transcript);
  return {
    commands: text.replace(FILES, "").split(BEFORE_COMMAND).map(parseCommand),
    fileChanges: FILES.exec(text)?.[1]?.trim().split("\n") ?? [],
  };
}

/** Drops the facts that format 1 did not record, so that the two can be compared. */
export function knownToFormat1({ commands, fileChanges }: CaseFacts): CaseFacts {
  const older = (agent: AgentFacts): AgentFacts => ({
    ...agent,
    setup: agent.setup && { ...agent.setup, listed: [] },
    denials: agent.denials.map(({ tool }) => ({ tool })),
  });
  return {
    commands: commands.map(({ run, ...rest }) => ({ ...rest, run: run && { ...run, agents: run.agents.map(older) } })),
    fileChanges,
  };
}

function parseCommand(section: string): CommandFacts {
  const [, line, code, body] = COMMAND.exec(section) ?? [];
  if (body === undefined) throw new Error("expected.txt is not a transcript; deputy test --update rewrites it");
  return { line, exitCode: Number(code), run: parseRun(line ?? "", body) };
}

function parseRun(line: string, body: string): RunFacts | undefined {
  const [outcome = "", ...sections] = body.split(BEFORE_AGENT);
  const [, subtype, rest] = /^(success|error_\w+)(?::(?: |$|(?=\n))([^]*)|\n|$)/.exec(outcome) ?? [];
  // A command that made no journal is followed by what it printed.
  if (!subtype) return undefined;
  const agents = sections.map(parseAgent);
  const answer = subtype === "success" ? rest : rest?.split("\nerror: ")[0];
  const isReview = agents[0]?.type === "review" && !agents[0].setup;
  const jobKind = isReview ? "review" : line.startsWith("tasks release ") ? "release" : "prompt";
  return { subtype, answer: pinnedAnswer(jobKind, answer), agents };
}

function parseAgent(section: string): AgentFacts {
  const [, id = "", type = "", status = ""] = AGENT.exec(section) ?? [];
  const [, model, tools = "", denied, conversation = ""] = AGENT_BODY.exec(section.replace(AGENT, "")) ?? [];
  return {
    id,
    type,
    status,
    setup: model === undefined
      ? undefined
      : { model: model.trim(), tools: pinnedTools(tools.trim().split(", ")), listed: [] },
    denials: denied?.split(", ").map((tool) => ({ tool })) ?? [],
    steps: pinSteps(conversation.split(BEFORE_ENTRY).slice(1).map(parseEntry)),
  };
}

function parseEntry(text: string): TranscriptEntry {
  const [first = "", ...later] = text.split("\n");
  return {
    kind: first.slice(0, first.indexOf(":")) as TranscriptEntry["kind"],
    text: [first.slice(LABEL_WIDTH), ...later.map((line) => line.replace(/^ {8}/, ""))].join("\n"),
  };
}
