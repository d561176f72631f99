/**
 * Runs the unit tests, and passes its arguments on to `deno test`. Tests of the code that talks to model APIs, clouds,
 * forges and collectors get the network for loopback only, so that a broken guard reaches nobody.
 *
 * The others need `--allow-all`, which cannot be combined with a limit on the network. With less, Deno refuses `/proc`,
 * which locks, the clean-up of processes and the sandbox read.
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

const GROUPS = [
  ["--permission-set=loopback", ...LOOPBACK_ONLY],
  // `--ignore` replaces the configuration's own list.
  ["--allow-all", `--ignore=${[...config.exclude, ...LOOPBACK_ONLY].join()}`],
];

for (const group of GROUPS) {
  const args = ["test", "--no-check", "--parallel", ...Deno.args, ...group];
  const { code } = await new Deno.Command(Deno.execPath(), { args }).spawn().status;
  Deno.exitCode ||= code;
}
