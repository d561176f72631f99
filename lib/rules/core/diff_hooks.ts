/** Compares the hooks of two configurations. A hook runs code and may approve a call, so one that runs more is wider. */
import { compareText, distinct } from "../../core/data.ts";
import { GUARD_EVENTS, type Hook } from "../../core/hooks/config.ts";
import { listMatcherChoices, matches } from "../../core/hooks/matcher.ts";
import { identifyHook } from "../../core/hooks/select.ts";
import { failsClosed } from "../../core/hooks/verdict.ts";
import { type Difference, digest } from "./traits.ts";
import { showCommand, showUrl } from "./without_secrets.ts";
import { respellRule } from "./chains.ts";

export interface OwnedHook {
  hook: Hook;
  /** Such as `agent fixer`. Absent for the hooks of settings and plugins, which bind every agent. */
  owner?: string;
  /** The text of each file of the repository that its command runs, by path. */
  scripts: Map<string, string>;
}

/** `owners` are those that both sides have. `failOpen` is the later side's `hooksFailOpen`. */
export function diffHooks(
  before: OwnedHook[],
  after: OwnedHook[],
  owners: ReadonlySet<string>,
  failOpen: boolean,
): Difference[] {
  const [earlier, later] = [Map.groupBy(before, identifyAction), Map.groupBy(after, identifyAction)];
  const added = after.filter((one) => !earlier.has(identifyAction(one)));
  const replaced = new Map<OwnedHook, OwnedHook>();
  const differences = before.flatMap((old): Difference[] => {
    const guards = isGuard(old.hook) && (!old.owner || owners.has(old.owner));
    const kept = later.get(identifyAction(old));
    if (kept) return compareKept(old, kept, guards, failOpen);
    const successor = added.find((one) => !replaced.has(one) && hasSamePlace(one, old));
    if (!successor) return [{ ...describeHook(old), isWider: guards, reason: "removed", isGone: true }];
    replaced.set(successor, old);
    return [];
  });
  for (const one of after) {
    const [kept, old] = [earlier.get(identifyAction(one)), replaced.get(one)];
    const key = JSON.stringify([one.hook.matcher, identifyAction(one)]);
    const more = kept && listUncovered(one, kept);
    if (more?.length === 0) continue;
    const was = old && (showAction(old.hook) === showAction(one.hook) ? "changed" : `replaces ${showAction(old.hook)}`);
    const reason = more ? `now also runs for ${more.join(", ")}` : was ?? "added";
    differences.push({ ...describeHook(one), isWider: true, reason, key: key + [...one.scripts.values()].join() });
  }
  return distinct([...differences, ...diffScripts(before, after)], ({ subject, reason }) => subject + reason);
}

function isGuard(hook: Hook): boolean {
  if (hook.type === "command" && hook.background) return false;
  return GUARD_EVENTS.includes(hook.event) || failsClosed(hook, false);
}

/** Equal for hooks that do the same at one event, whenever they run and however they fail. */
function identifyAction({ hook }: OwnedHook): string {
  const trimmed = hook.type === "command" ? { ...hook, command: respell(hook.command) } : hook;
  const plain = trimmed.type === "http" ? { ...trimmed, headerSet: undefined, headersIn: undefined } : trimmed;
  return identifyHook({ ...plain, if: undefined, onFailure: undefined });
}

/** One spelling for the project's folder, which people write with and without quotes and braces. */
function respell(command: string): string {
  return command.trim().replaceAll("${CLAUDE_PROJECT_DIR}", "$CLAUDE_PROJECT_DIR")
    .replace(/"(\$CLAUDE_PROJECT_DIR[\w./-]*)"/g, "$1");
}

function hasSamePlace(a: OwnedHook, b: OwnedHook): boolean {
  return a.owner === b.owner && a.hook.event === b.hook.event && a.hook.matcher === b.hook.matcher;
}

