import { problemInArgument } from "../core/documents/shape.ts";
import { BadInput } from "../core/bad_input.ts";
import type { Config } from "../core/runs/config.ts";
import type { Fields } from "../core/data.ts";
import { type Hook, HOOK_EVENTS, type HookEvent } from "../core/hooks/config.ts";
import { DEFAULT_HOOK_SECONDS } from "../core/hooks/entry.ts";
import { findToolMistake, isMatcher } from "../core/hooks/matcher.ts";
import { schemaProblem } from "../core/schemas/schema.ts";
import { BUILT_IN_NAMES, canonicalName } from "../core/tools/names.ts";
import { OUTPUT_TOOL } from "../core/tools/specs.ts";
import type { HookCallback } from "../host/hooks.ts";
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

export type Approval = { behavior: "allow"; updatedInput?: Fields } | { behavior: "deny"; message?: string };

/** The code that a program adds to a run. */
export interface Embedding {
  hooks?: Partial<Record<HookEvent, { matcher?: string; timeout?: number; hooks: HookCallback[] }[]>>;
  customTools?: CustomTool[];
  /** Answers what the rules would ask a person. */
  canUseTool?(tool: string, input: Fields, context: { agentId: string; reason: string }): Approval | Promise<Approval>;
}

/** Splits what a program brings into functions, which the host keeps, and descriptions, which the journal does. */
export function splitEmbedding(
  { hooks = {}, customTools = [], canUseTool }: Embedding,
): { callbacks: Callbacks; extend(config: Config): Config } {
  const callbacks: Callbacks = {
    hooks: [],
    tools: Object.fromEntries(customTools.map((tool) => [tool.name, tool.run.bind(tool)])),
  };
  const described = Object.entries(hooks).flatMap(([event, groups = []]) =>
    groups.flatMap(({ matcher = "", timeout = DEFAULT_HOOK_SECONDS, hooks }, i) => {
      if (!HOOK_EVENTS.includes(event as HookEvent)) throw new BadInput(`hooks.${event} is not a hook event`);
      if (!isMatcher(matcher)) throw new BadInput(`hooks.${event}.${i}.matcher is not a regular expression`);
      const isToolGuard = event === "PreToolUse" || event === "PermissionRequest";
      const mistake = isToolGuard && findToolMistake(matcher, customTools.map(({ name }) => name));
      if (mistake) throw new BadInput(`hooks.${event}.${i}.matcher ${mistake}`);
      const common = { event: event as HookEvent, matcher, timeoutMs: timeout * 1000, origin: `hooks.${event}.${i}` };
      return hooks.map((callback): Hook => ({
        ...common,
        type: "callback",
        index: callbacks.hooks.push(callback) - 1,
      }));
    })
  );
  const tools = customTools.map(({ name, description, inputSchema, readOnly = false }, i) => {
    const isTaken = [...BUILT_IN_NAMES, OUTPUT_TOOL, ...customTools.slice(0, i).map((tool) => tool.name)].includes(
      canonicalName(name),
    );
    if (isTaken || !/^[\w-]{1,128}$/.test(name)) {
      throw new BadInput(`customTools.${i}: "${name}" is taken, or is no valid tool name`);
    }
    const problem = schemaProblem(inputSchema);
    if (problem) throw problemInArgument(`customTools.${i}.inputSchema`, problem);
    return { name, description, inputSchema, readOnly };
  });
  if (canUseTool) {
    callbacks.approve = async ({ tool, input, agentId, reason }) => {
      const answer = await canUseTool(tool, structuredClone(input), { agentId, reason });
      return answer.behavior === "allow"
        ? { allowed: true, updatedInput: answer.updatedInput }
        : { allowed: false, message: answer.message };
    };
  }
  const extend = (config: Config): Config => (
    {
      ...config,
      policy: { ...config.policy, hooks: [...config.policy.hooks, ...described] },
      embedded: { tools, canAsk: !!canUseTool },
    }
  );
  return { callbacks, extend };
}
