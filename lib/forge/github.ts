import { request } from "npm:@octokit/request@10.0.19";
import * as v from "npm:valibot@1.6.0";
import type { Fields } from "../core/data.ts";
import type { NewThread } from "./core/threads.ts";
import type { Account, Comment, Discussion, FilePatch, PullRequest } from "./core/pull_request.ts";
import { VERSION } from "../core/version.ts";
import { Api, type Exchange, type ForgeAccess, type ForgeResponse, unlessRefused } from "./api.ts";
import type { Forge } from "./forge.ts";

/** A deleted account comes as `null`, and GitHub shows it as `ghost`. */
const USER = v.pipe(
  v.nullish(v.object({ login: v.string(), type: v.optional(v.string()) }), { login: "ghost" }),
  v.transform(({ login, type }): Account => ({ login, isBot: type === "Bot" })),
);
const TEXT = v.nullish(v.string(), "");
const PULL = v.object({
  title: TEXT,
  body: TEXT,
  user: USER,
  head: v.object({ sha: v.string() }),
  base: v.optional(v.object({ ref: v.string(), sha: v.string() })),
});
const FILE = v.object({ filename: v.string(), previous_filename: v.optional(v.string()), patch: TEXT });
const COMMENT = v.object({
  id: v.number(),
  node_id: TEXT,
  body: TEXT,
  user: USER,
  created_at: TEXT,
  updated_at: TEXT,
  in_reply_to_id: v.nullish(v.number()),
  state: TEXT,
});

const EDITOR_QUERY = "query($id: ID!) { node(id: $id) { ... on Comment { editor { login type: __typename } } } }";
const EDITOR = v.object({ node: v.object({ editor: v.nullable(USER) }) });

const THREADS_QUERY = `query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { reviewThreads(first: 100, after: $after) {
    pageInfo { hasNextPage endCursor }
    nodes { id isResolved comments(first: 1) { nodes { id } } }
  } } }
}`;
const THREAD = v.object({
  id: v.string(),
  isResolved: v.boolean(),
  comments: v.object({ nodes: v.array(v.object({ id: v.string() })) }),
});
const THREADS = v.object({
  repository: v.object({
    pullRequest: v.object({
      reviewThreads: v.object({
        pageInfo: v.object({ hasNextPage: v.boolean(), endCursor: v.nullish(v.string()) }),
        nodes: v.array(THREAD),
      }),
    }),
  }),
});
const RESOLVE_MUTATION =
  "mutation($threadId: ID!) { resolveReviewThread(input: { threadId: $threadId }) { thread { id } } }";

type Thread = v.InferOutput<typeof THREAD>;

export class GitHub implements Forge {
  readonly resolveAdvice = "; a job's token needs contents: write for that";
  private readonly api: Api;
  private readonly repo: string;
  private threads?: Promise<Thread[]>;

  constructor(private readonly connection: ForgeAccess, private readonly number: number) {
    this.api = new Api(connection, makeExchange(connection));
    this.repo = `/repos/${connection.target.project}`;
  }

  suggestionFence(): string {
    return "suggestion";
  }

  async pullRequest(): Promise<PullRequest> {
    const { title, body, user, head, base } = await this.api.ask(PULL, "GET", `${this.repo}/pulls/${this.number}`);
    return { title, description: body, author: user, head: head.sha, baseRef: base?.ref, baseCommit: base?.sha };
  }

  async discussion(): Promise<Discussion> {
    const self = await unlessRefused([403, 404], this.api.ask(USER, "GET", "/user"));
    const general = await this.api.list(COMMENT, `${this.repo}/issues/${this.number}/comments`);
    const inline = await this.api.list(COMMENT, `${this.repo}/pulls/${this.number}/comments`);
    const reviews = await this.api.list(COMMENT, `${this.repo}/pulls/${this.number}/reviews`);
    const comments = [
      ...general.map((one) => toComment(one, "general")),
      ...inline.map((one) => toComment(one, one.in_reply_to_id ? "reply" : "thread")),
      ...reviews.filter(({ state }) => !["PENDING", "DISMISSED"].includes(state)).map((one) =>
        toComment(one, "review")
      ),
    ];
    return { self, comments };
  }

  async files(): Promise<FilePatch[]> {
    const files = await this.api.list(FILE, `${this.repo}/pulls/${this.number}/files`);
    return files.map(({ filename: path, previous_filename: oldPath = path, patch }) => ({ path, oldPath, patch }));
  }

