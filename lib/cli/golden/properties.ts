/** The properties of `deputy test`. This is loaded, and fast-check with it, only where there is a properties file. */
import { Command, CommanderError } from "npm:commander@15.1.0";
import { relative } from "node:path";
import { BadInput } from "../../core/bad_input.ts";
import { parseYaml } from "../../core/documents/yaml.ts";
import { rulesWithSpecifier } from "../../core/permissions/scope.ts";
import { JOB_KINDS } from "../../job_kinds.ts";
import { parseProperties, type Property } from "../../rules/core/property.ts";
import { readText } from "../../host/files.ts";
import { checkProperty } from "../../rules/check.ts";
import { Decider } from "../../rules/decider.ts";
import { addFlags, nonEmpty, readOptionFlags, readSourceFlags, type SharedFlags } from "../flags.ts";
import type { TestCase } from "../../review/formats/junit.ts";
import type { Io } from "../io.ts";
import type { PropertyFile } from "./property_files.ts";

const SEEDS = 2 ** 31;

export interface PropertyTest {
  name: string;
  property: Property;
  project: string;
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
  const deciders = new Map<string, Decider>();
  const results: TestCase[] = [];
  for (const test of tests) {
    const key = JSON.stringify([test.project, test.property.args]);
    const decider = deciders.get(key) ?? await loadDecider(test, io);
    deciders.set(key, decider);
    const { mcpServers, definitions, policy } = decider.settings.config;
    const hasServers = [{ mcpServers }, ...definitions].some(({ mcpServers }) => mcpServers.length);
    const notes = [
      `Properties were checked against the rules alone: hooks are not run. Seed: ${seed}.`,
      ...hasServers ? ["MCP servers are not started: each is taken to have the tools that rules name."] : [],
      ...rulesWithSpecifier(policy.allow, ["Skill"]).length
        ? ["What a skill's allowed-tools would add is not tried."]
        : [],
      ...policy.sandbox ? ["The sandbox is taken to work. What it would refuse an allowed command is not tried."] : [],
    ];
    results.push({
      name: test.name,
      failure: await checkProperty(test.property, decider, seed),
      output: notes.join("\n"),
    });
  }
  return results;
}

/** Loads the project as `deputy run` would with the property's `args`. */
async function loadDecider({ property, project }: PropertyTest, io: Io): Promise<Decider> {
  const command = addFlags(new Command(), "config", "rules", "tools").option("--agent <type>", "", nonEmpty)
    .helpOption(false).exitOverride().configureOutput({ writeErr: () => {} });
  try {
    const flags = command.parse(property.args, { from: "user" }).opts<SharedFlags>();
    const options = readOptionFlags(flags, "text");
    return await Decider.load(readSourceFlags(flags, { ...io, cwd: project }), options, io.env, JOB_KINDS);
  } catch (error) {
    const isAboutArgs = error instanceof CommanderError ||
      (error instanceof BadInput && error.message.startsWith("--"));
    if (!isAboutArgs) throw error;
    throw new BadInput(`${property.locateKey("args")}: args: ${error.message.replace(/^error: /, "")}`);
  }
}
