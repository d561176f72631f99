import { compareText } from "../data.ts";
import type { Diagnostic } from "../documents/diagnostic.ts";
import type { Definition } from "./definition.ts";

/** Picks one definition per name. A later layer shadows an earlier one; within a layer the first by path wins. */
export function chooseDefinitions(
  layers: readonly Definition[][],
): { definitions: Definition[]; diagnostics: Diagnostic[] } {
  const chosen = new Map<string, Definition>();
  const diagnostics: Diagnostic[] = [];
  const warnUnused = (unused: Definition, code: string, message: string, fix?: string): void => {
    if (unused.source === "bundled") return;
    diagnostics.push({ path: unused.path, line: unused.lines.name ?? 1, severity: "warning", code, message, fix });
  };
  for (const layer of layers) {
    const inLayer = new Map<string, Definition>();
    for (const definition of layer.toSorted((a, b) => compareText(a.path, b.path))) {
      const { name } = definition;
      const first = inLayer.get(name);
      if (first) {
        warnUnused(definition, "duplicate-name", `the name ${name} is taken by ${first.path}`, "rename one of them");
      } else inLayer.set(name, definition);
    }
    for (const [name, definition] of inLayer) {
      const earlier = chosen.get(name);
      if (earlier) warnUnused(earlier, "shadowed", `${name} is shadowed by ${definition.path}`);
      chosen.set(name, definition);
    }
  }
  return { definitions: [...chosen.values()].sort((a, b) => compareText(a.name, b.name)), diagnostics };
}
