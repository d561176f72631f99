import { covers, type PathPattern } from "../permissions/paths.ts";

/** An imported file in the instructions that agents start with. */
export interface Import {
  /** Its absolute path, and the one that it links to. */
  paths: string[];
  /** Its whole part of the instructions. */
  text: string;
}

/** `instructions` without the imports that one agent's own `Read` rules forbid. */
export function withoutImports(instructions: string, imports: readonly Import[], hide: readonly PathPattern[]): string {
  return imports.filter(({ paths }) => paths.some((path) => covers(hide, path)))
    .reduce((rest, { text }) => rest.replace(`\n\n${text}`, ""), instructions);
}
