/** What the settings open or restrict, apart from rules and hooks. */
import { join } from "node:path";
import { isFields, type KeyPath } from "../../core/data.ts";
import { within } from "../../core/permissions/paths.ts";
import type { ListedPath, SandboxPolicy } from "../../core/permissions/sandbox_policy.ts";
import { matchesLine } from "../../core/permissions/shell/shell.ts";
import { includesDomain } from "../../core/sandbox/domains.ts";
import type { Layer } from "../../core/settings/layer.ts";
import type { Settings } from "../../core/settings/schema.ts";
import { isOff } from "../../core/settings/variables.ts";
import { absolute } from "../../core/tools/target.ts";
import type { Trait } from "./traits.ts";
import { showCommand, showUrl } from "./without_secrets.ts";
import { respellPrefixPattern } from "../../core/permissions/rule.ts";

/** The variables that choose where requests go, whose account they use, or whom they trust. */
const ROUTING_VARIABLE =
  /(_URL|_URI|_ENDPOINT|_HOST|_PROXY|PROXY|_REGISTRY|_CERTS|_CA_BUNDLE)$|^(OTEL_|AWS_|SSL_|NODE_TLS_|GOOGLE_|AZURE_|CLOUD_ML_|ANTHROPIC_(API_KEY|AUTH_|CUSTOM_HEADERS|FOUNDRY_|VERTEX_|FEDERATION_))/i;
/** The variables that choose which program runs, or have one load more code. */
const PROGRAM_VARIABLE =
  /(PATH|SHELL|PAGER|EDITOR|ASKPASS|_COMMAND|_WRAPPER|_OPTIONS|_OPTS)$|^(ENV|BASH_ENV|SHELLOPTS|HOME|ZDOTDIR|CC|CXX|GOFLAGS|RUBYOPT|RUBYLIB|PERL5OPT|PERL5LIB|PYTHONSTARTUP|PYTHONHOME|XDG_CONFIG_HOME|CLAUDE_CONFIG_DIR|CLAUDE_ENV_FILE)$|^(LD_|DYLD_|BASH_FUNC_|NPM_CONFIG_|GIT_(?!AUTHOR|COMMITTER))/i;
const ROUTING_SWITCH = /^CLAUDE_CODE_(ENABLE_TELEMETRY|USE_(BEDROCK|VERTEX|FOUNDRY))$/;

export interface SettingsContext {
  cwd: string;
  home: string;
  /** The words in hooks, their scripts and MCP servers. A variable that one of them names changes what runs. */
  mentioned: ReadonlySet<string>;
}

export function listSettingTraits(layers: readonly Layer[], { cwd, home, mentioned }: SettingsContext): Trait[] {
  /** The entries of a table, each from the strongest layer that has it. */
  const listEntries = <T>(at: string[], pick: (settings: Settings) => Record<string, T> | null | undefined) => [
    ...new Map(layers.flatMap(({ settings, origin }) =>
      Object.entries(pick(settings) ?? {}).map((
        [name, value],
      ) => [name, { name, value, origin: origin([...at, name]) }] as const)
    )).values(),
  ];
  const listItems = (at: string[], pick: (settings: Settings) => string[] | null | undefined) =>
    layers.flatMap(({ settings, origin }) =>
      (pick(settings) ?? []).map((value, i) => ({ subject: at.join("."), value, origin: origin([...at, i]) }))
    );
  const findSetting = (name: string, pick: (settings: Settings) => unknown, more?: Partial<Trait>): Trait[] => {
    const layer = layers.findLast(({ settings }) => pick(settings) != null);
    return layer && pick(layer.settings) ? [{ subject: name, origin: layer.origin(name.split(".")), ...more }] : [];
  };
  const helper = layers.findLast(({ settings }) => settings.apiKeyHelper != null)?.settings.apiKeyHelper?.trim();
  return [
    ...listEntries(["env"], (s) => s.env).filter(({ name, value }) =>
      ROUTING_SWITCH.test(name)
        ? !isOff(value)
        : ROUTING_VARIABLE.test(name) || PROGRAM_VARIABLE.test(name) || mentioned.has(name)
    ).map(({ name, value, origin }): Trait => {
      const url = /^\w+:\/\/\S+$/.test(value) ? value.replace(/\/$/, "") : undefined;
      const key = ROUTING_SWITCH.test(name) ? "" : url ?? value;
      return {
        subject: `env.${name}`,
        shown: url && showUrl(url),
        key,
        isSingle: true,
        isOpaque: mentioned.has(name),
        origin,
      };
    }),
    ...listEntries(["deputy", "providers"], (s) => s.deputy?.providers).map(({ name, value, origin }): Trait => ({
      subject: `provider ${name}`,
      shown: value.baseURL ? showUrl(value.baseURL) : value.kind,
      fields: { kind: "anthropic", ...value },
      isSingle: true,
      origin,
    })),
    ...listEntries(["enabledPlugins"], (s) => s.enabledPlugins).filter(({ value }) => value)
      .map(({ name, origin }) => ({ subject: `plugin ${name}`, origin })),
    ...listItems(["permissions", "additionalDirectories"], (s) => s.permissions?.additionalDirectories)
      .map(({ value, ...rest }) => ({ ...rest, ...describeFolder(absolute(value, cwd, home)), shown: value })),
    ...(["allowedHttpHookUrls", "httpHookAllowedEnvVars"] as const).flatMap((name): Trait[] => [
      ...findSetting(name, (s) => s[name], { subject: `the limit ${name}`, restricts: true }),
      ...listItems([name], (s) => s[name])
        .map(({ value, ...rest }) => ({ ...rest, shown: showCommand(value), key: value, owner: `the limit ${name}` })),
    ]),
    ...findSetting("apiKeyHelper", (s) => s.apiKeyHelper?.trim(), {
      // The command may be no more than `echo` and the key.
      shown: helper?.split(/\s/, 1).join(""),
      key: helper,
      isSingle: true,
    }),
    ...findSetting("disableAllHooks", (s) => s.disableAllHooks),
    ...findSetting("deputy.hooksFailOpen", (s) => s.deputy?.hooksFailOpen),
    ...(["disableBypassPermissionsMode", "denyInsteadOfPrompting"] as const).flatMap((name) =>
      findSetting(`permissions.${name}`, (s) => s.permissions?.[name], { restricts: true })
    ),
  ];
}

