/** What a model is told about the sandbox. */
import type { Move, SandboxPlan, SandboxRefusals } from "./plan.ts";
import type { SandboxPolicy } from "../permissions/sandbox_policy.ts";
import type { FlatSchema } from "../tools/specs.ts";

/** How programs word the errors that the sandbox causes. */
const WRITE_ERROR = /read-only file system|EROFS|resource busy|EBUSY/i;
const READ_ERROR = /permission denied|EACCES/i;
const SOCKET_ERROR = /operation not permitted|EPERM|EAFNOSUPPORT|address family not supported/i;
const NETWORK_ERROR =
  /resolve host|name resolution|getaddrinfo|EAI_AGAIN|unreachable|ENETUNREACH|ECONNREFUSED|connection refused|(n't|not|failed to) connect/i;

function describeNetwork({ network }: Pick<SandboxPlan, "network">): string {
  return network
    ? `The network reaches only ${network.allowed.join(", ")}, through the proxy in HTTPS_PROXY.`
    : "There is no network.";
}

/** `Bash` as a request carries it when commands are sandboxed. */
export function sandboxedBash(
  { description, input_schema }: { description: string; input_schema: FlatSchema },
  policy: SandboxPolicy,
  mayNotEdit: boolean,
): { description: string; input_schema: FlatSchema } {
  const { excludedCommands, allowUnsandboxed } = policy;
  const sentences = [
    description,
    "Commands run in a sandbox.",
    mayNotEdit ? "The workspace is read-only; write to $TMPDIR." : "They can write to the workspace and $TMPDIR.",
    describeNetwork(policy),
    ...excludedCommands.length ? [`A line of only these runs outside it: ${excludedCommands.join(", ")}.`] : [],
  ];
  const dangerouslyDisableSandbox = {
    type: "boolean",
    description: "Run outside the sandbox; only for a command that a rule allows",
  } as const;
  return {
    description: sentences.join(" "),
    input_schema: allowUnsandboxed
      ? { ...input_schema, properties: { ...input_schema.properties, dangerouslyDisableSandbox } }
      : input_schema,
  };
}

/** For the model and the user alike. */
export function describeMove({ path, to }: Move): string {
  return `The sandbox moved ${path} to ${to}: it appeared while a command ran, and no command may make it.`;
}

/** What the sandbox refused a command. The kernel keeps no list, so the command's error text is searched too. */
export function refusalNote(
  { text, isError, refusals }: { text: string; isError?: boolean; refusals?: SandboxRefusals },
  plan: SandboxPlan,
): string | undefined {
  const { hosts = [], moved = [] } = refusals ?? {};
  const failedWith = (error: RegExp): boolean => !!isError && error.test(text);
  // In a hidden folder that has a readable part, the rest looks missing.
  const namesHidden = !!isError && plan.hidden.some((path) => text.includes(`${path}/`));
  const writable = [...plan.writable, "$TMPDIR"].join(", ");
  const sentences = [
    hosts.length > 0 && `The sandbox refused connections to ${hosts.join(", ")}. ${describeNetwork(plan)}`,
    ...moved.map(describeMove),
    failedWith(WRITE_ERROR) &&
    `The sandbox refuses writes outside ${writable}, and to git's hooks and config, .claude, .mcp.json and files that rules protect.`,
    (failedWith(READ_ERROR) || namesHidden) &&
    "The sandbox refuses reads of credentials and of files that rules protect.",
    failedWith(SOCKET_ERROR) && "The sandbox refuses Unix sockets and privileged operations.",
    !hosts.length && failedWith(NETWORK_ERROR) && `The sandbox refuses outside connections. ${describeNetwork(plan)}`,
  ].filter(Boolean);
  return sentences.length ? `[${sentences.join(" ")}]` : undefined;
}
