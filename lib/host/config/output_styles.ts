// Finds the output style that the setting `outputStyle` names.

import { join } from "node:path";
import type { Diagnostic } from "../../core/documents/diagnostic.ts";
import { splitFrontmatter } from "../../core/definitions/frontmatter.ts";
import type { OutputStyle } from "../../core/runs/config.ts";
import { OUTPUT_STYLES } from "../../core/text/style_wording.ts";
import { readText, tryStat } from "../files.ts";
import type { ConfigDir } from "./config_dirs.ts";
import { listConfigFolder } from "../undecoded_names.ts";
import { tryYaml } from "../../core/documents/yaml.ts";

/** A file beats a built-in style, and a later folder an earlier one. A style that is not found keeps its name. */
export function readOutputStyle(
  name: string,
  configDirs: readonly ConfigDir[],
  diagnostics: Diagnostic[],
): OutputStyle {
  const builtIn = Object.entries(OUTPUT_STYLES).map(([name, text]) => ({ name, text }));
  const styles = [...builtIn, ...configDirs.flatMap(listStyles)];
  const found = styles.findLast((style) => style.name.toLowerCase() === name.toLowerCase());
  if (!found) {
    const message = `there is no output style ${name}; there are ${styles.map(({ name }) => name).join(", ")}`;
    diagnostics.push({ path: "outputStyle", line: 1, severity: "warning", code: "settings", message });
  }
  return { name, text: found?.text ?? "" };
}

function listStyles({ dir, files, plugin }: ConfigDir): OutputStyle[] {
  const folder = join(dir, "output-styles");
  const styles = listConfigFolder(files.onDisk(folder), ({ name }) => name.endsWith(".md"), folder);
  return styles.flatMap(({ name: file }) => {
    const path = join(folder, file);
    if (!tryStat(files.onDisk(path))?.isFile) return [];
    const { entries, body } = splitFrontmatter(readText(files.onDisk(path), path), tryYaml);
    const given = entries?.find(({ key }) => key === "name")?.value;
    const name = typeof given === "string" ? given : file.slice(0, -".md".length);
    return { name: plugin ? `${plugin}:${name}` : name, text: body.trim() };
  });
}
