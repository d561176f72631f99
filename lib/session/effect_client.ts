import type { EffectKind, EffectPort, EffectTable, Outcome, Request } from "../core/runs/effects.ts";
import type { Agent } from "./agent.ts";

type AddedEffects<Table extends EffectTable<Table>> = <Kind extends keyof Table & string>(
  kind: Kind,
  request: Table[Kind]["request"],
) => Promise<Table[Kind]["outcome"] | { cancelled: true } | { fault: string }>;

/** Requests effects on behalf of agents, and gives each a key that is unique in the run. */
export class EffectClient {
  private readonly steps = new WeakMap<Agent, { turn: number; counts: Map<string, number> }>();
  private validatorModule?: Promise<typeof import("../core/schemas/schema.ts")>;
  private shellModule?: Promise<typeof import("../core/permissions/shell/parse.ts")>;

  constructor(private readonly port: EffectPort) {}

  now(): number {
    return this.port.now();
  }

  /** The key is `AGENT:TURN:STEP`, numbered if that turn has had the step before. */
  perform<K extends EffectKind>(
    agent: Agent,
    step: string,
    request: Request<K> & { kind: K },
    signal?: AbortSignal,
  ): Promise<Outcome<K>> {
    const turn = agent.state.turns;
    const known = this.steps.get(agent);
    const counts = known?.turn === turn ? known.counts : new Map<string, number>();
    this.steps.set(agent, { turn, counts });
    const count = (counts.get(step) ?? 0) + 1;
    counts.set(step, count);
    return this.port.perform(`${agent.id}:${turn}:${step}${count > 1 ? `#${count}` : ""}`, request, signal);
  }

  /** Requests the effects that a kind of job has added to the host. */
  added<Table extends EffectTable<Table>>(agent: Agent): AddedEffects<Table> {
    return <Kind extends keyof Table & string>(kind: Kind, request: Table[Kind]["request"]) => {
      const outcome: Promise<unknown> = this.perform(agent, kind, { kind, ...request } as Request);
      return outcome as Promise<Table[Kind]["outcome"] | { cancelled: true } | { fault: string }>;
    };
  }

  /** Imports a module without letting the load time affect the order of events. */
  load<Module>(importer: () => Promise<Module>): Promise<Module> {
    return this.port.load(importer);
  }

  /** Resolves to true after `ms` of logical time, or to false once `signal` aborts. */
  async sleep(agent: Agent, step: string, ms: number, signal: AbortSignal): Promise<boolean> {
    const outcome = await this.perform(agent, step, { kind: "timer", at: this.now() + ms }, signal);
    return !("cancelled" in outcome) && !signal.aborted;
  }

  /** Most runs need none of the modules below, and each adds to start-up. */
  validator(): Promise<typeof import("../core/schemas/schema.ts")> {
    return this.validatorModule ??= this.port.load(() => import("../core/schemas/schema.ts"));
  }

  permissionUpdates(): Promise<typeof import("./streamed/permission_updates.ts")> {
    return this.port.load(() => import("./streamed/permission_updates.ts"));
  }

  shellParser(): Promise<typeof import("../core/permissions/shell/parse.ts")> {
    return this.shellModule ??= this.port.load(() => import("../core/permissions/shell/parse.ts"));
  }
}
