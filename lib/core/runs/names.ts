/** The paths and names by which a run finds things, which redaction must leave as they are. */
import type { Definition } from "../definitions/definition.ts";
import type { Hook } from "../hooks/config.ts";
import type { Rule } from "../permissions/rule.ts";
import type { Config } from "./config.ts";
import type { JobRules } from "./job.ts";
import type { Start } from "./start.ts";

export function listNamesInConfig({ definitions, skills, policy, models, mainModel, mcpServers }: Config): unknown[] {
  const { allow, ask, deny, hooks, extraDirs, sandbox } = policy;
  return [
    [models, mainModel, mcpServers, extraDirs, sandbox],
    definitions.map(listNamesInDefinition),
    skills.map(({ names, dir }) => [names, dir]),
    [...allow, ...ask, ...deny].map(listNamesInRule),
    hooks.map(listNamesInHook),
  ];
}

export function listNamesInStart(start: Start, kind: JobRules): unknown[] {
  const { sessionId, root, cwd, home, folder, ownPaths, options, sources, job } = start;
  return [
    [sessionId, root, cwd, home, folder, ownPaths, sources.configRef, sources.script, sources.pluginDirs],
    [sources.reuse, options.model, options.fallbackModels, options.outputs],
    kind.listNames?.(job),
    listNamesInConfig(start.config),
  ];
}

function listNamesInDefinition({ name, path, model, tools, disallowedTools, hooks }: Definition): unknown[] {
  return [name, path, model, [...tools ?? [], ...disallowedTools].map(listNamesInRule), hooks.map(listNamesInHook)];
}

/** A shell rule may hold a real secret. It still matches once redacted, since the model's command is redacted too. */
function listNamesInRule({ tool, specifier, exceptions }: Rule): unknown[] {
  return tool === "Bash" ? [] : [tool, specifier, exceptions];
}

function listNamesInHook({ matcher, if: rule, pluginDir }: Hook): unknown[] {
  return [matcher, rule && listNamesInRule(rule), pluginDir];
}
