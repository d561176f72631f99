/** `/deputy waive ID REASON` in a pull request's comments. */
import { quote } from "../../core/data.ts";
import type { Waiver } from "../../review/core/findings/findings.ts";
import { fitsMarker } from "./markers.ts";
import { type Account, type Discussion, isOwn, isSameAccount } from "./pull_request.ts";

const COMMAND = /^ {0,3}\/deputy[^\S\n]+waive(?:\s+(\S+)(?:\s+(\S.*))?)?$/i;
/** One that starts a line. If it is never closed, it hides the rest of the text. */
const HTML_COMMENT = /^ {0,3}<!--[^]*?(?:-->|(?![^]))/gm;
const MAX_REASON_CHARS = 1000;

/** The id and the reason are empty where the writer left them out. */
export interface WaiveCommand {
  id: string;
  reason: string;
}

/** A comment that asks for waivers, with what the forge says of its writer. */
export interface WaiverRequest {
  commands: WaiveCommand[];
  writer: Account;
  /** Who last wrote its text, where that is known. */
  lastWriter?: Account;
  /** An error says why the forge could not tell. */
  canPush: boolean | { error: string };
}

export interface WaiverRules {
  author: Account;
  self: Discussion["self"];
  selfWaive: boolean;
}

/** The commands that a reader sees as the writer's own: not in a quotation, a code block or an HTML comment. */
export function commandsIn(body: string): WaiveCommand[] {
  const commands: WaiveCommand[] = [];
  let fence: string | undefined;
  for (const line of body.replace(/^\ufeff/, "").replace(HTML_COMMENT, "").split(/\r\n?|\n/)) {
    const mark = /^\s*(`{3,}(?!`)(?!.*`)|~{3,})/.exec(line)?.[1];
    if (fence) {
      if (mark?.startsWith(fence) && line.trim() === mark) fence = undefined;
      continue;
    }
    fence = mark;
    const [command, id = "", reason = ""] = COMMAND.exec(line.trimEnd()) ?? [];
    if (!command) continue;
    commands.push({
      id: id.replace(/^`|`?[:,]?$/g, "").toLowerCase(),
      reason: reason.trim().slice(0, MAX_REASON_CHARS).toWellFormed(),
    });
  }
  return commands;
}

/** The waivers that count, and a warning for each that does not. */
export function judgeWaivers(
  requests: readonly WaiverRequest[],
  rules: WaiverRules,
): { waivers: Waiver[]; warnings: string[] } {
  const waivers: Waiver[] = [];
  const warnings = new Set<string>();
  for (const request of requests) {
    const by = request.writer.login;
    for (const { id, reason } of request.commands) {
      const objection = objectionTo(request, rules) ??
        (fitsMarker(id) && reason ? undefined : "write it as /deputy waive ID REASON");
      if (objection) warnings.add(`the waiver of ${quote(id)} by ${by} is ignored: ${objection}`);
      else waivers.push({ id, reason, by });
    }
  }
  return { waivers, warnings: [...warnings] };
}

function objectionTo(request: WaiverRequest, { author, self, selfWaive }: WaiverRules): string | undefined {
  const { writer, lastWriter = writer, canPush } = request;
  if (isOwn(writer, self)) return "it comes from the account that deputy posts with";
  if (typeof canPush === "object") return canPush.error;
  if (!canPush) return "that account cannot push to the repository";
  if (!isSameAccount(writer, lastWriter)) return `${lastWriter.login} has edited the comment`;
  if (!selfWaive && isSameAccount(writer, author)) return "the change's author cannot waive (deputy.review.selfWaive)";
}
