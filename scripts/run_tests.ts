/**
 * Runs the unit tests, and passes its arguments on to `deno test`. Tests of the code that talks to model APIs, clouds,
 * forges and collectors get the network for loopback only, so that a broken guard reaches nobody.
 *
 * The others need `--allow-all`, which cannot be combined with a limit on the network. With less, Deno refuses `/proc`,
 * which locks, the clean-up of processes and the sandbox read. So they get a network namespace with only loopback,
 * where this user can make one, as in CI. Only the few that install a package are left the network.
 */
import config from "../deno.json" with { type: "json" };

const LOOPBACK_ONLY = [
  "lib/cli/commands/doctor_test.ts",
  "lib/cli/commands/post_test.ts",
  "lib/cli/provider_errors_test.ts",
  "lib/doctor/core/round_trip_test.ts",
  "lib/forge",
  "lib/host/providers",
  "lib/run/tracing_test.ts",
  "lib/session/hooks_test.ts",
  "lib/testing/handlers_test.ts",
];

const INSTALLING = [
  "lib/host/mcp/servers_test.ts",
  "lib/run/sdk_events_test.ts",
  "lib/run/streamed/protocol_test.ts",
  "lib/run/streamed/sdk_client_test.ts",
  "scripts",
];
const NAMESPACE = ["unshare", "--net", "sh", "-ec", 'ip link set lo up; exec "$@"', "-"];

async function run(argv: string[], output: "inherit" | "null" = "inherit"): Promise<number> {
  return (await new Deno.Command("env", { args: argv, stdout: output, stderr: output }).spawn().status).code;
}

const test = [Deno.execPath(), "test", "--no-check", "--parallel", ...Deno.args];
// `--ignore` replaces the configuration's own list.
const others = [...test, "--allow-all", `--ignore=${[...config.exclude, ...LOOPBACK_ONLY, ...INSTALLING].join()}`];
const hasNamespace = await run([...NAMESPACE, "true"], "null") === 0;
const codes = [
  await run([...test, "--permission-set=loopback", ...LOOPBACK_ONLY]),
  await run([...test, "--allow-all", ...INSTALLING]),
  // Their packages are fetched while there is a network.
  await run([...others, "--no-run"]),
  await run([...hasNamespace ? NAMESPACE : [], ...others]),
];
Deno.exitCode = codes.find(Boolean) ?? 0;
