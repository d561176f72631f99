import { BadInput } from "../../core/bad_input.ts";
import { decode, decodeStrictly } from "../../core/text/decode.ts";
import { statOf } from "../files.ts";

/**
 * Throws `BadInput` if a file in `dirs` that fits `glob` has a path that is not UTF-8, and so cannot be opened. Deno's
 * own listing changes such a name or leaves it out, so `find` is asked.
 */
export function requireUtf8Names(dirs: readonly string[], glob: string, depth = 12): void {
  const present = dirs.filter((dir) => statOf(dir)?.isDirectory);
  if (!present.length) return;
  const pruned = ["(", "-name", ".git", "-o", "-name", "node_modules", ")", "-prune", "-o"];
  const { stdout } = new Deno.Command("/bin/sh", {
    args: ["-c", 'exec find -L "$@"', "sh", ...present, "-maxdepth", `${depth}`, ...pruned, "-iname", glob, "-print"],
    env: { LC_ALL: "C" },
    clearEnv: true,
    stdin: "null",
    stderr: "null",
  }).outputSync();
  if (decodeStrictly(stdout) !== undefined) return;
  const path = decode(stdout).split("\n").find((line) => line.includes("\ufffd"));
  throw new BadInput(`${path}: its name is not UTF-8, so it cannot be read; rename it`);
}
