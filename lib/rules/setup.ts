/** Reads from a loaded configuration all that bears on what agents can do, and that no call shows. Nothing is run. */
import { join } from "node:path";
import { expandCommandBody } from "../core/commands/template.ts";
import { asFields } from "../core/data.ts";
import { type Definition, GENERAL, locateField } from "../core/definitions/definition.ts";
import type { ServerConfig } from "../core/definitions/mcp_servers.ts";
import type { Hook } from "../core/hooks/config.ts";
import { type Rule, ruleText } from "../core/permissions/rule.ts";
import { matchesLine } from "../core/permissions/shell/shell.ts";
import { absolute } from "../core/tools/target.ts";
import type { LoadedConfig } from "../host/config/load.ts";
import { readLoosely, tryStat } from "../host/files.ts";
import { readJson } from "../host/json_files.ts";
import type { OwnedHook } from "./core/diff_hooks.ts";
import { listSandboxTraits, listSettingTraits } from "./core/setting_traits.ts";
import type { Trait } from "./core/traits.ts";
import { showCommand, showUrl } from "./core/without_secrets.ts";
import { readHookScripts } from "./hook_scripts.ts";
import { namesTool } from "../core/tools/names.ts";
import { respellRule } from "./core/chains.ts";

export interface Setup {
  hooks: OwnedHook[];
  traits: Trait[];
  /** The names that the `owner` of a hook or a trait can have here. */
  owners: string[];
}

const MAIN = "the main agent";

/** `lead` is the definition that runs as the main agent. */
export async function readSetup(loaded: LoadedConfig, lead?: Definition): Promise<Setup> {
  const { config, layers, root, home, sources: { cwd } } = loaded;
  const commands = config.skills.map(({ names: [name = ""] }) => ({
    owner: `/${name}`,
    ...loaded.commands.parse(name),
  }));
  const listOwnHooks = ({ hooks, skills }: Definition): Hook[] => [
    ...hooks,
    ...config.skills.filter(({ names }) => names.some((name) => skills.includes(name))).flatMap((one) =>
      one.hooks ?? []
    ),
  ];
  const owned = [
    ...config.policy.hooks.map((hook) => ({ hook })),
    ...(lead ? listOwnHooks(lead) : []).map((hook) => ({ hook, owner: MAIN })),
    ...config.definitions.flatMap((one) => listOwnHooks(one).map((hook) => ({ hook, owner: `agent ${one.name}` }))),
    ...commands.flatMap(({ owner, command }) => command.hooks.map((hook) => ({ hook, owner }))),
  ];
  const hooks: OwnedHook[] = [];
  for (const one of owned) hooks.push({ ...one, scripts: await readHookScripts(one.hook, loaded) });
  const servers = listServerTraits(loaded);
  const texts = hooks.flatMap((
    { hook, scripts },
  ) => [hook.type === "command" ? hook.command : "", ...scripts.values()]);
  const mentioned = new Set([...texts, ...servers.map(({ fields }) => JSON.stringify(fields))].join(" ").split(/\W/));
  const traits: Trait[] = [
    ...listSettingTraits(layers, { cwd, home, mentioned }),
    ...listSandboxTraits(config.policy.sandbox, layers, root),
    ...servers,
    ...commands.flatMap((command) => listCommandTraits(command, loaded)),
    ...config.definitions.filter(({ isolation }) => isolation).map((definition): Trait => ({
      subject: `isolation of agent ${definition.name}`,
      restricts: true,
      owner: `agent ${definition.name}`,
      origin: locateField(definition, "isolation"),
    })),
    ...(config.namedJobs ?? []).filter(({ problem }) => !problem).map(({ kind, name, path, source }): Trait => ({
      subject: `${kind} ${name}`,
      key: source.replaceAll("\r\n", "\n"),
      isSingle: true,
      origin: `${absolute(path, cwd, home)}:1`,
    })),
  ];
  const owners = [
    MAIN,
    ...config.definitions.map(({ name }) => `agent ${name}`),
    ...commands.map(({ owner }) => owner),
    ...traits.map(({ subject }) => subject),
  ];
  return { hooks, traits, owners };
}

