/**
 * The journal: a run as JSON Lines, and what writes, reads and verifies one. The first line is the header; the others
 * are the `Line`s of `core/runs/history.ts`. This file has what the writer and the reader must agree on.
 *
 * A journal is only ever appended to, and each line after the header has its own number in `n`. A text or an object is
 * stored once (see `REFERENCE`), and a model request stores only what differs from the same agent's last one. An event
 * is stored without its `session_id` and `uuid`. A `charge` line's `cost` is in billionths of a dollar.
 */
import { BadInput } from "../core/bad_input.ts";
import { type Fields, isFields, lookUp } from "../core/data.ts";
import type { Start } from "../core/runs/start.ts";
import { ENGINE } from "../core/version.ts";

export const FORMAT = 2;

/**
 * A value that an earlier line holds is stored as `{"$at": [LINE, KEY, KEY, …]}`. An object of the user's that has this
 * key is stored as `{"$at": null, "value": OBJECT}`.
 */
export const REFERENCE = "$at";

/** How an event that carries a message of the root agent ends. A journal leaves these keys out. */
export const ROOT_ORIGIN = { parent_tool_use_id: null, agent_id: "0" };

export function carriesMessage(event: Fields): boolean {
  return event.type === "assistant" || event.type === "user";
}

/** The keys that each type of line must have, with the `typeof` of their values. */
const SHAPES: Record<string, Record<string, string>> = {
  header: {
    sessionId: "string",
    run: "number",
    startedAt: "number",
    root: "string",
    cwd: "string",
    folder: "string",
    job: "object",
    options: "object",
    sources: "object",
    config: "object",
    earlier: "object",
  },
  ask: { key: "string", request: "object" },
  got: { key: "string", at: "number", outcome: "object" },
  input: { at: "number", input: "object" },
  event: { event: "object" },
  notice: { notice: "object" },
  agent: { agent: "string", state: "object" },
  removed: { agent: "string" },
  message: { agent: "string", message: "object" },
  context: { agent: "string", messages: "object" },
  result: { agent: "string", result: "object" },
  charge: { agent: "string", model: "string", usage: "object", cost: "number" },
  end: { result: "object" },
};

export function encodeHeader(start: Start): string {
  return JSON.stringify({ type: "header", format: FORMAT, engine: ENGINE, ...start });
}

export function damaged(path: string, line: number, cause: string): BadInput {
  return new BadInput(`${path}:${line}: the journal is damaged: ${cause}`);
}

/** Undefined unless `text` is a JSON object. A line that a kill tore never is. */
export function parseLine(text: string): Fields | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isFields(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** What is wrong with a line's type or keys, if anything is. */
export function shapeProblem(line: Fields): string | undefined {
  const shape = lookUp(SHAPES, String(line.type));
  if (!shape) return "this is not a line of a deputy journal";
  for (const key in shape) {
    if (typeof line[key] !== shape[key] || line[key] === null) return `its ${key} is missing or of the wrong type`;
  }
  return undefined;
}

const FNV_PRIME = 16_777_619;

/**
 * Adds a line to the checksum that the `end` line carries (32-bit FNV-1a). It is no signature. Its one use is to tell
 * an edited file from a fault of deputy's, once a value has proved unusable.
 */
export function addToChecksum(checksum: number, text: string): number {
  let sum = checksum;
  for (let i = 0; i < text.length; i++) sum = Math.imul(sum ^ text.charCodeAt(i), FNV_PRIME);
  return sum;
}

/** The agent that an effect's key belongs to: `0.1` for `0.1:2:model`. An agent's id is given back as it is. */
export function parseAgentId(key: string): string {
  const end = key.indexOf(":");
  return end < 0 ? key : key.slice(0, end);
}

/** An object or an array, whose values are read by key alike. */
export function isContainer(value: unknown): value is Fields {
  return typeof value === "object" && value !== null;
}
