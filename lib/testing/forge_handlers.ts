/** Scripted stand-ins for GitHub and GitLab, each with pull request 7 of `shop/cart`. Lists come two to a page. */
import type { RequestHandler } from "npm:msw@3.0.13";
import { http, HttpResponse } from "npm:msw@3.0.13/http";
import * as v from "npm:valibot@1.6.0";
import type { Fields } from "../core/data.ts";
import type { ForgeName } from "../forge/core/pull_request.ts";
import { fetchThrough } from "./handlers.ts";

export const FORGE_TOKEN = "dummy-forge-token";
const ROOT = "https://forge.test/api";
const BOT = "deputy-bot";
/** GitLab's user ids are the positions here. */
const LOGINS = [BOT, "maintainer", "author", "visitor"];
const CAN_PUSH = [BOT, "maintainer", "author"];
const FIELDS = v.record(v.string(), v.unknown());
const METHODS = { GET: http.get, POST: http.post, PUT: http.put, PATCH: http.patch, DELETE: http.delete };
const ROUTE = v.tuple([v.picklist(["GET", "POST", "PUT", "PATCH", "DELETE"]), v.string()]);

export interface StoredComment {
  id: number;
  login: string;
  body: string;
  /** Where on the diff it was put, in the forge's own fields. */
  place?: Fields;
  /** The first comment of its thread, if it is a reply. */
  parent?: number;
  isResolved?: boolean;
  editor?: string;
}

/** Answers a route, given the request's body and the last parameter of its path. */
type Route = (body: Fields, parameter: string) => unknown;

export class ScriptedForge {
  readonly comments: StoredComment[] = [];
  readonly drafts: StoredComment[] = [];
  /** Each request's method and URL. */
  readonly requests: string[] = [];
  /** How many batches of comments were published. */
  reviews = 0;
  /** Overrides the forge's answer to a request, by returning a response. */
  interfere?: (request: string) => Response | undefined;
  description = "For the till.";
  private serial = 0;

  /** `patches` has each changed file's hunks. */
  constructor(readonly name: ForgeName, public head: string, public patches: Record<string, string>) {}

  /** A job's variables. GitHub's job also needs an event, or `--number`. */
  get env(): Record<string, string> {
    return this.name === "GitHub"
      ? { GITHUB_TOKEN: FORGE_TOKEN, GITHUB_API_URL: ROOT, GITHUB_REPOSITORY: "shop/cart" }
      : { GITLAB_TOKEN: FORGE_TOKEN, CI_API_V4_URL: ROOT, CI_PROJECT_ID: "3", CI_MERGE_REQUEST_IID: "7" };
  }

  get threads(): StoredComment[] {
    return this.comments.filter(({ place }) => place);
  }

  get summaries(): StoredComment[] {
    return this.comments.filter(({ place, parent, login }) => !place && !parent && login === BOT);
  }

  get fetch(): typeof fetch {
    const routes = this.name === "GitHub" ? this.gitHubRoutes() : this.gitLabRoutes();
    const guard = http.all("*", ({ request: { method, url, headers, redirect } }) => {
      this.requests.push(`${method} ${url}`);
      if (redirect !== "manual") throw new Error("a redirect would be followed");
      const token = headers.get(this.name === "GitHub" ? "authorization" : "private-token");
      if (!token?.endsWith(FORGE_TOKEN)) return HttpResponse.json({ message: `Bad token ${token}` }, { status: 401 });
      return this.interfere?.(`${method} ${url}`);
    });
    return fetchThrough([guard, ...Object.entries(routes).map(([route, answer]) => makeHandler(route, answer))]);
  }

  say(login: string, body: unknown, place?: unknown, list = this.comments): StoredComment {
    const comment = { id: ++this.serial, login, body: String(body), place: v.parse(v.optional(FIELDS), place) };
    list.push(comment);
    return comment;
  }

  reply(login: string, parent: number, body: unknown): StoredComment {
    return Object.assign(this.say(login, body), { parent });
  }

  private change(id: unknown, fields: Partial<StoredComment>): Fields {
    const comment = this.comments.find((one) => String(one.id) === id);
    if (!comment) throw new Error(`there is no comment ${id}`);
    Object.assign(comment, fields);
    return {};
  }

