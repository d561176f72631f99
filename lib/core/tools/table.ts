/**
 * The built-in tools. A new one is a record here and a handler: in `session/tools/handlers.ts` if it acts on the
 * session, in `host/tools/built_in.ts` if it acts on the machine. Everything else derives from the record.
 */
import { lookUp } from "../data.ts";
import type { FlatSchema, Parameter } from "./specs.ts";

/**
 * What a tool can change.
 *
 * - `read`: nothing. It runs beside other reads, and is repeated after a crash.
 * - `write`: files, or anything else outside deputy. It runs alone, needs a rule or a mode, and plan mode denies it.
 * - `shell`: it counts as a read or as a write, depending on its command.
 * - `agents`: it starts a child, whose own calls are judged one by one. Later calls do not wait for it.
 * - `state`: only deputy's own state. It runs alone, and needs no rule.
 */
export type Access = "read" | "write" | "shell" | "agents" | "state";

export interface Tool {
  description: string;
  input_schema: FlatSchema;
  access: Access;
  /** Which layer has its handler. `mcp` is the MCP client, and an agent has such a tool only if a server has resources. */
  runsIn: "session" | "host" | "mcp";
  /** The parameter that names its file, or with `searches` its folder. Path rules are matched against it. */
  pathParameter?: string;
  /** It reads a whole folder, so files that the rules protect must be left out of its results. */
  searches?: boolean;
  /** It reaches the web, so a call needs a rule or a mode, and an agent is offered it only where it is wanted. */
  usesWeb?: boolean;
  /** The parameter that a rule such as `Agent(explore)` is matched against. */
  subjectParameter?: string;
  /** Other names for it, in calls, tool lists, rules and hook matchers. */
  aliases?: string[];
  /** Parameters of Claude Code's tool that change nothing here. A call may carry them. */
  ignoredParameters?: string[];
  /** It starts a named job of this kind. Only the main agent has it, and only if an allow rule names it. */
  jobKind?: string;
  /** The feature that must be on for a session to have it. */
  feature?: "handoffs";
}

const string = (description?: string): Parameter => ({ type: "string", description });
const count = (description?: string): Parameter => ({ type: "integer", minimum: 0, description });
const flag = (description?: string): Parameter => ({ type: "boolean", description });
const strings = (description?: string): Parameter => ({ type: "array", items: { type: "string" }, description });

function parameters(required: FlatSchema["properties"], optional: FlatSchema["properties"] = {}): FlatSchema {
  return { type: "object", properties: { ...required, ...optional }, required: Object.keys(required) };
}

