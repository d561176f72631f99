import { BadInput } from "../../core/bad_input.ts";
import type { Target } from "../../forge/target.ts";
import type { Forge } from "../../forge/forge.ts";
import { connectTo } from "../../forge/forges.ts";
import { Network } from "../../host/providers/network.ts";
import type { Io } from "../io.ts";
import { onStop } from "../stop.ts";

/** How long requests may go on after a signal or the time limit. */
interface Patience {
  graceMs?: number;
  /** That time counts from now. */
  isEnding?: boolean;
}

/** Lends `use` the target's pull request. */
export async function withForge<T>(
  target: Target,
  io: Io,
  use: (forge: Forge) => Promise<T>,
  { graceMs = 0, isEnding }: Patience = {},
): Promise<T> {
  const { number, tokenVariable } = target;
  const token = io.env[tokenVariable]?.trim();
  if (!number) throw new BadInput("this job belongs to no pull request; pass --number N");
  if (!token) throw new BadInput(`${tokenVariable} is not set`);
  if (!/^[!-~]+$/.test(token)) throw new BadInput(`${tokenVariable} has a space or a character that no token has`);
  const network = new Network(io.env);
  const controller = new AbortController();
  let timer: ReturnType<typeof setTimeout> | undefined;
  const windDown = (): void => void (timer ??= setTimeout(() => controller.abort(), graceMs));
  if (isEnding) windDown();
  // A pull request is another reader than stdout's.
  const stopListening = onStop((stop) => stop !== "SIGPIPE" && windDown());
  try {
    const fetch = io.forgeFetch ?? network.fetch;
    return await use(await connectTo({ target, token, env: io.env, fetch, signal: controller.signal }, number));
  } finally {
    clearTimeout(timer);
    stopListening();
    network.close();
  }
}