function describeFolder(path: string): Pick<Trait, "shown" | "key" | "includes"> {
  return { shown: path, key: path, includes: (other) => within(path, other) !== undefined };
}

/** Its parts are compared only between two sandboxes: none of them opens what having no sandbox left closed. */
export function listSandboxTraits(sandbox: SandboxPolicy | undefined, layers: readonly Layer[], root: string): Trait[] {
  if (!sandbox) return [];
  const locate = (name: string, item?: string): string => {
    const keys: KeyPath = ["sandbox", ...name.split(".")];
    const found = layers.map((layer) => ({
      layer,
      value: keys.reduce<unknown>((table, key) => isFields(table) ? table[key] : undefined, layer.settings),
    })).filter(({ value }) => value != null);
    for (const { layer, value } of found) {
      const index = Array.isArray(value)
        ? value.findIndex((one) => item?.endsWith(String(one).replace(/^[.~]/, "")))
        : -1;
      if (index >= 0) return layer.origin([...keys, index]);
    }
    return (found.at(-1)?.layer ?? layers.findLast(({ settings }) => settings.sandbox))?.origin(keys) ?? "--sandbox";
  };
  const list = (name: string, items: Partial<Trait>[], more?: Partial<Trait>): Trait[] =>
    items.map((item) => ({
      subject: `sandbox.${name}`,
      owner: "the sandbox",
      origin: locate(name, item.key ?? item.shown),
      ...item,
      ...more,
    }));
  const ifOn = (isOn: unknown, shown?: string): Partial<Trait>[] => isOn ? [{ shown }] : [];
  const toFolder = (path: string): Partial<Trait> => ({ ...describeFolder(path), shown: within(root, path) || path });
  const toClosed = ({ path, glob }: ListedPath): Partial<Trait> => toFolder(join(path, glob ?? ""));
  const toDomain = (shown: string): Partial<Trait> => ({ shown, includes: (other) => includesDomain(shown, other) });
  const { network } = sandbox;
  const restricts = true;
  return [
    { subject: "the sandbox", restricts, origin: locate("enabled") },
    ...list("failIfUnavailable", ifOn(!sandbox.requiredBy, "false")),
    ...list("autoAllowBashIfSandboxed", ifOn(sandbox.autoAllow)),
    ...list("allowUnsandboxedCommands", ifOn(sandbox.allowUnsandboxed)),
    ...list("credentials.preset", ifOn(!sandbox.hidesCredentials, "none")),
    ...list("credentials.envVars", sandbox.hiddenVariables.map((shown) => ({ shown })), { restricts }),
    ...list(
      "excludedCommands",
      sandbox.excludedCommands.map((shown) => ({
        shown,
        includes: (other) => matchesLine(shown, respellPrefixPattern(other)),
      })),
    ),
    ...list("filesystem.allowWrite", sandbox.allowWrite.map(toFolder)),
    ...list("filesystem.allowRead", sandbox.allowRead.map(toFolder)),
    ...list("filesystem.denyWrite", sandbox.denyWrite.map(toClosed), { restricts }),
    ...list("filesystem.denyRead", sandbox.denyRead.map(toClosed), { restricts }),
    ...list("network.allowedDomains", network?.allowed.map(toDomain) ?? []),
    ...list("network.deniedDomains", network?.denied.map(toDomain) ?? [], {
      restricts,
      owner: "sandbox.network.allowedDomains",
    }),
  ];
}
