// Decides which files of instructions apply: those that every agent starts with, and those about particular files.

import { basename, dirname, join } from "node:path";
import { type Diagnostic, formatDiagnostic } from "../../core/documents/diagnostic.ts";
import type { Guideline, TaskGuideline } from "../../core/instructions/guideline.ts";
import type { Import } from "../../core/instructions/withheld.ts";
import { compileRulePaths } from "../../core/instructions/rule_file.ts";
import { type PathPattern, within } from "../../core/permissions/paths.ts";
import { hiddenFrom } from "../../core/permissions/scope.ts";
import type { Policy, Sources } from "../../core/runs/config.ts";
import type { Effects } from "../../core/runs/effects.ts";
import { say } from "../../core/text/wording.ts";
import { exists, namesIn, repositoryRoot } from "../files.ts";
import { projectDirs } from "./config_dirs.ts";
import {
  InstructionReader,
  type InstructionRule,
  NOT_TEXT,
  type Owner,
  type ReaderOptions,
} from "./instruction_reader.ts";
import { CHECKOUT, type ProjectFiles } from "./project_files.ts";
import { getOrInsert } from "../../core/data.ts";

const SHARED_NAMES = ["CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"];
const LOCAL_NAME = "CLAUDE.local.md";
const RULES = ".claude/rules";
const UNSEARCHED = [".git", ".claude", "node_modules"];

export interface InstructionSources {
  sources: Sources;
  root: string;
  home: string;
  userDir: string;
  project: ProjectFiles;
  policy: Pick<Policy, "deny" | "ask">;
  /** An administrator's `CLAUDE.md` files. No flag or setting leaves them out. */
  managed: readonly string[];
  /** The setting `claudeMdExcludes`. */
  excludes: readonly string[];
}

export interface GuidelineOptions {
  /** The names to look for in each folder above a file. Default: `CLAUDE.md` and its variants. */
  names?: readonly string[];
  /** Leaves out what every agent starts with. */
  lateOnly?: boolean;
  /** The files that may not be imported. Default: those that the settings' `Read` rules forbid. */
  hide?: readonly PathPattern[];
}

export interface TaskInstructions {
  guidelines: TaskGuideline[];
  diagnostics: Diagnostic[];
}

/** The instructions of a project and its user. Under a trusted ref, the project's all come from the ref. */
export class Instructions {
  /** What every agent starts with. */
  text = "";
  imports: Import[] = [];
  diagnostics: Diagnostic[] = [];
  private readonly isOn: boolean;
  private readonly names: string[];
  private readonly project: Owner;
  private readonly startDirs: string[];
  private startTexts = new Set<string>();
  private userRules: InstructionRule[] = [];
  /** By the folder that holds `.claude`. */
  private readonly projectRules = new Map<string, InstructionRule[]>();
  /** What was wrong with each folder's rules, which are read only once. */
  private readonly ruleFaults = new Map<string, Diagnostic[]>();
  private readonly tasks = new Map<string, TaskInstructions>();
  private readonly matchers = new Map<InstructionRule, (path: string) => boolean>();

  private constructor(private readonly from: InstructionSources, private readonly options: ReaderOptions) {
    const { sources: { settingSources, cwd, bare }, root, project } = from;
    this.isOn = settingSources.includes("project") && !bare;
    this.names = [...SHARED_NAMES, ...settingSources.includes("local") ? [LOCAL_NAME] : []];
    this.project = { dir: root, files: project };
    this.startDirs = projectDirs(root, cwd);
  }

  static async load(from: InstructionSources): Promise<Instructions> {
    const { sources: { cwd }, root, home, policy, excludes } = from;
    const instructions = new Instructions(from, {
      root,
      home,
      hide: hiddenFrom("Read", { ...policy, workspace: cwd, session: cwd, root, home }),
      isExcluded: excludes.length
        ? (await import("./instruction_excludes.ts")).compileExcludes(excludes, root, home)
        : () => false,
    });
    await instructions.readStart();
    return instructions;
  }