function listServerTraits({ config, serverConfig, project }: LoadedConfig): Trait[] {
  const describe = (name: string, server: ServerConfig, origin: string): Trait => {
    const { command, args = [], url, env = {}, headers = {}, headersHelper, tools, type } = server;
    return {
      subject: `MCP server ${name}`,
      shown: url ? showUrl(url) : showCommand([command ?? type, ...args].join(" ")),
      fields: { command, args, url, env, headers, headersHelper, tools },
      isSingle: true,
      origin,
    };
  };
  const locate = (name: string, { projectDir, pluginDir }: ServerConfig): string => {
    if (!projectDir) return pluginDir ?? "a flag or managed settings";
    const path = join(projectDir, ".mcp.json");
    const { value, lineOf } = readJson(project.onDisk(path), path);
    return `${path}:${lineOf("mcpServers" in asFields(value) ? ["mcpServers", name] : [name])}`;
  };
  return [
    ...config.mcpServers.flatMap((name) => {
      const server = serverConfig({ name });
      return server ? describe(name, server, locate(name, server)) : [];
    }),
    ...config.definitions.flatMap((definition) =>
      definition.mcpServers.filter(({ inline }) => inline).flatMap(({ name }) => {
        const server = serverConfig({ name, inline: { definition: definition.name, owner: definition.name } });
        return server ? describe(name, server, locateField(definition, "mcpServers")) : [];
      })
    ),
  ];
}

function listCommandTraits(
  { owner, path, command }: { owner: string } & ReturnType<LoadedConfig["commands"]["parse"]>,
  { project, config }: LoadedConfig,
): Trait[] {
  const template = expandCommandBody(command, "", {});
  const lines = "parts" in template ? template.parts.flatMap((part) => typeof part === "string" ? [] : part.shell) : [];
  const onDisk = project.onDisk(path);
  const text = tryStat(onDisk)?.isFile ? readLoosely(onDisk) : "";
  const findLine = (line: string): number => text.slice(0, Math.max(0, text.indexOf(line))).split("\n").length;
  const isForUsers = config.skills.some(({ names, invocable }) => `/${names[0]}` === owner && !invocable);
  const field = "disable-model-invocation";
  return [
    ...isForUsers
      ? [{ subject: `${field} of ${owner}`, restricts: true, owner, origin: `${path}:${findLine(field)}` }]
      : [],
    ...command.agent && command.agent !== GENERAL
      ? [{
        subject: `agent of ${owner}`,
        shown: command.agent,
        restricts: true,
        owner,
        origin: `${path}:${findLine("agent:")}`,
      }]
      : [],
    ...command.allowedTools.map((rule) => describeRule(`allowed-tools of ${owner}`, rule)),
    ...command.disallowedTools.map((rule) => ({
      ...describeRule(`disallowed-tools of ${owner}`, rule),
      restricts: true,
      owner,
    })),
    ...lines.map((line) => ({
      subject: `shell lines of ${owner}`,
      shown: showCommand(line),
      key: line,
      origin: `${path}:${findLine(line)}`,
    })),
  ];
}

function describeRule(subject: string, rule: Rule): Trait {
  const { tool, origin } = rule;
  const key = respellRule(rule).replace(/^Bash\(\*\)$/, "Bash");
  const includes = (other: string): boolean => {
    const [{ specifier: wide }, { tool: otherTool, specifier: narrow }] = [splitRuleText(key), splitRuleText(other)];
    if (wide === undefined) return namesTool(tool, otherTool);
    if (tool !== otherTool || narrow === undefined) return false;
    if (tool === "Bash") return matchesLine(wide, narrow);
    return wide.endsWith("/**") && narrow.startsWith(wide.slice(0, -"**".length)) && !narrow.includes("..");
  };
  return { subject, shown: showCommand(ruleText(rule)), key, includes, origin };
}

function splitRuleText(text: string): { tool: string; specifier?: string } {
  const open = text.indexOf("(");
  return open < 0 ? { tool: text } : { tool: text.slice(0, open), specifier: text.slice(open + 1, -1) };
}
