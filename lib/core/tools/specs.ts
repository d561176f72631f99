import type { Fields } from "../data.ts";
import type { ServerRef } from "./names.ts";

export interface Parameter {
  /** Absent for any JSON value. */
  type?: "string" | "integer" | "number" | "boolean" | "array";
  items?: { type: "string" };
  /** An http or https URL. */
  format?: "uri";
  description?: string;
  enum?: string[];
  minimum?: number;
}

export interface FlatSchema extends Fields {
  type: "object";
  properties: Record<string, Parameter>;
  required: string[];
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

/** What a connected MCP server has apart from its tools. */
export interface ServerOffer {
  server: ServerRef;
  instructions?: string;
  hasResources?: boolean;
  /** It announces changes to its list of tools. */
  toolsMayChange?: boolean;
}

export const OUTPUT_TOOL = "StructuredOutput";
