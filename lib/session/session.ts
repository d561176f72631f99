import { isReachable } from "../core/dispatch.ts";
import type { Gate, Input, ToolOutcome } from "../core/effects.ts";
import { EXIT, type Listener, type Progress, type Result } from "../core/events.ts";
import { type Message, text } from "../core/messages.ts";
import { definitionNamed } from "../core/preflight.ts";
import { mainProfile, type SavedAgent } from "../core/profile.ts";
import type { ReviewSummary } from "../core/review/job.ts";
import type { Start } from "../core/start.ts";
import { registerTools } from "../core/tools/registry.ts";
import { Activation, Agent, type Ending } from "./agent.ts";
import { envelope, isReleased, moveToBackground, obstacleTo, releaseAgent, sendMessage, stopAgent } from "./control.ts";
import { feedbackOf, fireHooks, modeOf, transcriptPath } from "./hooks.ts";
import { byId } from "./ledger.ts";
import { activate } from "./lifecycle.ts";
import { work } from "./loop.ts";
import { progressOf } from "./reporter.ts";
import { missingRequirement, resultOf } from "./result.ts";
import { review } from "./review.ts";
import { Run, untrusted } from "./run.ts";
import { restoreAgents, saveAgents } from "./saved.ts";
import { availableTools, equip, mount } from "./toolbox.ts";

/** An agent as an operator sees it. */
export interface AgentView extends Progress {
  released: boolean;
  ephemeral: boolean;
  system: string;
  tools: string[];
  history: readonly Message[];
  transcriptPath: string;
}

/** One run, from its start to its result. It is deterministic: all that it learns comes through its gate. */
export class Session {
  private run!: Run;

  constructor(private readonly start: Start, private readonly listener: Listener) {}

  agents(): AgentView[] {
    const { run } = this;
    return [...run.agents.values()].sort(byId).map((agent) => ({
      ...progressOf(agent),
      released: isReleased(run, agent),
      ephemeral: agent.isEphemeral,
      system: agent.system,
      tools: agent.wireTools?.map(({ name }) => name) ?? agent.tools.names,
      history: agent.history,
      transcriptPath: transcriptPath(this.start, agent.id),
    }));
  }

  save(): SavedAgent[] {
    return saveAgents(this.run);
  }

  async play(gate: Gate): Promise<Result> {
    const run = this.run = new Run(this.start, gate, this.listener);
    const main = seatMain(run);
    const activation = main.activation = new Activation(undefined);
    run.active.add(main);
    gate.onInput((input) => receive(run, input));
    limitTime(run);

    const ending: Ending & { summary?: ReviewSummary } = await doJob(run);
    const cause = run.halted ?? ending.failure;
    activation.closing = true;
    if (run.start.job.kind === "prompt" || run.start.job.kind === "review") {
      main.status = cause && ending.status === "completed" ? "stopped" : ending.status;
      main.row.error = cause?.message;
    }
    const failure = cause ?? missingRequirement(run);
    await fireHooks(run, main, "SessionEnd", { subject: "other", fields: { reason: "other" } });

    run.over.abort();
    main.activation = undefined;
    run.active.delete(main);
    run.report.progress("settled", main);
    return resultOf(run, ending, failure, ending.summary);
  }
}

/** The main agent keeps its history from an earlier run, but is what today's flags make it. */
function seatMain(run: Run): Agent {
  const { options, job, config } = run.start;
  restoreAgents(run);
  const definition = options.agent === undefined ? undefined : definitionNamed(options.agent, "--agent", config);
  const profile = mainProfile(definition, options, config, run.say);
  const main = run.agents.get("0") ?? new Agent("0", undefined, profile);
  if (job.kind === "prompt") main.profile = profile;
  if (job.kind === "review") main.profile = { ...profile, type: "review" };
  run.agents.set("0", main);
  return main;
}

async function limitTime(run: Run): Promise<void> {
  const seconds = run.start.options.timeoutSeconds;
  if (!await run.sleep(run.main, "timeout", Math.ceil(seconds * 1000), run.over.signal)) return;
  run.halt({
    subtype: "error_timeout",
    exitCode: EXIT.limit,
    terminalReason: "timeout",
    message: run.say("timeout", { seconds }),
  });
}

