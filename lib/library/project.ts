import * as v from "npm:valibot@1.6.0";
import { type Dispatch, resolveDispatch } from "../core/agents/dispatch.ts";
import { isFields } from "../core/data.ts";
import { fields, requireShape } from "../core/documents/shape.ts";
import type { Decision } from "../core/permissions/scope.ts";
import { JOB_KINDS } from "../job_kinds.ts";
import type { Step, ToolCall } from "../rules/core/delegation.ts";
import { isMcpName } from "../core/tools/names.ts";
import { checkOptions, PROGRAM_ROWS } from "./sdk/check_options.ts";
import { readOptions } from "./sdk/read_options.ts";
import type { ProgramOptions } from "./sdk/types.ts";
import type { ProjectArbitraries } from "../rules/arbitraries.ts";

/** Those options of `query()` that bear on what an agent may do. */
export type ProjectOptions = ProgramOptions<{ project: true }>;

/** A project's agents and rules, as `loadProject` read them. */
export interface Project {
  /** What a `subagent_type` leads to. */
  dispatch(type?: string): Dispatch;
  /**
   * What a session would decide if the last agent of `chain` made the call. The empty chain is the main agent. If a
   * spawn on the way is refused, that is the decision. Hooks are not run, and a sandbox that is on is taken to work.
   */
  decide(chain: readonly Step[], call: ToolCall): Promise<Decision>;
  /**
   * fast-check generators for this project: `agent` types, each `chain` that its rules let through, an assorted `call`,
   * and `spellings(pattern)`, the calls that do what a rule such as `Edit(src/**)` names.
   */
  arbitraries: ProjectArbitraries;
}

const STEP = v.strictObject({
  type: v.string(),
  model: v.optional(v.string()),
  isolation: v.optional(v.literal("worktree")),
});
const CHAIN = v.array(v.lazy((step) => typeof step === "string" ? v.string() : fields(STEP)));
const CALL = fields(v.strictObject({ tool: v.string(), input: v.custom(isFields, "must be an object") }));

/** Reads a project's agents and rules, to ask what they permit. Throws `BadInput` at an unknown option or a bad file. */
export async function loadProject(cwd = ".", options: ProjectOptions = {}): Promise<Project> {
  requireShape("cwd", v.string(), cwd);
  checkOptions(options, [...PROGRAM_ROWS].filter(([, row]) => row.project).map(([name]) => name));
  const [{ Decider }, { buildArbitraries }, { Delegation }] = await Promise.all([
    import("../rules/decider.ts"),
    import("../rules/arbitraries.ts"),
    import("../rules/core/delegation.ts"),
  ]);
  const read = readOptions({ ...options, cwd });
  const decider = await Decider.load(read.sources, read.options, read.env, JOB_KINDS);
  const plain = new Delegation(decider.settings);
  return {
    dispatch: (type) => resolveDispatch(type, decider.settings.config.definitions),
    async decide(chain, call): Promise<Decision> {
      requireShape("chain", CHAIN, chain);
      requireShape("call", CALL, call);
      // No server is started, so one is taken to have the tool that is asked about.
      const delegation = isMcpName(call.tool)
        ? new Delegation(decider.settings, [{ tool: call.tool, origin: "" }])
        : plain;
      const agent = delegation.follow(chain);
      return "behavior" in agent ? agent : await decider.decide(delegation, agent, call);
    },
    arbitraries: buildArbitraries(decider, plain),
  };
}