  async canPush({ login }: Account): Promise<boolean> {
    const path = `${this.repo}/collaborators/${encodeURIComponent(login)}/permission`;
    const found = await unlessRefused([404], this.api.ask(v.object({ permission: v.string() }), "GET", path));
    return ["admin", "maintain", "write"].includes(found?.permission ?? "none");
  }

  /** Whoever can push can edit anyone's comment, and only GraphQL says who did. */
  async lastWriter({ writer, handle, mayBeEdited }: Comment): Promise<Account> {
    if (!mayBeEdited) return writer;
    return (await this.graphql(EDITOR, EDITOR_QUERY, { id: handle })).node.editor ?? writer;
  }

  async openThreads(threads: readonly NewThread[], head: string): Promise<void> {
    await this.api.send("POST", `${this.repo}/pulls/${this.number}/reviews`, {
      commit_id: head,
      event: "COMMENT",
      body: "New findings from deputy. Its summary comment has the verdict.",
      comments: threads.map(({ place: { path, line, endLine }, body }) => ({
        path,
        body,
        line: endLine,
        side: "RIGHT",
        ...endLine > line && { start_line: line, start_side: "RIGHT" },
      })),
    });
  }

  async reply({ thread }: Comment, body: string): Promise<void> {
    await this.api.send("POST", `${this.repo}/pulls/${this.number}/comments/${thread}/replies`, { body });
  }

  async resolve({ handle }: Comment): Promise<void> {
    const threads = await (this.threads ??= this.listThreads());
    const thread = threads.find(({ comments }) => comments.nodes[0]?.id === handle);
    if (thread && !thread.isResolved) await this.graphql(v.unknown(), RESOLVE_MUTATION, { threadId: thread.id });
  }

  async comment(body: string): Promise<void> {
    await this.api.send("POST", `${this.repo}/issues/${this.number}/comments`, { body });
  }

  async edit({ id, kind }: Comment, body: string): Promise<void> {
    await this.api.send("PATCH", `${this.repo}/${kind === "general" ? "issues" : "pulls"}/comments/${id}`, { body });
  }

  private async listThreads(): Promise<Thread[]> {
    const [owner, name] = this.connection.target.project.split("/");
    const threads: Thread[] = [];
    let after: string | undefined;
    while (true) {
      const { repository } = await this.graphql(THREADS, THREADS_QUERY, { owner, name, number: this.number, after });
      const { nodes, pageInfo: { hasNextPage, endCursor } } = repository.pullRequest.reviewThreads;
      threads.push(...nodes);
      if (!hasNextPage || !endCursor || endCursor === after) return threads;
      after = endCursor;
    }
  }

  private async graphql<T>(schema: v.GenericSchema<unknown, T>, query: string, variables: Fields): Promise<T> {
    const { env, target } = this.connection;
    // GitHub Enterprise Server has REST at /api/v3 and GraphQL at /api/graphql.
    const url = env.GITHUB_GRAPHQL_URL || `${target.api.replace(/\/v3$/, "")}/graphql`;
    if (!URL.canParse(url) || new URL(url).origin !== new URL(target.api).origin) {
      throw this.api.error("is not asked: GITHUB_GRAPHQL_URL must be on the host of GITHUB_API_URL", false);
    }
    return await this.api.graphql(schema, url, query, variables);
  }
}

function toComment(comment: v.InferOutput<typeof COMMENT>, kind: Comment["kind"]): Comment {
  const { id, node_id, body, user, created_at, updated_at, in_reply_to_id } = comment;
  // A review does not say when it last changed.
  const mayBeEdited = kind === "review" || (!!updated_at && updated_at !== created_at);
  const thread = kind === "thread" || kind === "reply" ? String(in_reply_to_id ?? id) : undefined;
  return { id, kind, thread, body, writer: user, handle: node_id, mayBeEdited };
}

function makeExchange({ token, fetch }: ForgeAccess): Exchange {
  const headers = {
    authorization: `Bearer ${token}`,
    accept: "application/vnd.github+json",
    "user-agent": `deputy/${VERSION}`,
  };
  const toResponse = ({ status, headers, data }: { status: number; headers: object; data: unknown }): ForgeResponse => (
    { status, headers: new Headers(headers as Record<string, string>), data }
  );
  return async (method, url, data, signal) => {
    // Octokit would print a route's deprecation notice, which the server words.
    const options = { fetch, signal, redirect: "manual" as const, log: { warn(): void {} } };
    try {
      return toResponse(await request({ method, url, headers, ...data && { data }, request: options }));
    } catch (error) {
      const { response } = error as { response?: Parameters<typeof toResponse>[0] };
      if (!response) throw error;
      return toResponse(response);
    }
  };
}
