import { explain } from "../../core/agents/explain.ts";
import { throwErrors } from "../../core/documents/diagnostic.ts";
import { EXIT } from "../../core/runs/events.ts";
import { loggable, safeJson } from "../../core/text/plain.ts";
import { readOptionFlags, readSourceFlags, type SharedFlags } from "../flags.ts";
import type { Io } from "../io.ts";
import { readConfig } from "./agents.ts";

export async function explainType(io: Io, type: string, flags: SharedFlags & { json?: boolean }): Promise<number> {
  const { config, diagnostics, root, home } = await readConfig(flags, io);
  // A run would refuse to start with these errors, so there is nothing to explain.
  throwErrors(diagnostics);
  const options = readOptionFlags(flags, "text");
  const explained = explain(type, options, config, { cwd: readSourceFlags(flags, io).cwd, root, home });
  const { decisions, system_prompt } = explained;
  if (flags.json) io.out(safeJson({ type: explained.type, ...decisions, system_prompt }, 2));
  else io.out(loggable(renderExplanation(explained, io.cwd)));
  return EXIT.success;
}

function renderExplanation({ type, decisions, system_prompt }: ReturnType<typeof explain>, cwd: string): string {
  const rows = Object.entries(decisions).flatMap(([name, { value, from }]) => {
    // An empty list is worth a row only when it means that the agent has no tools.
    if (Array.isArray(value) && !value.length && name !== "tools") return [];
    const shown = [value ?? "none"].flat().join(", ") || "none";
    return `${name.replaceAll("_", " ").padEnd(16)} ${shown.padEnd(24)}  from ${from.replaceAll(`${cwd}/`, "")}\n`;
  });
  return `${type}\n\n${rows.join("")}\nSystem prompt:\n\n${system_prompt}\n`;
}
