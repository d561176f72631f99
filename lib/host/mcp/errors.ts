import { ProtocolError } from "npm:@modelcontextprotocol/client@2.6.0";
import { getErrorMessage } from "../../core/bad_input.ts";

/** The client reports a malformed message with its validator's whole report, as JSON. */
const NOT_MCP = /^(\[\n|Invalid result for |Unexpected content type|Invalid content type)/;

/** Why a request to a server failed, in plain words. The server's own error stays as it wrote it. */
export function describeMcpError(error: unknown): string {
  if (error instanceof ProtocolError) return error.message;
  const message = getErrorMessage(error).replace(/^SSE error: (TypeError: )?/, "");
  if (error instanceof SyntaxError || NOT_MCP.test(message)) {
    return "its answer does not follow the MCP protocol; check its type, and its URL or command";
  }
  const hasLeft = error instanceof Deno.errors.BrokenPipe || message === "Connection closed";
  return hasLeft ? "it exited or closed the connection; start it by hand to see why" : message;
}
