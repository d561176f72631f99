import { dirname } from "node:path";

/** The root of the checkout. */
export const ROOT: string = dirname(import.meta.dirname!);

/** Runs a program to its end and returns its output. Throws if it fails. */
export async function sh(program: string, args: string[], options: Deno.CommandOptions = {}): Promise<string> {
  const { success, code, stdout } = await new Deno.Command(program, {
    args,
    stdout: "piped",
    stderr: "inherit",
    ...options,
  }).output();
  const text = new TextDecoder().decode(stdout);
  if (!success) throw new Error(`${program} ${args.join(" ")} exited with ${code}\n${text}`);
  return text;
}
