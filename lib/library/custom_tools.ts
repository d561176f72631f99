import { BadInput } from "../core/bad_input.ts";
import type { Fields } from "../core/data.ts";
import { problemInArgument } from "../core/documents/shape.ts";
import { schemaProblem } from "../core/schemas/schema.ts";
import { BUILT_IN_NAMES, canonicalName } from "../core/tools/names.ts";
import { type ExternalTool, OUTPUT_TOOL } from "../core/tools/specs.ts";
import type { Callbacks } from "../host/host.ts";

/** A tool that runs in the calling program. It needs no allow rule; deny rules and hooks bind it. */
export interface CustomTool {
  name: string;
  description: string;
  inputSchema: Fields;
  /** It may run beside other calls, in `plan` mode, and again after a crash. */
  readOnly?: boolean;
  run(input: Fields, context: { signal?: AbortSignal }): string | Promise<string>;
}

/** Splits a program's tools into descriptions, which the journal keeps, and functions, which the host does. */
export function splitCustomTools(tools: CustomTool[] = []): { described: ExternalTool[]; run: Callbacks["tools"] } {
  const described = tools.map(({ name, description, inputSchema, readOnly = false }, i) => {
    const taken = [...BUILT_IN_NAMES, OUTPUT_TOOL, ...tools.slice(0, i).map((tool) => tool.name)];
    if (taken.includes(canonicalName(name)) || !/^[\w-]{1,128}$/.test(name)) {
      throw new BadInput(`options.customTools.${i}: "${name}" is taken, or is no valid tool name`);
    }
    const problem = schemaProblem(inputSchema);
    if (problem) throw problemInArgument(`options.customTools.${i}.inputSchema`, problem);
    return { name, description, inputSchema, readOnly };
  });
  return { described, run: Object.fromEntries(tools.map((tool) => [tool.name, tool.run.bind(tool)])) };
}