  /**
   * The guidelines that apply to `files`, which are absolute and need not exist: the named files in the folders above
   * them, the rules that fit them, and what those import. One that cannot be read is an error among the diagnostics.
   */
  async guidelinesFor(
    files: readonly string[],
    options: GuidelineOptions = {},
  ): Promise<{ guidelines: Guideline[]; diagnostics: Diagnostic[] }> {
    const { guidelines, diagnostics } = await this.gather(files, options);
    return { guidelines: guidelines.map(({ path, text }) => ({ path, text })), diagnostics };
  }

  /** The same for a task that is about `files`, whose agent also gets each file called `ownName`. */
  async forTask(files: readonly string[], ownName: string): Promise<TaskInstructions> {
    if (!this.isOn) return { guidelines: [], diagnostics: [] };
    const dirs = [...new Set(files.flatMap((file) => this.dirsAbove(file)))];
    const reader = new InstructionReader(this.options);
    const fitting = (rules: InstructionRule[], from: string[]): boolean[] =>
      rules.map((rule) => files.some((file) => this.applies(rule, from, file)));
    // A task asks about each of its files, and those of one folder mostly have the same answer.
    const key = JSON.stringify([
      ownName,
      fitting(this.userRules, this.startDirs),
      dirs.map((dir) => [dir, fitting(this.loadRules(dir, reader), [dir])]),
    ]);
    const task = this.tasks.get(key) ?? await this.readForTask(files, dirs, ownName);
    this.tasks.set(key, task);
    return task;
  }

  private async readForTask(
    files: readonly string[],
    dirs: readonly string[],
    ownName: string,
  ): Promise<TaskInstructions> {
    const found = await this.gather(files, { names: [...this.names, ownName] });
    const guidelines = found.guidelines.map((one): TaskGuideline => (
      { ...one, ...this.startTexts.has(one.text) && { atStart: true } }
    ));
    return { guidelines, diagnostics: [...dirs.flatMap((dir) => this.ruleFaults.get(dir)!), ...found.diagnostics] };
  }

  private async gather(
    files: readonly string[],
    { names = this.names, lateOnly, hide = this.options.hide }: GuidelineOptions,
  ): Promise<Pick<InstructionReader, "guidelines" | "diagnostics">> {
    if (!this.isOn) return { guidelines: [], diagnostics: [] };
    const reader = new InstructionReader({ ...this.options, hide }, lateOnly ? this.startTexts : undefined);
    const addRules = async (rules: InstructionRule[], dirs: string[]): Promise<void> => {
      for (const rule of rules) if (files.some((file) => this.applies(rule, dirs, file))) await reader.add(rule);
    };
    // A rule with no `paths` is among what every agent starts with.
    const wanted = (rules: InstructionRule[]): InstructionRule[] =>
      rules.filter(({ paths }) => !lateOnly || paths.length);
    await addRules(wanted(this.userRules), this.startDirs);
    for (const dir of new Set(files.flatMap((file) => this.dirsAbove(file)))) {
      const isStart = this.startDirs.includes(dir);
      for (const name of isStart && lateOnly ? [] : names) {
        await reader.addFile(isStart ? asSaved(join(dir, name), this.project.files) : join(dir, name), this.project);
      }
      await addRules(isStart ? wanted(this.loadRules(dir, reader)) : this.loadRules(dir, reader), [dir]);
    }
    return reader;
  }

  /** A cheap check of whether `late` could find anything, so that most runs never call it. */
  mayHaveLate(file: string, workspace: string): boolean {
    if (!this.isOn) return false;
    const path = this.inCheckout(file, workspace);
    const fits = (rules: InstructionRule[], dirs: string[]): boolean =>
      rules.some((rule) => rule.paths.length && this.applies(rule, dirs, path));
    return fits(this.userRules, this.startDirs) ||
      this.dirsAbove(path).some((dir) =>
        this.startDirs.includes(dir)
          ? fits(this.projectRules.get(dir)!, [dir])
          : [...this.names, RULES].some((name) => exists(this.project.files.onDisk(join(dir, name))))
      );
  }

