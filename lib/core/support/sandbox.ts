import { type Row, rows } from "./row.ts";

/** The keys inside `sandbox`. Those that are only warned about would loosen it, or act only on macOS. */
export const SANDBOX_ROWS: Record<string, Row> = {
  ...rows(
    "honoured",
    `sandbox sandbox.enabled sandbox.failIfUnavailable sandbox.autoAllowBashIfSandboxed
    sandbox.allowUnsandboxedCommands sandbox.excludedCommands sandbox.allowManagedExcludedCommandsOnly
    sandbox.bwrapPath sandbox.socatPath
    sandbox.filesystem sandbox.filesystem.allowWrite sandbox.filesystem.denyWrite sandbox.filesystem.allowRead
    sandbox.filesystem.denyRead sandbox.filesystem.allow sandbox.filesystem.deny sandbox.filesystem.ask
    sandbox.filesystem.allowManagedReadPathsOnly
    sandbox.network sandbox.network.allowedDomains sandbox.network.deniedDomains sandbox.network.deny
    sandbox.network.ask sandbox.network.strictAllowlist sandbox.network.allowManagedDomainsOnly
    sandbox.credentials sandbox.credentials.preset sandbox.credentials.files sandbox.credentials.envVars`,
  ),
  ...rows("refused", `sandbox.network.httpProxyPort sandbox.network.socksProxyPort`, { needs: ["sandbox"] }),
  ...rows(
    "warned",
    `sandbox.ignoreViolations sandbox.enableWeakerNestedSandbox sandbox.allowNestedUserNamespaces sandbox.limits
    sandbox.filesystem.disabled sandbox.network.covers sandbox.network.allow sandbox.network.allowUnixSockets
    sandbox.network.allowAllUnixSockets sandbox.network.allowLocalPorts sandbox.network.trustGitOverSsh
    sandbox.network.tlsTerminate sandbox.credentials.allowPlaintextInject sandbox.credentials.awsPairs
    sandbox.credentials.sigv4`,
    { harmless: [false, [], {}, "all", "commands"] },
  ),
  ...rows(
    "inert",
    `sandbox.allowNewRepositories sandbox.enableWeakerNetworkIsolation sandbox.allowAppleEvents sandbox.ripgrep
    sandbox.network.allowLocalBinding sandbox.network.allowMachLookup`,
  ),
};
