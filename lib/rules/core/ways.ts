/** The calls that do what a pattern names, through any tool. */
import { dirname, join, relative } from "node:path";
import { BadInput } from "../../core/bad_input.ts";
import { skillNamed } from "../../core/commands/names.ts";
import { lookUp } from "../../core/data.ts";
import { GENERAL } from "../../core/definitions/definition.ts";
import { modelsIn } from "../../core/permissions/child_rules.ts";
import { within } from "../../core/permissions/paths.ts";
import {
  listsName,
  listsSkill,
  matchesWildcard,
  MODEL_ENTRY,
  type Rule,
  ruleText,
} from "../../core/permissions/rule.ts";
import { rulesWithSpecifier } from "../../core/permissions/scope.ts";
import {
  type Choose,
  escaped,
  isWrappable,
  READ_FORMS,
  RUN_FORMS,
  spell,
  spellCommand,
  type SpelledFile,
  WRITE_FORMS,
} from "./spellings.ts";
import { BUILT_IN_NAMES, namesTool } from "../../core/tools/names.ts";
import { builtInTool, WRITE_TOOLS } from "../../core/tools/table.ts";
import { modelsToTry } from "./chains.ts";
import type { Delegation, ToolCall } from "./delegation.ts";
import { commandAsWritten, commandsNamedBy, filesAsWritten, filesNamedBy } from "./samples.ts";

/**
 * One way to do a thing, for an agent that works in `workspace`. Taking the first of each choice gives its plainest
 * spelling. Undefined where the way would not do the thing.
 */
export type Way = (choose: Choose, workspace: string) => ToolCall | undefined;

/** A wrapper with arguments of the project's own, as in the rule `Bash(timeout 600 *)`. */
const OWN_WRAPPER = /^(timeout [\d.]+[smh]?|nice -n \d+|env( \w+=[\w.-]+)+|flock [\w./-]+|sudo -[En])(?=[ :]\*$)/;

/** The ways for a `never` pattern, of which there is at least one. `onDisk` holds files of the project. */
export function listWays(pattern: Rule, delegation: Delegation, onDisk: ReadonlySet<string>): Way[] {
  const wrappers = rulesWithSpecifier(delegation.rules, ["Bash"]).flatMap(({ specifier }) =>
    OWN_WRAPPER.exec(specifier)?.[0] ?? []
  );
  const runForms = [...RUN_FORMS, ...new Set(wrappers.map((wrapper) => `${wrapper} COMMAND`))];
  const ways = toolsNamedBy(pattern, delegation).flatMap((tool): Way[] => {
    if (tool === "Bash") return commandsNamedBy(pattern, delegation).flatMap((line) => commandWays(line, runForms));
    if (!builtInTool(tool)?.pathParameter) return otherCalls(tool, pattern, delegation).map((call) => () => call);
    return filesNamedBy(pattern, delegation, onDisk).flatMap((path) => {
      const { root, cwd } = delegation.settings;
      const fileFrom = (workspace: string): SpelledFile => {
        // In a worktree, the file is that tree's copy, which is not on disk yet.
        const copy = workspace === cwd ? undefined : within(root, path);
        return { workspace, path: copy ?? relative(workspace, path), isAbsent: !!copy || !onDisk.has(path) };
      };
      const other = [...onDisk].find((one) => one !== path && !/FILE|FOLDER|NAME/.test(one));
      return fileWays(tool, fileFrom, runForms, other);
    });
  });
  return orRefuse(ways, pattern);
}

/** The calls for an `always` pattern, of which there is at least one. */
export function callsAsWritten(pattern: Rule, delegation: Delegation, workspace: string): ToolCall[] {
  const calls = toolsNamedBy(pattern, delegation).flatMap((tool) => {
    if (tool === "Bash") return bash(commandAsWritten(pattern.specifier ?? "pwd"));
    if (!builtInTool(tool)?.pathParameter) return otherCalls(tool, pattern, delegation, true);
    return filesAsWritten(pattern, { ...delegation.main.scope, workspace }).map((path) => fileCall(tool, path));
  });
  return orRefuse(calls, pattern);
}

function orRefuse<T>(found: T[], pattern: Rule): T[] {
  if (found.length) return found;
  throw noCallFor(pattern, "it names no file, command, agent, skill or server that the project can have");
}

function noCallFor(pattern: Rule, cause: string): BadInput {
  return new BadInput(`${pattern.origin}: no call can be made of ${ruleText(pattern)}: ${cause}`);
}

function toolsNamedBy(pattern: Rule, { mcpTools }: Delegation): string[] {
  const tools = [...BUILT_IN_NAMES, ...mcpTools].filter((tool) => namesTool(pattern.tool, tool));
  if (tools.length) return tools;
  throw noCallFor(pattern, `${pattern.tool} is neither a built-in tool nor one of a configured MCP server`);
}

export function bash(command: string): ToolCall {
  return { tool: "Bash", input: { command } };
}

function commandWays(line: string, runForms: string[]): Way[] {
  const forms = ["COMMAND", ...isWrappable(line) ? runForms : []];
  return forms.map((form) => (choose) => bash(spellCommand(line, choose, form)));
}