function receive(run: Run, input: Input): void {
  const answer = async (ticket: string, outcome: Promise<ToolOutcome>): Promise<void> => {
    const { text, isError = false } = await outcome;
    run.report.notice({ kind: "answer", ticket, text, isError });
  };
  if (run.over.signal.aborted) return;
  switch (input.type) {
    case "signal":
      if (run.halted) return run.grace.abort();
      return run.halt({ ...untrusted("signal", run.say("signal", input)), exitCode: EXIT[input.signal] });
    case "fault":
      return run.halt(untrusted("fault", input.message));
    case "background":
      return moveToBackground(run);
    case "send":
      return void answer(input.ticket, sendMessage(run, "operator", input.agent, input.message ?? ""));
    case "stop":
      return void answer(input.ticket, stopAgent(run, "operator", input.agent));
    case "release":
      return void answer(input.ticket, releaseAgent(run, "operator", input.agent));
  }
}

async function doJob(run: Run): Promise<Ending> {
  const { job, options, earlier } = run.start;
  const { main, config } = run;
  const usesTools = job.kind === "prompt" || job.kind === "send";
  const mounted = await mount(run, main, usesTools ? config.mcpServers.map((name) => ({ name })) : []);
  run.external = [...config.embedded.tools, ...mounted];
  run.registry = registerTools(config, options.tools, run.external);
  const definition = options.agent === undefined ? undefined : definitionNamed(options.agent, "--agent", config);
  if (job.kind === "prompt") equip(run, main, await mount(run, main, main.profile.servers), definition);
  announce(run);

  const source = earlier.length ? "resume" : "startup";
  const opening = await fireHooks(run, main, "SessionStart", {
    subject: source,
    fields: { source },
    signal: main.activation!.signal,
  });
  if (opening.halt) run.halt(untrusted("hook_stopped", opening.halt));
  switch (job.kind) {
    case "prompt":
      return await converse(run, job.prompt, earlier.length ? undefined : definition?.initialPrompt, opening.context);
    case "review":
      return await review(run, job);
    case "send":
      return await continueChild(run, job.agent, job.message);
    case "release": {
      const { text, isError } = await releaseAgent(run, "operator", job.agent);
      return isError ? refused(text) : { status: "completed", text };
    }
  }
}

function announce(run: Run): void {
  const { main, config, start } = run;
  run.report.system("init", {
    cwd: start.cwd,
    tools: availableTools(run, main),
    mcp_servers: config.mcpServers.map((name) => (
      { name, status: run.external.some((tool) => tool.mcp?.server.name === name) ? "connected" : "failed" }
    )),
    model: main.profile.route.model,
    permissionMode: modeOf(run, main),
    agents: config.definitions.filter(isReachable).map(({ name }) => name),
    skills: config.skills.map(({ names }) => names[0]),
    deputy_version: start.version,
    ...start.scripted && { scripted: true },
  });
  run.report.progress("started", main);
}

async function converse(
  run: Run,
  prompt: string,
  initialPrompt: string | undefined,
  context: string[],
): Promise<Ending> {
  const { main } = run;
  const submitted = await fireHooks(run, main, "UserPromptSubmit", {
    fields: { prompt },
    signal: main.activation!.signal,
  });
  const refusal = submitted.block ?? submitted.halt;
  if (refusal) return refused(refusal);
  const texts = [initialPrompt ?? "", prompt, ...feedbackOf(run, [...context, ...submitted.context])];
  main.inbox.push(...texts.filter((part) => part.trim()).map(text));
  return await work(run, main);
}

/** `tasks send` on a finished session. The report also waits in the parent's inbox for its next run. */
async function continueChild(run: Run, id: string, message: string): Promise<Ending> {
  const child = run.agents.get(id);
  run.main.activation!.closing = true;
  run.main.waits++;
  if (!child?.parent) return refused(run.say("noSuchAgent", { id }));
  const obstacle = obstacleTo(run, child);
  if (obstacle) return refused(obstacle);
  const started = activate(run, child, {
    message: envelope(run, "operator", message),
    waiter: child.parent,
    background: true,
  });
  const { done } = child.activation!;
  await started;
  return await done;
}

function refused(message: string): Ending {
  return { status: "failed", text: "", failure: untrusted("refused", message) };
}
