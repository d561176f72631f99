import { tryYaml } from "../documents/yaml.ts";
import { type Origin, parseAgentFile, type ParsedDefinition } from "./parse.ts";

/** Reads the text of an agent file. Never throws: what is wrong is in `diagnostics`. */
export function parseDefinition(text: string, origin: Origin): ParsedDefinition {
  return parseAgentFile(text, origin, tryYaml);
}
