import type { Redactor } from "../secrets/redactor.ts";
import { MASK } from "../secrets/mask.ts";
import type { Hook } from "./config.ts";

type HeaderValues = Record<string, string>;

/** The real headers of HTTP hooks. They may hold secrets, so the hooks themselves, which are journaled, have masks. */
export class HookHeaders {
  /** The different sets of values that are sent to one URL under the same names. */
  private readonly sets = new Map<string, HeaderValues[]>();

  /** Masks the headers of `hooks` in place. */
  constructor(hooks: readonly Hook[], private readonly redactor: Redactor) {
    for (const hook of new Set(hooks)) {
      const { headers } = hook;
      if (!headers) continue;
      const sets = this.sets.get(this.toKey(hook)) ?? [];
      const known = sets.findIndex((set) => JSON.stringify(set) === JSON.stringify(headers));
      const index = known < 0 ? sets.push(headers) - 1 : known;
      this.sets.set(this.toKey(hook), sets);
      hook.headers = masked(headers);
      if (index > 0) hook.headerSet = index;
    }
  }

  /** They stay masked for a hook of a resumed run that the settings no longer have. */
  of(hook: Hook): HeaderValues {
    const { headers = {}, headerSet = 0 } = hook;
    const isMasked = Object.values(headers).includes(MASK);
    return (isMasked && this.sets.get(this.toKey(hook))?.[headerSet]) || headers;
  }

  private toKey({ run, headers = {} }: Hook): string {
    return JSON.stringify([this.redactor.redact(String(run)), Object.keys(headers)]);
  }
}

/** The hooks of a command that is read during a run, with their headers masked. */
export function withMaskedHeaders(hooks: readonly Hook[], command: string, digest?: string): Hook[] {
  const sets = hooks.map(({ headers }) => JSON.stringify(headers));
  return hooks.map((hook, i) => {
    if (!hook.headers) return hook;
    // Hooks that were the same stay the same, and so run once.
    return { ...hook, headers: masked(hook.headers), headersIn: { command, digest, position: sets.indexOf(sets[i]!) } };
  });
}

function masked(headers: HeaderValues): HeaderValues {
  return Object.fromEntries(Object.keys(headers).map((name) => [name, MASK]));
}
