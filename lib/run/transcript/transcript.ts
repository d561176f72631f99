/** Transcripts: Claude Code's own recordings, converted as they are read into the lines that a journal gives. */
import { basename, dirname } from "node:path";
import { BadInput, getErrorMessage } from "../../core/bad_input.ts";
import { asString } from "../../core/data.ts";
import { joinTextBlocks } from "../../core/models/messages.ts";
import { collectOptions } from "../../core/runs/options.ts";
import type { Start } from "../../core/runs/start.ts";
import { mergeLayers } from "../../core/settings/merge.ts";
import type { Recording } from "../../journal/journal.ts";
import { Converter } from "./converter.ts";
import { damagedTranscript, readRows, type Row } from "./rows.ts";

/** No release has had this engine, so a transcript always counts as another's. */
const FOREIGN_ENGINE = -1;

/** A transcript does not name its user's home folder, but the project or the file mostly lies in it. */
const HOME_FOLDER = /^(\/(home|Users)\/[^/]+|\/root)(?=\/|$)/;

/** Reads only as far as the first message. Undefined if there is none. */
export function openTranscript(path: string): Recording | undefined {
  for (const row of readRows(path)) {
    if (!row.message) continue;
    const start = buildStart(row);
    return {
      path,
      start,
      engine: FOREIGN_ENGINE,
      async *entries() {
        yield new Converter(path, start).convert();
      },
      blame: (error) => error instanceof BadInput ? error : damagedTranscript(path, getErrorMessage(error)),
    };
  }
  return undefined;
}

/** A transcript does not say how its session was configured, so that part is the defaults. */
function buildStart({ path, time, fields, message }: Row): Start {
  const cwd = asString(fields.cwd) ?? "/";
  const job = { kind: "prompt", prompt: joinTextBlocks(message?.content ?? []) };
  return {
    recordedBy: "Claude Code",
    version: asString(fields.version) ?? "",
    sessionId: asString(fields.sessionId) ?? basename(path, ".jsonl"),
    run: 1,
    startedAt: time,
    root: cwd,
    cwd,
    home: HOME_FOLDER.exec(cwd)?.[0] ?? HOME_FOLDER.exec(path)?.[0] ?? "",
    folder: dirname(path),
    scripted: false,
    completesMessages: false,
    job,
    options: { ...collectOptions("options", () => undefined), format: "text" },
    sources: { ...collectOptions("sources", () => undefined), cwd },
    config: {
      ...mergeLayers([], {}).config,
      definitions: [],
      skills: [],
      instructions: "",
      memories: {},
      mcpServers: [],
      embedded: { tools: [], canAsk: false },
    },
    earlier: [],
  };
}
