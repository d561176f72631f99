import * as v from "npm:valibot@1.6.0";
import type { Fields } from "../core/data.ts";
import { hasMarker } from "./core/markers.ts";
import type { NewThread } from "./core/threads.ts";
import type { Account, Comment, Discussion, FilePatch, PullRequest } from "./core/pull_request.ts";
import { Api, type Exchange, type ForgeAccess, unlessRefused } from "./api.ts";
import type { Forge } from "./forge.ts";

/** The access level of the Developer role, the lowest that can push. */
const DEVELOPER = 30;

/** Older GitLabs answer 500 to a larger page of diffs. */
const DIFFS_PER_PAGE = 30;
/** GitLab cuts a suggestion's range off at this many lines below the comment. */
const MAX_LINES_BELOW = 100;
/** Saving a new note can touch it once more. */
const SAVING_MS = 1000;
/** The editor that GitLab may name for a note that was only touched, as by resolving its thread. */
const NOBODY = "ghost";

const USER = v.pipe(
  v.object({ id: v.number(), username: v.string() }),
  v.transform(({ id, username }): Account => ({ id, login: username })),
);
const TEXT = v.nullish(v.string(), "");
const MERGE_REQUEST = v.object({
  title: TEXT,
  description: TEXT,
  author: USER,
  sha: TEXT,
  target_branch: v.optional(v.string()),
  // It is empty until GitLab has worked out a new merge request's diff.
  diff_refs: v.nullish(v.object({ base_sha: TEXT, start_sha: TEXT, head_sha: TEXT }), {}),
});
const DIFF = v.object({ new_path: v.string(), old_path: v.string(), diff: TEXT });
const NOTE = v.object({
  id: v.number(),
  body: TEXT,
  author: USER,
  created_at: TEXT,
  updated_at: TEXT,
  system: v.optional(v.boolean()),
  position: v.optional(v.unknown()),
});
const DISCUSSION = v.object({ id: v.string(), notes: v.array(NOTE) });
const DRAFT = v.object({ id: v.number(), note: TEXT });
const MEMBER = v.object({ access_level: v.number(), state: v.optional(v.string(), "active") });

const EDITOR_QUERY = "query($id: NoteID!) { note(id: $id) { lastEditedBy { username } } }";
const EDITOR = v.object({ note: v.object({ lastEditedBy: v.nullable(v.object({ username: v.string() })) }) });

export class GitLab implements Forge {
  readonly resolveAdvice = "";
  private readonly api: Api;
  private readonly project: string;
  private readonly request: string;
  private readonly graphqlUrl: string;

  constructor(connection: ForgeAccess, number: number) {
    this.api = new Api(connection, makeExchange(connection));
    this.project = `/projects/${encodeURIComponent(connection.target.project)}`;
    this.request = `${this.project}/merge_requests/${number}`;
    this.graphqlUrl = `${connection.target.api.replace(/\/v4$/, "")}/graphql`;
  }

  suggestionFence(linesBelow: number): string | undefined {
    return linesBelow <= MAX_LINES_BELOW ? `suggestion:-0+${linesBelow}` : undefined;
  }

  async pullRequest(): Promise<PullRequest> {
    const { title, description, author, sha, target_branch, diff_refs } = await this.api.ask(
      MERGE_REQUEST,
      "GET",
      this.request,
    );
    return {
      title,
      description,
      author,
      head: sha || diff_refs.head_sha,
      baseRef: target_branch,
      baseCommit: diff_refs.start_sha || undefined,
    };
  }

  async discussion(): Promise<Discussion> {
    const self = await this.api.ask(USER, "GET", "/user");
    const discussions = await this.api.list(DISCUSSION, `${this.request}/discussions`);
    const comments = discussions.flatMap(({ id: handle, notes }) =>
      // A system note, such as a list of new commits, has a person's name on text that they did not write.
      notes.filter(({ system }) => !system).map((note, i): Comment => ({
        id: note.id,
        body: note.body,
        handle,
        thread: notes[0]?.position ? handle : undefined,
        writer: note.author,
        kind: i ? "reply" : note.position ? "thread" : "general",
        mayBeEdited: Date.parse(note.updated_at) - Date.parse(note.created_at) > SAVING_MS,
      }))
    );
    return { self, comments };
  }

