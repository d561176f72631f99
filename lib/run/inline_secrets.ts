import { join } from "node:path";
import type { Sources } from "../core/runs/config.ts";
import type { Result } from "../core/runs/events.ts";
import { maskSecrets } from "../core/secrets/mask.ts";
import type { LoadedConfig } from "../host/config/load.ts";
import { exists, isInlineJson, readText, remove, writeAtomically } from "../host/files.ts";

/** `sources` as a journal may hold them: JSON that was given inline has its secrets masked. */
export function masked(sources: Sources): Sources {
  const mask = (isSettings: boolean) => (value: string): string => {
    if (!isInlineJson(value)) return value;
    const parsed: unknown = JSON.parse(value);
    const safe = JSON.stringify(maskSecrets(parsed, isSettings));
    // Unless there is something to hide, it keeps its lines, which messages refer to.
    return safe === JSON.stringify(parsed) ? value : safe;
  };
  return {
    ...sources,
    settings: sources.settings.map(mask(true)),
    mcpConfigs: sources.mcpConfigs.map(mask(false)),
    agents: sources.agents && mask(false)(sources.agents),
  };
}

function pathIn(folder: string): string {
  return join(folder, "inline.json");
}

/** What was masked cannot be read again from any file, so the session's folder keeps it while `resume` could need it. */
export async function keepingInline(
  folder: string,
  { sources, secrets }: LoadedConfig,
  run: () => Promise<Result>,
): Promise<Result> {
  const text = JSON.stringify(sources);
  if (text === JSON.stringify(secrets.redactAll(masked(sources)))) remove(pathIn(folder));
  else writeAtomically(pathIn(folder), text);
  let result: Result | undefined;
  try {
    return result = await run();
  } finally {
    if (result?.terminal_reason !== "signal" && result?.terminal_reason !== "fault") remove(pathIn(folder));
  }
}

export function keptInline(folder: string): Sources | undefined {
  return exists(pathIn(folder)) ? JSON.parse(readText(pathIn(folder), pathIn(folder), Infinity)) : undefined;
}