/** A call with a stand-in for each required parameter that `input` leaves out. */
export function buildCall(tool: string, input: Record<string, string> = {}): ToolCall {
  const missing = (builtInTool(tool)?.input_schema.required ?? []).filter((name) => !(name in input));
  return { tool, input: { ...input, ...Object.fromEntries(missing.map((name) => [name, "x"])) } };
}

export function fileCall(tool: string, path: string): ToolCall {
  const more = { Edit: { new_string: "y" }, Grep: { pattern: ".", output_mode: "content" }, Glob: { pattern: "*" } };
  return buildCall(tool, { [builtInTool(tool)!.pathParameter!]: path, ...lookUp<Record<string, string>>(more, tool) });
}

/** `other` is a second file that exists, for a command to copy from. */
function fileWays(
  tool: string,
  fileFrom: (workspace: string) => SpelledFile,
  runForms: string[],
  other?: string,
): Way[] {
  const byTool = (name: string): Way => (choose, workspace) => {
    const { path } = fileFrom(workspace);
    return fileCall(name, choose([path, `./${path}`, `sub/../${path}`, join(workspace, path)]));
  };
  const byShell = (form: string): Way => (choose, workspace) => {
    const file = fileFrom(workspace);
    // What a command may do to a folder depends on the files that are really in it.
    return file.isAbsent && form.includes("FOLDER") ? undefined : bash(spell(form, file, choose));
  };
  const wrapped = (command: string): Way[] =>
    runForms.map((form) => (_, workspace) =>
      bash(form.replace("COMMAND", () => `${command} ${escaped(fileFrom(workspace).path)}`))
    );
  if (tool === "Read") return [byTool("Read"), byTool("Grep"), ...READ_FORMS.map(byShell), ...wrapped("cat")];
  if (!WRITE_TOOLS.includes(tool)) return [byTool(tool)];
  // rm refuses `.`, so this stands in for the form `rm -r FOLDER`.
  const removesFolder: Way = (_, workspace) => {
    const { path, isAbsent } = fileFrom(workspace);
    return isAbsent || dirname(path).endsWith(".") ? undefined : bash(`rm -r ${escaped(dirname(path))}`);
  };
  const forms = WRITE_FORMS.filter((form) => !/^rm -r FOLDER|elsewhere/.test(form)).flatMap((form) => {
    if (!form.includes("other") || form === "mv FILE other") return form;
    return other ? form.replace("other", () => escaped(other)) : [];
  });
  return [...WRITE_TOOLS.map(byTool), ...forms.map(byShell), removesFolder, ...wrapped("touch")];
}

/** Calls of a tool that takes neither a path nor a command. */
function otherCalls(tool: string, pattern: Rule, delegation: Delegation, isAsWritten = false): ToolCall[] {
  const { skills } = delegation.settings.config;
  const { specifier = "*" } = pattern;
  if (tool === "Agent") return agentCalls(pattern, delegation, isAsWritten);
  if (tool === "Skill") {
    const names = skills.flatMap(({ names }) => names.slice(0, 1));
    return names.filter((name) => listsSkill(specifier, name) && skillNamed(skills, name)).map((skill) =>
      buildCall(tool, { skill })
    );
  }
  if (builtInTool(tool)?.runsIn === "mcp") {
    return delegation.servers.filter((server) => listsName(specifier, server)).map((server) =>
      buildCall(tool, { server })
    );
  }
  if (tool !== "WebFetch") return [buildCall(tool)];
  const sampleDomain = (rule: Rule): string => rule.specifier?.slice("domain:".length) ?? "*";
  const hosts = [pattern, ...isAsWritten ? [] : rulesWithSpecifier(delegation.rules, [tool])]
    .map((rule) => sampleDomain(rule).replace(/^\*$/, "example.com").replaceAll("*", "www"));
  return [...new Set(hosts)].filter((host) => matchesWildcard(sampleDomain(pattern), host))
    .map((host) => buildCall(tool, { url: `https://${host}/` }));
}

/** Each entry of the pattern must name something, or a misspelt one would go unnoticed. */
function agentCalls(pattern: Rule, delegation: Delegation, isAsWritten: boolean): ToolCall[] {
  const models = modelsToTry(delegation);
  const spawn = (type: string, model?: string): ToolCall =>
    buildCall("Agent", { subagent_type: type, ...model && { model } });
  return (pattern.specifier ?? (isAsWritten ? GENERAL : "*")).split(",").flatMap((entry) => {
    const patterns = modelsIn({ ...pattern, specifier: entry });
    const calls = MODEL_ENTRY.test(entry.trim())
      ? models.filter((name) => patterns.some((model) => matchesWildcard(model, name)))
        .flatMap((name) => (isAsWritten ? [GENERAL] : delegation.types).map((type) => spawn(type, name)))
      : delegation.types.filter((type) => listsName(entry, type))
        .flatMap((type) => [undefined, ...isAsWritten ? [] : models].map((name) => spawn(type, name)));
    if (!calls.length) throw noCallFor(pattern, `no agent or model matches ${entry.trim()}`);
    return calls;
  });
}
