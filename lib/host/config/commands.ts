import { BadInput, problemWith } from "../../core/bad_input.ts";
import type { Command, Skill } from "../../core/commands/command.ts";
import type { CommandFile, parseCommand } from "../../core/commands/parse.ts";
import { withPluginRoot } from "../../core/definitions/placeholders.ts";
import { type Diagnostic, formatDiagnostic, isError, throwErrors } from "../../core/documents/diagnostic.ts";
import { readBytes, requireText } from "../files.ts";
import { commandFilesIn } from "./command_files.ts";
import type { ConfigDir } from "./config_dirs.ts";
import type { SettingsRead } from "./settings_reader.ts";
import { CHECKOUT } from "./project_files.ts";

type Limits = Partial<SettingsRead["limits"]>;

/** A file as it was when the run began, or why it could not be read. */
type FileAtStart = CommandFile & { digest?: string; fault?: string };

/**
 * The commands and skills of a run. Their texts are read at the start, so that an agent cannot rewrite one and then run
 * it, but each is parsed only when it is needed.
 */
export class Commands {
  /** In order of precedence, highest first. */
  readonly skills: Skill[] = [];
  readonly diagnostics: Diagnostic[] = [];
  private readonly files = new Map<string, FileAtStart>();
  private parseFile?: typeof parseCommand;

  private constructor(private readonly limits?: Limits) {}

  static async read(configDirs: readonly ConfigDir[], limits?: Limits): Promise<Commands> {
    const commands = new Commands(limits);
    for (const configDir of configDirs.toReversed()) await commands.add(configDir);
    return commands;
  }

  /** Those in one file or folder, for `lint`. */
  static async at(path: string, kind: "commands" | "skills"): Promise<Commands> {
    const commands = new Commands();
    await commands.add({
      dir: path,
      source: "flag",
      files: CHECKOUT,
      agents: [],
      commands: [],
      skills: [],
      [kind]: [path],
    });
    return commands;
  }

  private async add(configDir: ConfigDir): Promise<void> {
    const { files, plugin, projectDir, pluginDir } = configDir;
    const named = (configDir.namedCommands ?? []).map((one) => ({ ...one, dir: configDir.dir, isCommand: true }));
    const found = [...commandFilesIn(configDir, this.diagnostics), ...named];
    if (!found.length) return;
    const { listCommand, parseCommand } = await import("../../core/commands/parse.ts");
    this.parseFile = parseCommand;
    for (const one of found) {
      const file: FileAtStart = { ...one, plugin, projectDir, pluginDir, text: "" };
      let bytes: Uint8Array | undefined;
      try {
        if (one.text === undefined) bytes = readBytes(files.onDisk(one.path), one.path);
        file.text = bytes ? requireText(bytes, one.path) : one.text ?? "";
      } catch (error) {
        file.fault = problemWith(one.path, error);
        // A broken link or an oversized file fails only when it is run. Bytes that are not text stop every run.
        const severity = bytes ? "error" : "warning";
        this.diagnostics.push({ path: one.path, line: 1, severity, code: "unreadable", message: file.fault });
      }
      const { skill, warnings } = listCommand(file);
      const winner = this.files.get(skill.names[0]!);
      if (winner) {
        // One folder of configuration overrides another by design. Within one, a clash is a mistake.
        const message = `it is left out: the name ${skill.names[0]} is taken by ${winner.path}`;
        const isClash = winner.pluginDir === pluginDir && winner.projectDir === projectDir && winner.path !== one.path;
        if (isClash) {
          this.diagnostics.push({ path: one.path, line: 1, severity: "warning", code: "duplicate-name", message });
        }
        continue;
      }
      file.digest = skill.digest;
      this.files.set(skill.names[0]!, file);
      this.skills.push(skill);
      this.diagnostics.push(...warnings);
    }
  }

  /** `name` is a listed command's own. */
  parse(name: string): { path: string; command: Command; diagnostics: Diagnostic[] } {
    const file = this.files.get(name)!;
    const { path, fault } = file;
    const parsed = { path, ...this.parseFile!(file) };
    if (this.limits?.managedRulesOnly && parsed.command.allowedTools.length) {
      parsed.command.allowedTools = [];
      const message = "allowed-tools is ignored, because managed settings have allowManagedPermissionRulesOnly";
      parsed.diagnostics.push({ path, line: 1, severity: "warning", code: "settings", message });
    }
    if (!fault) return parsed;
    return { ...parsed, diagnostics: [{ path, line: 1, severity: "error", code: "unreadable", message: fault }] };
  }

  /** A command that may run. Throws `BadInput` if its file has an error, or is not the one that the session listed. */
  load(name: string, digest?: string): { command: Command; warnings: string[] } {
    const file = this.files.get(name);
    if (!file || (digest && digest !== file.digest)) throw new BadInput(`${name} has changed since the run began`);
    const { command, diagnostics } = this.parse(name);
    diagnostics.push(...this.limits?.checkCommand?.(this.skills.find(({ names }) => names[0] === name)!.names) ?? []);
    throwErrors(diagnostics);
    return { command, warnings: diagnostics.map((one) => formatDiagnostic(one).replace(": warning:", ":")) };
  }

  /** `skills`, with the body and hooks of each that one of `names` means. Their faults join `diagnostics`. */
  withBodies(skills: readonly Skill[], names: readonly string[], diagnostics: Diagnostic[] = []): Skill[] {
    const wanted = new Set(names);
    return skills.map((skill) => {
      if (!skill.names.some((name) => wanted.has(name))) return skill;
      const { command: { body, hooks, pluginDir }, diagnostics: found } = this.parse(skill.names[0]!);
      diagnostics.push(...found.filter(spoilsPreloading));
      return { ...skill, body: withPluginRoot(body, pluginDir), ...hooks.length > 0 && { hooks } };
    });
  }
}

/** An agent that preloads a skill uses only its body and hooks, so a bad value in another field does not stop the run. */
function spoilsPreloading(diagnostic: Diagnostic): boolean {
  const { code, message } = diagnostic;
  if (!isError(diagnostic) || code === "empty-command") return false;
  return code !== "bad-value" || /^hooks\b/i.test(message);
}
