import type { ModelRequest, Provider } from "../../core/models/provider.ts";
import { type Script, scriptedOutcome } from "../../core/models/script.ts";
import { sleep } from "../timers.ts";

/** Takes the model's turns from a script, for `--script`. */
export class ScriptedProvider implements Provider {
  constructor(private readonly script: Script) {}

  async send(request: ModelRequest, signal?: AbortSignal): ReturnType<Provider["send"]> {
    const { outcome, delayMs } = scriptedOutcome(this.script, request);
    if (delayMs) await sleep(delayMs, signal);
    return signal?.aborted ? { cancelled: true } : outcome;
  }
}