/** In the order that requests list them. */
export const TOOLS = {
  Agent: {
    access: "agents",
    runsIn: "session",
    description: "Delegate a task to a subagent. It sees only your prompt, so make that complete; only its final " +
      "message returns. Calls in one response run in parallel.",
    input_schema: parameters({ prompt: string() }, {
      description: string("3 to 5 words"),
      subagent_type: string("One of the available subagents"),
      model: string("haiku, sonnet or opus, to override the subagent's own"),
      run_in_background: flag("Return at once; the report arrives later as a message"),
      isolation: { ...string("Give it a git worktree of its own"), enum: ["worktree"] },
    }),
    subjectParameter: "subagent_type",
    aliases: ["Task"],
    ignoredParameters: ["name"],
  },
  Read: {
    access: "read",
    runsIn: "host",
    description: "Read a text file as numbered lines, up to 2,000 at a time, or see an image.",
    input_schema: parameters({ file_path: string() }, { offset: count("First line"), limit: count("Number of lines") }),
    pathParameter: "file_path",
    ignoredParameters: ["allow_large"],
  },
  Grep: {
    access: "read",
    runsIn: "host",
    description: "Search file contents with a ripgrep regex. Respects .gitignore.",
    input_schema: parameters({ pattern: string() }, {
      path: string("File or folder"),
      glob: string("Only files that match, such as *.ts"),
      type: string("A ripgrep file type, such as py"),
      output_mode: { ...string("Default: files_with_matches"), enum: ["content", "files_with_matches", "count"] },
      "-i": flag("Ignore case"),
      "-n": flag("Line numbers; default true"),
      "-o": flag("Only the matching part"),
      "-A": count(),
      "-B": count(),
      "-C": count("Lines of context"),
      context: count(),
      multiline: flag(),
      head_limit: count("Most lines to return; default 250"),
      offset: count(),
    }),
    pathParameter: "path",
    searches: true,
  },
  Glob: {
    access: "read",
    runsIn: "host",
    description: "List files that match a glob such as src/**/*.ts. Respects .gitignore.",
    input_schema: parameters({ pattern: string() }, { path: string("Folder to search") }),
    pathParameter: "path",
    searches: true,
  },
  Write: {
    access: "write",
    runsIn: "host",
    description: "Create a file or replace its whole content.",
    input_schema: parameters({ file_path: string(), content: string() }),
    pathParameter: "file_path",
  },
  Edit: {
    access: "write",
    runsIn: "host",
    description: "Replace exact text in a file. old_string must occur once, unless replace_all is set.",
    input_schema: parameters({ file_path: string(), old_string: string(), new_string: string() }, {
      replace_all: flag(),
    }),
    pathParameter: "file_path",
  },
  Bash: {
    access: "shell",
    runsIn: "host",
    description: "Run a shell command, with no input. The directory persists between calls; variables do not. " +
      "Prefer Read, Grep, Glob and Edit for files.",
    input_schema: parameters({ command: string() }, {
      timeout: { type: "number", minimum: 1, description: "In ms; default 120000, most 600000" },
      run_in_background: flag("Return at once; output goes to a file"),
      description: string(),
    }),
    ignoredParameters: ["dangerouslyDisableSandbox"],
  },
  Skill: {
    access: "state",
    runsIn: "session",
    description: "Load the instructions of one of the available skills.",
    input_schema: parameters({ skill: string() }, { args: string() }),
    subjectParameter: "skill",
  },
  ToolSearch: {
    access: "state",
    runsIn: "session",
    description: "Load deferred tools so that you can call them. Query by keywords, or by name as select:A,B.",
    input_schema: parameters({ query: string() }, { max_results: count() }),
  },
  ListMcpResourcesTool: {
    access: "read",
    runsIn: "mcp",
    description: "List the resources that MCP servers offer, each with its server and URI.",
    input_schema: parameters({}, { server: string("Only this server's") }),
    subjectParameter: "server",
  },
  ReadMcpResourceTool: {
    access: "read",
    runsIn: "mcp",
    description: "Read a resource of an MCP server.",
    input_schema: parameters({ server: string(), uri: string() }),
    subjectParameter: "server",
  },
  SendMessage: {
    access: "state",
    runsIn: "session",
    description:
      "Send a message to a subagent of yours. A finished one continues, in the background, with its history.",
    input_schema: parameters({ to: string("An agentId"), message: string() }),
    aliases: ["send_message"],
    ignoredParameters: ["summary", "notify_when_idle"],
  },
  TaskStop: {
    access: "state",
    runsIn: "session",
    description: "Interrupt a subagent. It can be continued later.",
    input_schema: parameters({ task_id: string("An agentId") }),
    aliases: ["interrupt"],
  },
  ListAgents: {
    access: "read",
    runsIn: "session",
    description: "List your subagents and their states.",
    input_schema: parameters({}),
    aliases: ["list"],
  },
  ReleaseAgent: {
    access: "state",
    runsIn: "session",
    description: "Stop a subagent for good.",
    input_schema: parameters({ agent_id: string() }),
    aliases: ["release_agent"],
  },
  handoff_put: {
    access: "state",
    runsIn: "host",
    description:
      "Store a long artifact and get a handoff:// handle to pass on instead. Use it above {threshold} characters.",
    input_schema: parameters({ content: string() }, { label: string() }),
    feature: "handoffs",
  },
  handoff_get: {
    access: "read",
    runsIn: "host",
    description: "Read an artifact by its handoff:// handle.",
    input_schema: parameters({ id: string() }, { maxChars: count() }),
    feature: "handoffs",
  },
  WebSearch: {
    access: "read",
    runsIn: "session",
    description: "Search the web, and get a summary with links.",
    input_schema: parameters({ query: string() }, {
      allowed_domains: strings("Only results from these"),
      blocked_domains: strings("No results from these. Give at most one of the two lists"),
    }),
    usesWeb: true,
  },
  WebFetch: {
    access: "read",
    runsIn: "host",
    description: "Read a web page as Markdown.",
    input_schema: parameters({ url: { ...string(), format: "uri" } }),
    usesWeb: true,
    subjectParameter: "url",
    ignoredParameters: ["prompt"],
  },
  Workflow: {
    access: "state",
    runsIn: "session",
    description: "Run a workflow, a script that orchestrates subagents, and get its value as JSON. Give its name or " +
      "its scriptPath. There are:\n{jobs}",
    input_schema: parameters({}, { name: string(), scriptPath: string(), args: { description: "The script's input" } }),
    subjectParameter: "name",
    jobKind: "workflow",
  },
} satisfies Record<string, Tool>;

type Table = typeof TOOLS;

/** The names of the tools whose handlers are in one layer. */
export type ToolsIn<Layer extends Tool["runsIn"]> = {
  [Name in keyof Table]: Table[Name]["runsIn"] extends Layer ? Name : never;
}[keyof Table];

/** The record of a built-in tool; undefined for any other name. */
export function builtInTool(name: string): Tool | undefined {
  return lookUp<Tool>(TOOLS, name);
}

export function toolsWhere(fits: (tool: Tool) => unknown): string[] {
  return Object.entries<Tool>(TOOLS).filter(([, tool]) => fits(tool)).map(([name]) => name);
}

/** The tools that read files, and those that write them. */
export const READ_TOOLS: readonly string[] = toolsWhere((tool) => tool.pathParameter && tool.access === "read");
export const WRITE_TOOLS: readonly string[] = toolsWhere((tool) => tool.pathParameter && tool.access === "write");

export const WEB_TOOLS: readonly string[] = toolsWhere((tool) => tool.usesWeb);