  async late(request: Effects["instructions"]["request"]): Promise<Effects["instructions"]["outcome"]> {
    const { file, cwd, known, hide } = request;
    const found = await this.guidelinesFor([this.inCheckout(file, cwd)], { lateOnly: true, hide });
    const reported = new Set(this.diagnostics.map(formatDiagnostic));
    const undecodable = found.diagnostics.find(({ code }) => code === NOT_TEXT);
    if (undecodable) return { guidelines: [], problems: [], badInput: formatDiagnostic(undecodable) };
    return {
      guidelines: found.guidelines.filter(({ path }) => !known.includes(path)),
      problems: found.diagnostics.filter((one) => !reported.has(formatDiagnostic(one)))
        .map(({ path, line, message }) => `${path}:${line}: ${message}`),
    };
  }

  /** For `lint`: the faults in the folders whose instructions arrive late. Only bytes that are not text stop a run. */
  async lateFaults(): Promise<Diagnostic[]> {
    const dirs = this.isOn ? foldersIn(this.from.root, this.project.files) : [];
    const faults = await this.faultsInFolders(dirs.filter((dir) => !this.startDirs.includes(dir)), this.project);
    return faults.map((one) => one.code === NOT_TEXT ? one : { ...one, severity: "warning" });
  }

  /** For `lint PATH`: the faults of the given files and projects, as they are on disk. */
  async findFaults(given: Record<"rules" | "instructions" | "projects", string[]>): Promise<Diagnostic[]> {
    const findOwner = (path: string): Owner => {
      const { userDir, root } = this.from;
      if (within(userDir, path) !== undefined) return { dir: userDir, files: CHECKOUT, isUser: true };
      const outside = path.replace(/(\/\.claude)?(\/rules\/.*|\/[^/]*\.md)$/is, "");
      return { dir: within(root, path) !== undefined ? root : repositoryRoot(outside) ?? outside, files: CHECKOUT };
    };
    const faults: Diagnostic[] = [];
    for (const path of [...given.rules, ...given.instructions]) {
      const [reader, owner] = [new InstructionReader(this.options), findOwner(path)];
      if (given.rules.includes(path)) await reader.add(reader.ruleAt(path, owner));
      else await reader.addFile(path, owner, { mayLeave: true });
      faults.push(...reader.diagnostics);
    }
    for (const dir of given.projects) {
      faults.push(...await this.faultsInFolders(foldersIn(dir, CHECKOUT), findOwner(dir)));
    }
    return faults;
  }

  /** Each folder has its own reader, since no agent gets them all at once. */
  private async faultsInFolders(dirs: readonly string[], owner: Owner): Promise<Diagnostic[]> {
    const faults: Diagnostic[] = [];
    for (const dir of dirs) {
      const reader = new InstructionReader(this.options);
      for (const name of this.names) await reader.addFile(join(dir, name), owner);
      for (const rule of reader.rulesIn(join(dir, RULES), owner)) await reader.add(rule);
      faults.push(...reader.diagnostics);
    }
    return faults;
  }

  private async readStart(): Promise<void> {
    const administrator = new InstructionReader({ ...this.options, isExcluded: () => false });
    for (const path of this.from.managed) {
      await administrator.addFile(path, { dir: dirname(path), files: CHECKOUT, isUser: true });
    }
    const reader = new InstructionReader(this.options);
    // The other rules' imports are followed too, only so that their faults are known before the run.
    const checker = new InstructionReader(this.options);
    if (this.isOn) await this.addStartFiles(reader, checker);
    const guidelines = [...administrator.guidelines, ...reader.guidelines];
    this.startTexts = new Set(guidelines.map(({ text }) => text));
    this.diagnostics = [administrator, reader, checker].flatMap(({ diagnostics }) => diagnostics);
    const parts = guidelines.map(({ path, text, importedFrom }) => (
      { paths: importedFrom ?? [], text: importedFrom ? say("importedFile", { path, text }) : text }
    ));
    this.text = parts.map(({ text }) => text).join("\n\n");
    this.imports = parts.filter(({ paths }) => paths.length);
  }

