import type { Fields } from "../data.ts";
import type { ServerRef } from "../settings/mcp.ts";

export interface Parameter {
  type: "string" | "integer" | "number" | "boolean";
  description?: string;
  enum?: string[];
  minimum?: number;
}

export interface FlatSchema extends Fields {
  type: "object";
  properties: Record<string, Parameter>;
  required: string[];
}

export interface BuiltInSpec {
  description: string;
  input_schema: FlatSchema;
}

/** A tool as a request carries it: a client tool, or one that runs inside the API. */
export type WireTool = { name: string } & Fields;

/** A tool of an MCP server, or of the program that embeds deputy. */
export interface ExternalTool {
  name: string;
  description: string;
  inputSchema: Fields;
  readOnly: boolean;
  /** Absent for an in-process tool. */
  mcp?: { server: ServerRef; tool: string };
}

const string = (description?: string): Parameter => ({ type: "string", description });
const count = (description?: string): Parameter => ({ type: "integer", minimum: 0, description });
const flag = (description?: string): Parameter => ({ type: "boolean", description });

function tool(description: string, required: FlatSchema["properties"], optional = {}): BuiltInSpec {
  const properties = { ...required, ...optional };
  return { description, input_schema: { type: "object", properties, required: Object.keys(required) } };
}

/** The built-in tools, in the order that requests list them. They are part of the wording that a journal keeps. */
export const TOOL_SPECS: Record<string, BuiltInSpec> = {
  Agent: tool(
    "Delegate a task to a subagent. It sees only your prompt, so make that complete; only its final message returns. " +
      "Calls in one response run in parallel.",
    { prompt: string() },
    {
      description: string("3 to 5 words"),
      subagent_type: string("One of the available subagents"),
      model: string("haiku, sonnet or opus, to override the subagent's own"),
      run_in_background: flag("Return at once; the report arrives later as a message"),
      isolation: { ...string("Give it a git worktree of its own"), enum: ["worktree"] },
    },
  ),
  Read: tool("Read a text file as numbered lines, up to 2,000 at a time.", { file_path: string() }, {
    offset: count("First line"),
    limit: count("Number of lines"),
  }),
  Grep: tool("Search file contents with a ripgrep regex. Respects .gitignore.", { pattern: string() }, {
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
  Glob: tool("List files that match a glob such as src/**/*.ts. Respects .gitignore.", { pattern: string() }, {
    path: string("Folder to search"),
  }),
  Write: tool("Create a file or replace its whole content.", { file_path: string(), content: string() }),
  Edit: tool(
    "Replace exact text in a file. old_string must occur once, unless replace_all is set.",
    { file_path: string(), old_string: string(), new_string: string() },
    { replace_all: flag() },
  ),
  Bash: tool(
    "Run a shell command, with no input. The directory persists between calls; variables do not. " +
      "Prefer Read, Grep, Glob and Edit for files.",
    { command: string() },
    {
      timeout: { type: "number", minimum: 1, description: "In ms; default 120000, most 600000" },
      run_in_background: flag("Return at once; output goes to a file"),
      description: string(),
    },
  ),
  Skill: tool("Load the instructions of one of the available skills.", { skill: string() }, { args: string() }),
  ToolSearch: tool(
    "Load deferred tools so that you can call them. Query by keywords, or by name as select:A,B.",
    { query: string() },
    { max_results: count() },
  ),
  SendMessage: tool(
    "Send a message to a subagent of yours. A finished one continues, in the background, with its history.",
    { to: string("An agentId"), message: string() },
  ),
  TaskStop: tool("Interrupt a subagent. It can be continued later.", { task_id: string("An agentId") }),
  ListAgents: tool("List your subagents and their states.", {}),
  ReleaseAgent: tool("Stop a subagent for good.", { agent_id: string() }),
  handoff_put: tool(
    "Store a long artifact and get a handoff:// handle to pass on instead. Use it above {threshold} characters.",
    { content: string() },
    { label: string() },
  ),
  handoff_get: tool("Read an artifact by its handoff:// handle.", { id: string() }, { maxChars: count() }),
};

/** Parameters of Claude Code's tools that change nothing here. A call may carry them. */
export const IDLE_PARAMETERS: Record<string, string[]> = {
  Agent: ["name"],
  Bash: ["dangerouslyDisableSandbox"],
  Read: ["allow_large"],
  SendMessage: ["summary", "notify_when_idle"],
};

/** Tools that run inside the API. */
export const SERVER_TOOLS: Record<string, WireTool> = {
  WebSearch: { type: "web_search_20250305", name: "web_search" },
  WebFetch: { type: "web_fetch_20250910", name: "web_fetch" },
};

export const OUTPUT_TOOL = "StructuredOutput";
export const READ_TOOLS = ["Read", "Grep", "Glob"];
export const WRITE_TOOLS = ["Write", "Edit"];
