/**
 * A marker is the hidden first line of each comment of deputy's, such as
 * `<!-- deputy:summary digest=… blocking=ID,ID commit=… state=… -->`. Its `state` holds findings, as JSON in base64.
 */
import { Buffer } from "node:buffer";
import * as v from "npm:valibot@1.6.0";
import { isOpen, TRACKED_FINDING, type TrackedFinding } from "../../review/core/pushes/progress.ts";
import { type Comment, type Discussion, isOwn } from "./pull_request.ts";

/** `more` holds the findings for which the summary has no room. */
const KINDS = ["summary", "more", "finding"] as const;
const MARKER = /^<!-- deputy:([a-z]+) ((?:[\w,=+/-]+ )*)-->/;
const STATE = v.array(TRACKED_FINDING);

/** A finding, and the commit whose lines it has. */
export type PostedFinding = TrackedFinding & { commit?: string };

export interface Marker {
  kind: typeof KINDS[number];
  /** The findings that a thread's comment shows. They never change, as a reply may have waived them. */
  ids?: string[];
  /** Those of `ids` that are fixed. */
  fixed?: string[];
  digest?: string;
  blocking?: string[];
  findings?: PostedFinding[];
}

export interface MarkedComment extends Comment, Required<Pick<Marker, "ids" | "fixed" | "findings">> {
  marker: Marker["kind"];
}

export function writeMarker({ kind, ids, fixed, digest, blocking, findings = [] }: Marker): string {
  const fields = {
    fixed: fixed?.join(),
    digest: digest && fitsMarker(digest) ? digest : undefined,
    blocking: blocking?.join(),
    commit: findCommonCommit(findings),
    state: findings.length ? encodeFindings(findings) : undefined,
  };
  const named = Object.entries(fields).flatMap(([name, value]) => value ? [`${name}=${value}`] : []);
  return ["<!--", `deputy:${kind}`, ...ids ? [ids.join()] : [], ...named, "-->"].join(" ");
}

export function encodeFindings(findings: readonly PostedFinding[]): string {
  return Buffer.from(JSON.stringify(findings.map(({ commit: _, ...finding }) => finding))).toString("base64");
}

/** The commit whose lines all the open findings have, if there is one. */
export function findCommonCommit(findings: readonly PostedFinding[]): string | undefined {
  const [commit, ...others] = new Set(findings.filter(isOpen).map((one) => one.commit));
  return others.length ? undefined : commit;
}

/** A result file may come from a fork, with anything for an id. */
export function fitsMarker(id: string): boolean {
  return /^[\w-]{1,64}$/.test(id);
}

export function hasMarker(body: string): boolean {
  return MARKER.test(body);
}

/** deputy's comments, oldest first. Anyone can type a marker, so only those of the token's account count. */
export function listMarkedComments({ comments, self }: Discussion): MarkedComment[] {
  return comments.filter(({ writer }) => isOwn(writer, self)).flatMap((comment) => {
    const [, name, rest = ""] = MARKER.exec(comment.body) ?? [];
    const marker = KINDS.find((kind) => kind === name);
    if (!marker || comment.kind === "review" || (marker === "finding") === (comment.kind === "general")) return [];
    const words = rest.split(" ");
    const readField = (key: string): string | undefined =>
      words.find((word) => word.startsWith(`${key}=`))?.slice(key.length + 1);
    const splitIds = (list = ""): string[] => list.split(",").filter(fitsMarker);
    const commit = readField("commit");
    const findings = decodeFindings(readField("state") ?? "").map((finding) => ({ ...finding, commit }));
    return [{ ...comment, marker, ids: splitIds(words[0]), fixed: splitIds(readField("fixed")), findings }];
  });
}

function decodeFindings(state: string): TrackedFinding[] {
  try {
    return v.parse(STATE, JSON.parse(Buffer.from(state, "base64").toString())).filter(({ id }) => fitsMarker(id));
  } catch {
    // A marker of 0.2 has none. One that was edited by hand is as good as deleted.
    return [];
  }
}
