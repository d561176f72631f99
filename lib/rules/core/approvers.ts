/** What may approve a call that the rules of the settings leave open. Only a deny or an ask rule stands against these. */
import type { Hook } from "../../core/hooks/config.ts";
import { matches } from "../../core/hooks/matcher.ts";
import type { Rule } from "../../core/permissions/rule.ts";
import type { Decision } from "../../core/permissions/scope.ts";
import { builtInTool } from "../../core/tools/table.ts";
import type { ProjectSettings } from "./delegation.ts";

/** Those of a whole project, whichever agent or command has them. No hook is run, so each is taken to approve. */
export class Approvers {
  /** The `allowed-tools` of every skill and command. */
  readonly grants: Rule[];
  private readonly hooks: Hook[];
  private readonly hasSandbox: boolean;

  constructor({ config: { policy, definitions, skills }, readCommand }: ProjectSettings) {
    const commands = skills.map(({ names: [name = ""] }) => readCommand(name));
    this.grants = commands.flatMap(({ allowedTools }) => allowedTools);
    this.hooks = [policy, ...definitions, ...commands].flatMap(({ hooks }) => hooks);
    this.hasSandbox = !!policy.sandbox;
  }

  /** The approval that may come before the allow rules are read. */
  approveEarly(tool: string): Decision | undefined {
    const byHook = this.approveByHook("PreToolUse", tool);
    if (byHook || !this.hasSandbox || !builtInTool(tool)?.pathParameter) return byHook;
    // The sandbox holds every program to the rules on files, so what a file tool is not denied, a program may reach.
    return { behavior: "allow", reason: "a sandboxed program may reach it" };
  }

  /** The approval that may answer an ask. */
  answerAsk(tool: string): Decision | undefined {
    return this.approveByHook("PermissionRequest", tool);
  }

  private approveByHook(event: Hook["event"], tool: string): Decision | undefined {
    const hook = this.hooks.find((hook) => hook.event === event && matches(hook.matcher, tool));
    return hook && { behavior: "allow", reason: `a ${event} hook may approve it (${hook.origin})` };
  }
}