  private gitHubRoutes(): Record<string, Route> {
    const repo = "/repos/shop/cart";
    const shown = ({ id, login, body, editor, parent }: StoredComment): Fields => ({
      id,
      in_reply_to_id: parent,
      body,
      node_id: String(id),
      user: { login, type: login === BOT ? "Bot" : "User" },
      ...makeTimestamps(editor),
    });
    return {
      "GET /user": () => HttpResponse.json({ message: "Resource not accessible by integration" }, { status: 403 }),
      [`GET ${repo}/pulls/7`]: () => (
        { title: "Round prices", body: this.description, user: { login: "author" }, head: { sha: this.head } }
      ),
      [`GET ${repo}/pulls/7/files`]: () =>
        Object.entries(this.patches).map(([filename, patch]) => ({ filename, patch })),
      [`GET ${repo}/pulls/7/reviews`]: () => [],
      [`GET ${repo}/pulls/7/comments`]: () => this.comments.filter(({ place, parent }) => place || parent).map(shown),
      [`POST ${repo}/pulls/7/comments/:id/replies`]: ({ body }, id) => shown(this.reply(BOT, +id, body)),
      [`GET ${repo}/issues/7/comments`]: () =>
        this.comments.filter(({ place, parent }) => !place && !parent).map(shown),
      [`GET ${repo}/collaborators/:login/permission`]: (_, login) => (
        { permission: CAN_PUSH.includes(login) ? "write" : "read" }
      ),
      [`POST ${repo}/issues/7/comments`]: ({ body }) => shown(this.say(BOT, body)),
      [`PATCH ${repo}/:kind/comments/:id`]: ({ body }, id) => this.change(id, { body: String(body) }),
      [`POST ${repo}/pulls/7/reviews`]: ({ comments }) => {
        for (const { body, ...place } of v.parse(v.array(FIELDS), comments)) this.say(BOT, body, place);
        return { id: ++this.reviews };
      },
      "POST /graphql": ({ variables }) => ({ data: this.graphql(v.parse(FIELDS, variables)) }),
    };
  }

  private graphql({ id, threadId }: Fields): Fields {
    if (threadId) return this.change(String(threadId).replace("thread-", ""), { isResolved: true });
    if (id) return { node: { editor: { login: this.comments.find((one) => String(one.id) === id)?.editor } } };
    const nodes = this.threads.map(({ id, isResolved = false }) => (
      { id: `thread-${id}`, isResolved, comments: { nodes: [{ id: String(id) }] } }
    ));
    return { repository: { pullRequest: { reviewThreads: { nodes, pageInfo: { hasNextPage: false } } } } };
  }

  private gitLabRoutes(): Record<string, Route> {
    const request = "/projects/3/merge_requests/7";
    const user = (username: string): Fields => ({ id: LOGINS.indexOf(username), username });
    return {
      "GET /user": () => user(BOT),
      "POST /graphql": ({ variables }) => {
        const note = this.comments.find(({ id }) => `gid://gitlab/Note/${id}` === v.parse(FIELDS, variables).id);
        return { data: { note: { lastEditedBy: { username: note?.editor } } } };
      },
      "GET /projects/3/members/all/:id": (_, id) => ({
        access_level: CAN_PUSH.some((login) => login === LOGINS[+id]) ? 30 : 20,
      }),
      [`GET ${request}`]: () => ({
        title: "Round prices",
        description: this.description,
        author: user("author"),
        sha: this.head,
        diff_refs: { base_sha: "base", start_sha: "start", head_sha: this.head },
      }),
      [`GET ${request}/diffs`]: () =>
        Object.entries(this.patches).map(([path, diff]) => ({ new_path: path, old_path: path, diff })),
      [`GET ${request}/discussions`]: () =>
        [...Map.groupBy(this.comments, ({ id, parent }) => parent ?? id)].map(([first, comments]) => ({
          id: String(first),
          notes: comments.map(({ id, login, body, place, editor }) => ({
            id,
            body,
            author: user(login),
            position: place,
            ...makeTimestamps(editor),
          })),
        })),
      [`POST ${request}/discussions/:id/notes`]: ({ body }, id) => this.reply(BOT, +id, body),
      [`POST ${request}/discussions`]: ({ body, position }) => this.say(BOT, body, position),
      [`PUT ${request}/discussions/:id`]: ({ resolved }, id) => this.change(id, { isResolved: resolved === true }),
      [`POST ${request}/notes`]: ({ body }) => this.say(BOT, body),
      [`PUT ${request}/notes/:id`]: ({ body }, id) => this.change(id, { body: String(body) }),
      [`GET ${request}/draft_notes`]: () => this.drafts.map(({ id, body }) => ({ id, note: body })),
      [`POST ${request}/draft_notes`]: ({ note, position }) => this.say(BOT, note, position, this.drafts),
      [`DELETE ${request}/draft_notes/:id`]: (_, id) => {
        this.drafts.splice(this.drafts.findIndex((draft) => draft.id === +id), 1);
        return new Response(null, { status: 204 });
      },
      [`POST ${request}/draft_notes/bulk_publish`]: () => {
        this.comments.push(...this.drafts.splice(0));
        this.reviews++;
        return new Response(null, { status: 204 });
      },
    };
  }
}

function makeTimestamps(editor: string | undefined): Fields {
  return { created_at: "2026-01-01T00:00:00Z", updated_at: `2026-01-0${editor ? 2 : 1}T00:00:00Z` };
}

function makeHandler(route: string, answer: Route): RequestHandler {
  const [method, path] = v.parse(ROUTE, route.split(" "));
  return METHODS[method](ROOT + path, async ({ request, params }) => {
    const value = answer(JSON.parse(await request.text() || "{}"), String(Object.values(params).at(-1)));
    if (value instanceof Response) return value;
    if (!Array.isArray(value)) return Response.json(value);
    const url = new URL(request.url);
    const page = Number(url.searchParams.get("page") ?? 1);
    url.searchParams.set("page", String(page + 1));
    const headers: Record<string, string> = value.length > 2 * page ? { link: `<${url}>; rel="next"` } : {};
    return HttpResponse.json(value.slice(2 * page - 2, 2 * page), { headers });
  });
}
