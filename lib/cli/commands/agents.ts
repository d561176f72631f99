import { formatDiagnostic } from "../../core/documents/diagnostic.ts";
import { ruleText } from "../../core/permissions/rule.ts";
import { brief, loggable, oneLine, safeJson } from "../../core/text/plain.ts";
import type { LoadedConfig } from "../../host/config/load.ts";
import { JOB_KINDS } from "../../job_kinds.ts";
import { inspectConfig } from "../../run/with_config.ts";
import { readSourceFlags, type SharedFlags } from "../flags.ts";
import type { Io } from "../io.ts";
import { shortPath, table } from "../text.ts";

const MAX_TOOLS_CHARS = 30;
const MAX_DESCRIPTION_CHARS = 60;

/** The configuration, for a command that only looks at it. */
export async function readConfig(flags: SharedFlags, io: Io): Promise<LoadedConfig> {
  return await inspectConfig(readSourceFlags(flags, io), io.env, JOB_KINDS, (loaded) => loaded);
}

export async function agents(io: Io, flags: SharedFlags & { json?: boolean }): Promise<number> {
  const { config, diagnostics } = await readConfig(flags, io);
  const agents = config.definitions.map(({ name, description, source, path, tools, model }) => (
    {
      name,
      description,
      source,
      path: source === "bundled" ? null : path,
      tools: tools?.map(ruleText) ?? null,
      model: model ?? null,
    }
  ));
  if (flags.json) {
    io.out(safeJson({ agents, diagnostics }, 2));
    return 0;
  }
  const rows = agents.map(({ name, source, model, tools, description }) => {
    const toolList = tools ? tools.join(", ") || "none" : "all";
    return [
      oneLine(name),
      source,
      oneLine(model ?? "inherit"),
      brief(toolList, MAX_TOOLS_CHARS),
      brief(description, MAX_DESCRIPTION_CHARS),
    ];
  });
  io.out(loggable(table([["NAME", "SOURCE", "MODEL", "TOOLS", "DESCRIPTION"], ...rows])));
  for (const one of diagnostics) io.err(`${loggable(formatDiagnostic({ ...one, path: shortPath(one.path, io) }))}\n`);
  return 0;
}
