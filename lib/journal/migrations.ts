/** The one place where what an earlier engine stored is brought to today's shapes. Each step takes data and gives data. */
import { type Fields, isFields, lookUp } from "../core/data.ts";
import type { Line } from "../core/runs/history.ts";
import type { Start } from "../core/runs/start.ts";

/** A change to one kind of stored value. It runs before shapes are checked, so it must accept damaged data. */
interface Migration {
  /** The first engine that stored the new shape. */
  since: number;
  /** By type of line, the paths to the values. `*` is each item of a list, and an empty path is the line itself. */
  paths: Record<string, string[][]>;
  change(stored: Fields): Fields;
}

const PROFILE_HOOKS = ["profile", "hooks", "*"];
const COMMAND_HOOKS = ["activation", "commands", "hooks", "*"];

const MIGRATIONS: Migration[] = [
  // The header held the engine's own wording.
  { since: 1, paths: { header: [[]] }, change: ({ wording: _, ...start }) => start },
  // A root with no model had an empty system prompt.
  {
    since: 1,
    paths: { header: [["earlier", "*"]] },
    change: (agent) => ({ ...agent, system: agent.system || undefined }),
  },
  // Runs that printed `assistant` events as they were stored did not say so.
  { since: 9, paths: { header: [[]] }, change: (start) => ({ completesMessages: false, ...start }) },
  {
    since: 9,
    paths: {
      header: [
        ["config", "policy", "hooks", "*"],
        ["config", "definitions", "*", "hooks", "*"],
        ["config", "skills", "*", "hooks", "*"],
        ["earlier", "*", ...PROFILE_HOOKS],
        ["earlier", "*", "unfinished", "state", ...COMMAND_HOOKS],
      ],
      agent: [["state", ...PROFILE_HOOKS], ["state", ...COMMAND_HOOKS]],
      ask: [["request", "hook"]],
      got: [["outcome", "command", "hooks", "*"]],
    },
    change: tagHook,
  },
];

/** By type of hook, the key that now holds what `run` did. */
const RUN_KEYS = { command: "command", http: "url", prompt: "prompt", callback: "index", unsupported: "feature" };

/** How engine 0 named a rule in a denial's reason. */
const RULE_IN_REASON = /^(?:denied by the rule|the ask rule) (.+) \([^()]*\)(?: wants approval.*)?$/s;

export function migrateStart(stored: Fields, engine: number): Start {
  return migrate(stored, "header", engine) as Start;
}

export function migrateLine(stored: Fields | Line, engine: number): Line {
  return migrate(stored, String(stored.type), engine) as Line;
}

function migrate(stored: unknown, type: string, engine: number): unknown {
  let value = stored;
  for (const { since, paths, change } of MIGRATIONS) {
    if (engine >= since) continue;
    for (const path of lookUp(paths, type) ?? []) value = changeAt(value, path, change);
  }
  return value;
}

/** Copies what it changes, since later lines of the journal may refer to the stored value. */
function changeAt(value: unknown, [key, ...rest]: string[], change: Migration["change"]): unknown {
  if (key === "*") return Array.isArray(value) ? value.map((item) => changeAt(item, rest, change)) : value;
  if (!isFields(value)) return value;
  if (key === undefined) return change(value);
  return key in value ? { ...value, [key]: changeAt(value[key], rest, change) } : value;
}

/** Every hook kept its action in `run`, and commands and callbacks had no `type`. */
function tagHook({ run, ...hook }: Fields): Fields {
  if (run === undefined) return hook;
  const type = hook.type ?? (typeof run === "number" ? "callback" : "command");
  const key = typeof type === "string" && lookUp(RUN_KEYS, type);
  return key ? { ...hook, type, [key]: run } : hook;
}

/** The rule behind a `permission_denied` event. The event itself stays as it was printed. */
export function readDenialRule({ rule, message }: Fields, engine: number): string | undefined {
  if (engine === 0) return RULE_IN_REASON.exec(String(message))?.[1];
  return typeof rule === "string" ? rule : undefined;
}
