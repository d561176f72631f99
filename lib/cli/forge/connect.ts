import { BadInput } from "../../core/bad_input.ts";
import type { Target } from "../../forge/target.ts";
import type { Forge } from "../../forge/forge.ts";
import { connectTo } from "../../forge/forges.ts";
import { Network } from "../../host/providers/network.ts";
import type { Io } from "../io.ts";
import { onStop } from "../stop.ts";

/** Lends `use` the target's pull request. A signal or the time limit that comes meanwhile ends its requests. */
export async function withForge<T>(target: Target, io: Io, use: (forge: Forge) => Promise<T>): Promise<T> {
  const { number, tokenVariable } = target;
  const token = io.env[tokenVariable]?.trim();
  if (!number) throw new BadInput("this job belongs to no pull request; pass --number N");
  if (!token) throw new BadInput(`${tokenVariable} is not set`);
  if (!/^[!-~]+$/.test(token)) throw new BadInput(`${tokenVariable} has a space or a character that no token has`);
  const network = new Network(io.env);
  const controller = new AbortController();
  // A pull request is another reader than stdout's.
  const stopListening = onStop((stop) => stop !== "SIGPIPE" && controller.abort());
  try {
    const fetch = io.forgeFetch ?? network.fetch;
    return await use(await connectTo({ target, token, env: io.env, fetch, signal: controller.signal }, number));
  } finally {
    stopListening();
    network.close();
  }
}
