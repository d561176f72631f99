/** The properties of `deputy test`. This is loaded, and fast-check with it, only where there is a properties file. */
import { Command, CommanderError } from "npm:commander@15.1.0";
import { relative } from "node:path";
import { BadInput } from "../../core/bad_input.ts";
import { parseYaml } from "../../core/documents/yaml.ts";
import { rulesWithSpecifier } from "../../core/permissions/scope.ts";
import type { Sources } from "../../core/runs/options.ts";
import { JOB_KINDS } from "../../job_kinds.ts";
import { parseProperties, type Property } from "../../rules/core/property.ts";
import { readText } from "../../host/files.ts";
import { checkProperty } from "../../rules/check.ts";
import { Decider } from "../../rules/decider.ts";
import { GuardRunner } from "../../rules/guard_runner.ts";
import { inspectConfig } from "../../run/with_config.ts";
import { addFlags, nonEmpty, readOptionFlags, readSourceFlags, type SharedFlags } from "../flags.ts";
import type { TestCase } from "../../review/formats/junit.ts";
import type { Io } from "../io.ts";
import { shortPath } from "../text.ts";
import type { PropertyFile } from "./property_files.ts";

const SEEDS = 2 ** 31;

export interface PropertyTest {
  name: string;
  property: Property;
  project: string;
}

interface LoadedProject {
  decider: Decider;
  sources: Sources;
}

export function readProperties(files: readonly PropertyFile[], io: Io): PropertyTest[] {
  return files.flatMap(({ path, project }) => {
    const shown = relative(io.cwd, path);
    return parseProperties(parseYaml(readText(path, shown), shown)).map((property) => ({
      name: property.name,
      property,
      project,
    }));
  });
}

/** Each result's `output` says what the check left out. */
export async function checkProperties(
  tests: readonly PropertyTest[],
  seed = Math.floor(Math.random() * SEEDS),
  io: Io,
): Promise<TestCase[]> {
  const projects = new Map<string, LoadedProject>();
  const results: TestCase[] = [];
  for (const test of tests) {
    const key = JSON.stringify([test.project, test.property.args]);
    const { decider, sources } = projects.get(key) ?? await loadProject(test, io);
    projects.set(key, { decider, sources });
    const { property } = test;
    const { failure, broken } = property.hooks
      ? await inspectConfig(
        sources,
        io.env,
        JOB_KINDS,
        (loaded) =>
          GuardRunner.use(decider, loaded, io.env, async (guards) => ({
            failure: await checkProperty(property, decider, seed, guards),
            broken: [...guards.broken],
          })),
      )
      : { failure: await checkProperty(property, decider, seed), broken: [] };
    const { mcpServers, definitions, policy } = decider.settings.config;
    const hasServers = [{ mcpServers }, ...definitions].some(({ mcpServers }) => mcpServers.length);
    const notes = [
      property.hooks
        ? `With hooks: true, PreToolUse command hooks were run, and no call was made. Seed: ${seed}.`
        : `Properties were checked against the rules alone: hooks are not run. Seed: ${seed}.`,
      ...broken.map((origin) => `The hook at ${shortPath(origin, io)} crashed or timed out.`),
      ...hasServers ? ["MCP servers are not started: each is taken to have the tools that rules name."] : [],
      ...rulesWithSpecifier(policy.allow, ["Skill"]).length
        ? ["What a skill's allowed-tools would add is not tried."]
        : [],
      ...policy.sandbox ? ["The sandbox is taken to work. What it would refuse an allowed command is not tried."] : [],
    ];
    results.push({
      name: test.name,
      failure,
      output: notes.join("\n"),
    });
  }
  return results;
}

/** Loads the project as `deputy run` would with the property's `args`. */
async function loadProject({ property, project }: PropertyTest, io: Io): Promise<LoadedProject> {
  const command = addFlags(new Command(), "config", "rules", "tools").option("--agent <type>", "", nonEmpty)
    .helpOption(false).exitOverride().configureOutput({ writeErr: () => {} });
  try {
    const flags = command.parse(property.args, { from: "user" }).opts<SharedFlags>();
    const options = readOptionFlags(flags, "text");
    const sources = readSourceFlags(flags, { ...io, cwd: project });
    return { decider: await Decider.load(sources, options, io.env, JOB_KINDS), sources };
  } catch (error) {
    const isAboutArgs = error instanceof CommanderError ||
      (error instanceof BadInput && error.message.startsWith("--"));
    if (!isAboutArgs) throw error;
    throw new BadInput(`${property.locateKey("args")}: args: ${error.message.replace(/^error: /, "")}`);
  }
}
