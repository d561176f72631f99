import type { Io } from "./io.ts";

/**
 * Whether what is printed on stdout may have colour.
 *
 * @variable `NO_COLOR` turns colour off.
 */
export function showsColour({ isProcess, env }: Io): boolean {
  return isProcess && Deno.stdout.isTerminal() && env.TERM !== "dumb" && !env.NO_COLOR;
}