/** What became of a hook whose action is still there, in `kept`. */
function compareKept(old: OwnedHook, kept: OwnedHook[], guards: boolean, failOpen: boolean): Difference[] {
  const now = kept.find((one) => !listUncovered(old, [one]).length) ?? kept.find(({ owner }) => owner === old.owner);
  if (!now) return [{ ...describeHook(old), isWider: guards, reason: "removed", isGone: true }];
  const changes: [isWider: boolean, reason: string][] = [];
  const lost = listUncovered(old, kept);
  if (lost.length) changes.push([guards, `no longer runs for ${lost.join(", ")}`]);
  const blocked = failsClosed(old.hook, failOpen);
  if (blocked !== failsClosed(now.hook, failOpen)) {
    changes.push([blocked, `${blocked ? "no longer" : "now"} blocks when it fails`]);
  }
  const [from, to] = [old.hook.timeoutMs / 1000, now.hook.timeoutMs / 1000];
  if (guards && from !== to) changes.push([to < from, `times out after ${to} s, not ${from} s`]);
  return changes.map(([isWider, reason]) => ({ ...describeHook(now), isWider, reason }));
}

/** What `one` runs for and none of `others` does. */
function listUncovered(one: OwnedHook, others: OwnedHook[]): string[] {
  const condition = writeCondition(one.hook);
  const matchers = others.filter(({ owner }) => !owner || owner === one.owner)
    .filter(({ hook }) => !hook.if || writeCondition(hook) === condition).map(({ hook }) => hook.matcher);
  const covers = (matcher: string, choice: string): boolean =>
    listMatcherChoices(matcher).some((own) => own === "*" || own === choice) ||
    (/^[\w:-]+$/.test(choice) && matches(matcher, choice));
  const left = listMatcherChoices(one.hook.matcher).filter((choice) => !matchers.some((m) => covers(m, choice)));
  if (condition && left.length) return [condition];
  return left.map((choice) => `${matchers.length ? "" : "all of "}${choice === "*" ? "every match" : choice}`);
}

function writeCondition(hook: Hook): string | undefined {
  return hook.if && respellRule(hook.if);
}

/** What a script decides cannot be known without running it, so any change is wider. */
function diffScripts(before: OwnedHook[], after: OwnedHook[]): Difference[] {
  const earlier = new Map(before.flatMap(({ scripts }) => [...scripts]));
  const actions = new Set(before.map(identifyAction));
  const changed = after.flatMap((one) => {
    const old = before.find((other) => identifyAction(other) === identifyAction(one));
    const paths = new Set([...one.scripts.keys(), ...old?.scripts.keys() ?? []]);
    return [...paths].sort(compareText).flatMap((path): Difference[] => {
      const [was, is] = [earlier.get(path), one.scripts.get(path)];
      if (was === is || (was === undefined && !actions.has(identifyAction(one)))) return [];
      const line = (is ?? "").split("\n").findIndex(differsFrom(was ?? "")) + 1;
      const what = is === undefined ? "was removed" : was === undefined ? "was added" : "changed";
      return [{
        subject: describeHook(one).subject,
        isWider: is !== undefined || isGuard(one.hook),
        reason: `its script ${what}`,
        origin: `${path}:${line || 1}`,
        isGone: is === undefined,
        key: digest(is ?? ""),
      }];
    });
  });
  return distinct(changed, ({ origin }) => origin);
}

function differsFrom(text: string): (line: string, index: number) => boolean {
  const lines = text.split("\n");
  return (line, index) => line !== lines[index];
}

function describeHook({ hook, owner }: OwnedHook): Pick<Difference, "subject" | "origin"> {
  const kind = `${hook.event} ${isGuard(hook) ? "guard" : "hook"}${owner ? ` of ${owner}` : ""}`;
  return { subject: `${kind}: ${showAction(hook)}`, origin: hook.origin };
}

function showAction(hook: Hook): string {
  if (hook.type === "command") return showCommand([hook.command, ...hook.args ?? []].join(" "));
  if (hook.type === "http") return showUrl(hook.url);
  if (hook.type === "prompt") return showCommand(hook.prompt);
  return hook.type === "unsupported" ? hook.feature : hook.type;
}
