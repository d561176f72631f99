import { BadInput } from "../../core/bad_input.ts";
import { formatDiagnostic, isError } from "../../core/documents/diagnostic.ts";
import { explain } from "../../core/agents/explain.ts";
import { optionsOf, type SharedFlags, sourcesOf } from "../flags.ts";
import type { Io } from "../io.ts";
import { loggable, safeJson } from "../text.ts";
import { readConfig } from "./agents.ts";

export async function explainType(io: Io, type: string, flags: SharedFlags & { json?: boolean }): Promise<number> {
  const { config, diagnostics, root, home } = await readConfig(flags, io);
  // A run would refuse to start with these errors, so there is nothing to explain.
  if (diagnostics.some(isError)) throw new BadInput(diagnostics.filter(isError).map(formatDiagnostic).join("\n"));
  const { decisions, ...rest } = explain(type, optionsOf(flags, "text"), config, {
    cwd: sourcesOf(flags, io).cwd,
    root,
    home,
  });
  const rows = Object.entries(decisions).filter(([name, { value }]) =>
    name === "tools" || !Array.isArray(value) || value.length
  )
    .map(([name, { value, from }]) => {
      const shown = [value ?? "none"].flat().join(", ") || "none";
      return `${name.replaceAll("_", " ").padEnd(16)} ${shown.padEnd(24)}  from ${from.replaceAll(`${io.cwd}/`, "")}\n`;
    });
  io.out(
    flags.json
      ? safeJson({ type: rest.type, ...decisions, system_prompt: rest.system_prompt }, 2)
      : loggable(`${rest.type}\n\n${rows.join("")}\nSystem prompt:\n\n${rest.system_prompt}\n`),
  );
  return 0;
}