  /** Adds the user's files and the project's. */
  private async addStartFiles(reader: InstructionReader, checker: InstructionReader): Promise<void> {
    const { sources, userDir } = this.from;
    const addRules = async (rules: InstructionRule[]): Promise<void> => {
      for (const rule of rules) {
        if (!rule.paths.length) await reader.add(rule);
        else if (rule.text.includes("@")) await checker.add(rule);
      }
    };
    if (sources.settingSources.includes("user")) {
      const user: Owner = { dir: userDir, files: CHECKOUT, isUser: true };
      await reader.addFile(asSaved(join(userDir, "CLAUDE.md"), CHECKOUT), user);
      this.userRules = reader.rulesIn(join(userDir, "rules"), user);
      await addRules(this.userRules);
    }
    for (const dir of this.startDirs) {
      // Without a ref the checkout is trusted, and its `CLAUDE.md` may be a link to one that several projects share.
      for (const name of this.names) {
        await reader.addFile(asSaved(join(dir, name), this.project.files), this.project, {
          mayLeave: !sources.configRef,
        });
      }
      await addRules(this.loadRules(dir, reader));
    }
  }

  private loadRules(dir: string, reader: InstructionReader): InstructionRule[] {
    return getOrInsert(this.projectRules, dir, () => {
      const known = reader.diagnostics.length;
      const rules = reader.rulesIn(join(dir, RULES), this.project);
      this.ruleFaults.set(dir, reader.diagnostics.slice(known));
      return rules;
    });
  }

  /** Whether `file` fits the rule's patterns, read from one of `dirs`. */
  private applies(rule: InstructionRule, dirs: readonly string[], file: string): boolean {
    const paths = dirs.flatMap((dir) => within(dir, file) || []);
    if (!rule.paths.length) return paths.length > 0;
    return paths.some(getOrInsert(this.matchers, rule, () => compileRulePaths(rule.paths)));
  }

  /** From the root down; none for a file outside the project. */
  private dirsAbove(file: string): string[] {
    return within(this.from.root, file) ? projectDirs(this.from.root, dirname(file)) : [];
  }

  /** A worktree mirrors the root, and its files have the instructions of the checkout's. */
  private inCheckout(file: string, workspace: string): string {
    const inWorktree = workspace === this.from.sources.cwd ? undefined : within(workspace, file);
    return inWorktree === undefined ? file : join(this.from.root, inWorktree);
  }
}

/** `path`, or the `claude.md` beside it in another letter case. An `agents.md` is more often a page about agents. */
function asSaved(path: string, { onDisk }: ProjectFiles): string {
  const [dir, name] = [dirname(path), basename(path).toLowerCase()];
  if (!name.startsWith("claude") || exists(onDisk(path))) return path;
  return join(dir, namesIn(onDisk(dir)).find((one) => one.toLowerCase() === name) ?? basename(path));
}

/** What the path of an instruction file starts with, in lower case, since a file system may ignore case. */
const FIRST_STEPS = new Set([...SHARED_NAMES, LOCAL_NAME, RULES].map((path) => path.toLowerCase().split("/")[0]));

/** Those of `dir` and the folders below it that can be listed and may hold instructions. Links are not followed. */
function foldersIn(dir: string, files: ProjectFiles): string[] {
  let entries: Deno.DirEntry[];
  try {
    entries = [...Deno.readDirSync(files.onDisk(dir))];
  } catch {
    return [];
  }
  const below = entries.filter(({ name, isDirectory }) => isDirectory && !UNSEARCHED.includes(name));
  const mayHold = entries.some(({ name }) => FIRST_STEPS.has(name.toLowerCase()));
  return [...mayHold ? [dir] : [], ...below.flatMap(({ name }) => foldersIn(join(dir, name), files))];
}
