import type { Redactor } from "../secrets/redactor.ts";
import { MASK } from "../secrets/mask.ts";
import type { Hook, HttpHook } from "./config.ts";

type HeaderValues = Record<string, string>;

/** The real headers of HTTP hooks. They may hold secrets, so the hooks themselves, which are journaled, have masks. */
export class HookHeaders {
  /** The different sets of values that are sent to one URL under the same names. */
  private readonly sets = new Map<string, HeaderValues[]>();

  /** Masks the headers of `hooks` in place. */
  constructor(hooks: readonly Hook[], private readonly redactor: Redactor) {
    for (const hook of new Set(hooks)) {
      if (hook.type !== "http" || !hook.headers) continue;
      const { headers } = hook;
      const sets = this.sets.get(this.toKey(hook)) ?? [];
      const known = sets.findIndex((set) => JSON.stringify(set) === JSON.stringify(headers));
      const index = known < 0 ? sets.push(headers) - 1 : known;
      this.sets.set(this.toKey(hook), sets);
      hook.headers = masked(headers);
      if (index > 0) hook.headerSet = index;
    }
  }

  /** The real headers. They stay masked if the run was resumed and the hook has since left the settings. */
  of(hook: HttpHook): HeaderValues {
    const { headers = {}, headerSet = 0 } = hook;
    const isMasked = Object.values(headers).includes(MASK);
    return (isMasked && this.sets.get(this.toKey(hook))?.[headerSet]) || headers;
  }

  private toKey({ url, headers = {} }: HttpHook): string {
    return JSON.stringify([this.redactor.redact(url), Object.keys(headers)]);
  }
}

/** The hooks of a command that is read during a run, with their headers masked. */
export function withMaskedHeaders(hooks: readonly Hook[], command: string, digest?: string): Hook[] {
  const sets = hooks.map((hook) => hook.type === "http" && JSON.stringify(hook.headers));
  return hooks.map((hook) => {
    if (hook.type !== "http" || !hook.headers) return hook;
    // Identical hooks get the same position, so they stay identical and run once.
    const position = sets.indexOf(JSON.stringify(hook.headers));
    return { ...hook, headers: masked(hook.headers), headersIn: { command, digest, position } };
  });
}

function masked(headers: HeaderValues): HeaderValues {
  return Object.fromEntries(Object.keys(headers).map((name) => [name, MASK]));
}
