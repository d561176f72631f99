import { BadInput } from "../bad_input.ts";
import type { Secrets } from "../secrets/redactor.ts";
import type { Hook } from "./config.ts";

type Command = Pick<Hook, "run" | "args">;

/** A hook's command or URL may spell out a secret. The session knows the hook redacted; this gives the real one back. */
export class HookCommands {
  private readonly real = new Map<string, Command>();

  constructor(private readonly secrets: Secrets) {}

  /** Call before the hooks are redacted. Throws if two differ only in a secret, as they would then be run as one. */
  remember(hooks: readonly Hook[]): void {
    for (const { run, args, origin } of hooks.filter(({ type }) => type !== "prompt")) {
      const key = toKey(this.secrets.redactAll({ run, args }));
      if (toKey(this.real.get(key) ?? { run, args }) !== toKey({ run, args })) {
        throw new BadInput(`${origin}: this hook differs from another only in a secret; name its variable instead`);
      }
      this.real.set(key, { run, args });
    }
  }

  restore(hook: Hook): Hook {
    return { ...hook, ...this.real.get(toKey(hook)) };
  }
}

function toKey({ run, args }: Command): string {
  return JSON.stringify([run, args]);
}
