import type { Io } from "./io.ts";

/** Whether what is printed on stdout may have colour. */
export function showsColour({ isProcess, env }: Io): boolean {
  return isProcess && Deno.stdout.isTerminal() && env.TERM !== "dumb" && !env.NO_COLOR;
}
