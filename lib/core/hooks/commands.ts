import { BadInput } from "../bad_input.ts";
import type { Secrets } from "../secrets/redactor.ts";
import type { CommandHook, Hook, HostHook, HttpHook } from "./config.ts";

type Action = Pick<CommandHook, "command" | "args"> | Pick<HttpHook, "url">;

/** A hook's command or URL may contain a secret. The session has the redacted hook; this restores the real one. */
export class HookCommands {
  private readonly real = new Map<string, Action>();

  constructor(private readonly secrets: Secrets) {}

  /** Call before the hooks are redacted. Throws if two differ only in a secret, as they would then be run as one. */
  remember(hooks: readonly Hook[]): void {
    for (const hook of hooks) {
      if (hook.type !== "command" && hook.type !== "http") continue;
      const action = pickAction(hook);
      const key = JSON.stringify(this.secrets.redactAll(action));
      if (JSON.stringify(this.real.get(key) ?? action) !== JSON.stringify(action)) {
        throw new BadInput(
          `${hook.origin}: this hook differs from another only in a secret; name its variable instead`,
        );
      }
      this.real.set(key, action);
    }
  }

  restore(hook: HostHook): HostHook {
    return hook.type === "callback" ? hook : { ...hook, ...this.real.get(JSON.stringify(pickAction(hook))) };
  }
}

function pickAction(hook: CommandHook | HttpHook): Action {
  return hook.type === "http" ? { url: hook.url } : { command: hook.command, args: hook.args };
}
