import type { Env } from "../core/data.ts";
import type { Config } from "../core/runs/config.ts";
import { BUNDLED } from "../core/definitions/bundled.ts";
import type { Definition } from "../core/definitions/definition.ts";
import { parseDefinition } from "../core/definitions/parse_text.ts";
import { parseJson } from "../core/documents/json.ts";
import { type Layer, parseLayer } from "../core/settings/layer.ts";
import { mergeLayers } from "../core/settings/merge.ts";

/** For deputy's own tests: a settings file that holds `settings`, one key to a line. */
export function makeTestLayer(settings: unknown, path = "settings.json"): Layer {
  return parseLayer(parseJson(JSON.stringify(settings, null, 1), path), {});
}

/** The agent file `NAME.md`, whose `fields` start on line 3. */
export function makeTestDefinition(name: string, fields = "", body = "BODY"): Definition {
  const text = `---\ndescription: The ${name}.\n${fields}\n---\n${body}`;
  const { definition, diagnostics } = parseDefinition(text, { path: `${name}.md` });
  if (!definition) throw new Error(`${name}.md does not load: ${diagnostics.map(({ message }) => message).join("; ")}`);
  return definition;
}

/** A session's configuration, without a disk. */
export function makeTestConfig(settings: unknown = {}, definitions: Definition[] = [], env: Env = {}): Config {
  return {
    ...mergeLayers([makeTestLayer(settings)], env).config,
    definitions: [...BUNDLED, ...definitions],
    skills: [],
    instructions: "",
    memories: {},
    mcpServers: [],
    embedded: { tools: [], canAsk: false },
  };
}
