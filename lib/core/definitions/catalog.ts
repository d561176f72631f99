import { compareText } from "../data.ts";
import type { Diagnostic } from "../diagnostic.ts";
import type { Definition } from "./definition.ts";

/** Picks one definition per name. A later layer shadows an earlier one; within a layer the first by path wins. */
export function chooseDefinitions(
  layers: readonly Definition[][],
): { definitions: Definition[]; diagnostics: Diagnostic[] } {
  const chosen = new Map<string, Definition>();
  const diagnostics: Diagnostic[] = [];
  const lose = (loser: Definition, code: string, message: string, fix?: string): void => {
    if (loser.source === "bundled") return;
    diagnostics.push({ path: loser.path, line: loser.lines.name ?? 1, severity: "warning", code, message, fix });
  };
  for (const layer of layers) {
    const own = new Map<string, Definition>();
    for (const definition of layer.toSorted((a, b) => compareText(a.path, b.path))) {
      const { name } = definition;
      const first = own.get(name);
      if (first) lose(definition, "duplicate-name", `the name ${name} is taken by ${first.path}`, "rename one of them");
      else own.set(name, definition);
    }
    for (const [name, definition] of own) {
      const earlier = chosen.get(name);
      if (earlier) lose(earlier, "shadowed", `${name} is shadowed by ${definition.path}`);
      chosen.set(name, definition);
    }
  }
  return { definitions: [...chosen.values()].sort((a, b) => compareText(a.name, b.name)), diagnostics };
}