  async files(): Promise<FilePatch[]> {
    const diffs = await this.api.list(DIFF, `${this.request}/diffs`, DIFFS_PER_PAGE);
    return diffs.map(({ new_path, old_path, diff }) => ({ path: new_path, oldPath: old_path, patch: diff }));
  }

  async canPush({ id }: Account): Promise<boolean> {
    const member = await unlessRefused([404], this.api.ask(MEMBER, "GET", `${this.project}/members/all/${id}`));
    return member?.state === "active" && member.access_level >= DEVELOPER;
  }

  /** A maintainer can edit anyone's note, and only GraphQL says who did. */
  async lastWriter({ id, writer, mayBeEdited }: Comment): Promise<Account> {
    if (!mayBeEdited) return writer;
    const { note } = await this.api.graphql(EDITOR, this.graphqlUrl, EDITOR_QUERY, { id: `gid://gitlab/Note/${id}` });
    const login = note.lastEditedBy?.username ?? NOBODY;
    return login === NOBODY ? writer : { login };
  }

  /** A review is a set of drafts, published together. Where drafts cannot be used, threads are opened one by one. */
  async openThreads(threads: readonly NewThread[], head: string): Promise<void> {
    const { diff_refs } = await this.api.ask(MERGE_REQUEST, "GET", this.request);
    if (diff_refs.head_sha !== head) throw this.api.error(`has no diff for commit ${head}`, true);
    const toPosition = ({ place }: NewThread): Fields => ({
      ...diff_refs,
      position_type: "text",
      new_path: place.path,
      old_path: place.oldPath,
      new_line: place.line,
      old_line: place.oldLine,
    });
    const drafts = `${this.request}/draft_notes`;
    const pending = await unlessRefused([403, 404], this.api.list(DRAFT, drafts));
    // Publishing takes all of an account's drafts, and a personal token's owner may be in the middle of a review.
    if (!pending?.every(({ note }) => hasMarker(note))) {
      for (const thread of threads) {
        await this.api.send("POST", `${this.request}/discussions`, { body: thread.body, position: toPosition(thread) });
      }
      return;
    }
    for (const { id } of pending) await this.api.send("DELETE", `${drafts}/${id}`);
    for (const thread of threads) {
      await this.api.send("POST", drafts, { note: thread.body, position: toPosition(thread) });
    }
    await this.api.send("POST", `${drafts}/bulk_publish`);
  }

  async reply({ handle }: Comment, body: string): Promise<void> {
    await this.api.send("POST", `${this.request}/discussions/${encodeURIComponent(handle)}/notes`, { body });
  }

  async resolve({ handle }: Comment): Promise<void> {
    await this.api.send("PUT", `${this.request}/discussions/${encodeURIComponent(handle)}`, { resolved: true });
  }

  async comment(body: string): Promise<void> {
    await this.api.send("POST", `${this.request}/notes`, { body });
  }

  async edit({ id }: Comment, body: string): Promise<void> {
    await this.api.send("PUT", `${this.request}/notes/${id}`, { body });
  }
}

function makeExchange({ token, fetch }: ForgeAccess): Exchange {
  return async (method, url, body, signal) => {
    const response = await fetch(url, {
      method,
      signal,
      redirect: "manual",
      headers: { "private-token": token, ...body && { "content-type": "application/json" } },
      body: body && JSON.stringify(body),
    });
    // An error page or an empty answer has no JSON, and its status says enough.
    return { status: response.status, headers: response.headers, data: await response.json().catch(() => undefined) };
  };
}
