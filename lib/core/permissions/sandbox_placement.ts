import type { Fields } from "../data.ts";
import type { Shell } from "./shell/shell.ts";
import type { SandboxPolicy } from "./sandbox_policy.ts";

/** Where a shell line runs: `inside` the sandbox, or outside because the settings exclude it or the call asks for that. */
export type Placement = "inside" | "excluded" | "askedOutside";

export function choosePlacement(shell: Shell, input: Fields, { excludedCommands }: SandboxPolicy): Placement {
  if (isExcluded(shell, excludedCommands)) return "excluded";
  return input.dangerouslyDisableSandbox === true ? "askedOutside" : "inside";
}

/** Every part must match. A redirection or a `cd` would act outside too, so it keeps the line inside. */
function isExcluded({ opaque, commands, redirects, rules }: Shell, specifiers: readonly string[]): boolean {
  return !opaque && !redirects.length && commands.length > 0 &&
    commands.every((command) =>
      !command.cdPaths.flat().length && specifiers.some((specifier) => rules.certainlyMatches(specifier, command))
    );
}
