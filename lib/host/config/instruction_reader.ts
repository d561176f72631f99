// Reads files of instructions with their imports, and keeps both inside the folder that they belong to.

import { dirname, join, resolve } from "node:path";
import { problemWith } from "../../core/bad_input.ts";
import { MAX_FILE_BYTES } from "../../core/data.ts";
import type { Diagnostic } from "../../core/documents/diagnostic.ts";
import type { Guideline } from "../../core/instructions/guideline.ts";
import { type Mention, mentionsIn } from "../../core/instructions/imports.ts";
import { parseRuleFile } from "../../core/instructions/rule_file.ts";
import { covers, type PathPattern, within } from "../../core/permissions/paths.ts";
import { absolute } from "../../core/tools/target.ts";
import { exists, readBytes, realPath, requireText, tryStat } from "../files.ts";
import type { ProjectFiles } from "./project_files.ts";
import { listConfigFolder, mayHoldMarkdown } from "../undecoded_names.ts";

const MAX_IMPORT_DEPTH = 5;
/** Of all that an agent gets at once. No model's context holds more. */
const MAX_TOTAL_CHARS = 4 * 2 ** 20;
/** Instructions may point at a picture, which nobody means as their text. */
const MEDIA_FILE = /\.(png|jpe?g|gif|webp|ico|pdf)$/i;

/** The code of the error for a file that does not decode. It stops a run whenever it is found. */
export const NOT_TEXT = "not-text";

/** The folder that a file of instructions belongs to, and that its imports may not leave. */
export interface Owner {
  dir: string;
  files: ProjectFiles;
  /** The user's own files are often links into a repository of dotfiles. */
  isUser?: boolean;
}

export interface InstructionFile {
  path: string;
  text: string;
  owner: Owner;
}

/** A file of `.claude/rules`. It is text for agents, and no permission rule. */
export interface InstructionRule extends InstructionFile {
  /** Empty when it always applies. */
  paths: string[];
}

export interface ReaderOptions {
  root: string;
  home: string;
  /** The files that `Read` rules keep from agents. */
  hide: readonly PathPattern[];
  isExcluded(path: string): boolean;
}

/** Gathers one batch of instructions. A text counts once, since `AGENTS.md` is often a link to `CLAUDE.md`. */
export class InstructionReader {
  /** `importedFrom` has an import's absolute path, and the one that it links to. */
  readonly guidelines: (Guideline & { importedFrom?: string[] })[] = [];
  readonly diagnostics: Diagnostic[] = [];
  private readonly texts = new Set<string>();
  /** The least depth at which each file's imports were followed. It ends cycles. */
  private readonly depths = new Map<string, number>();
  private chars = 0;

  /** `earlier` holds the texts that the agent has already. */
  constructor(private readonly options: ReaderOptions, private readonly earlier: ReadonlySet<string> = new Set()) {}

  /** Adds the file at `path`, if there is one. */
  async addFile(path: string, owner: Owner, { mayLeave = owner.isUser } = {}): Promise<void> {
    await owner.files.provide(path);
    if (!exists(owner.files.onDisk(path)) || this.options.isExcluded(path)) return;
    const refusal = this.linkRefusal(path, owner, mayLeave);
    if (refusal) this.report(path, 1, `is left out: it ${refusal}`);
    else await this.add({ path, owner, text: this.textOrError(path, owner) });
  }

  /** Adds a file that has been read, and then what it imports. */
  async add(file: InstructionFile, depth = 0): Promise<void> {
    const { path, owner } = file;
    if (this.chars > MAX_TOTAL_CHARS || (this.depths.get(path) ?? Infinity) <= depth) return;
    this.depths.set(path, depth);
    const text = file.text.trim();
    if (text && !this.texts.has(text) && !this.earlier.has(text)) {
      if ((this.chars += text.length) > MAX_TOTAL_CHARS) {
        return this.report(
          path,
          1,
          `takes the instructions past the limit of ${MAX_TOTAL_CHARS / 2 ** 20} MiB`,
          "error",
        );
      }
      this.texts.add(text);
      const shown = owner.isUser ? path : within(this.options.root, path)!;
      this.guidelines.push({
        path: shown,
        text,
        ...depth > 0 && { importedFrom: [path, resolveTarget(path, owner).path] },
      });
    }
    for (const mention of mentionsIn(file.text)) await this.follow(mention, file, depth + 1);
  }

  /** The rules in a folder and below it, in the order of their paths. Links are followed, each folder once. */
  rulesIn(dir: string, owner: Owner, seen = new Set<string>()): InstructionRule[] {
    if (!tryStat(owner.files.onDisk(dir))?.isDirectory || !this.mayFollow(dir, owner)) return [];
    const real = realPath(owner.files.onDisk(dir), dir);
    if (seen.has(real)) return [];
    seen.add(real);
    return listConfigFolder(real, mayHoldMarkdown, dir).flatMap(({ name, isFile, isDirectory }) => {
      const path = `${dir}/${name}`;
      // Skips macOS's `._` files and Emacs's `.#` locks.
      if (/^(\._|\.#|\.git$)/.test(name)) return [];
      if (isDirectory || (!isFile && tryStat(join(real, name))?.isDirectory)) return this.rulesIn(path, owner, seen);
      if (!/\.md$/i.test(name) || this.options.isExcluded(path) || !(isFile || this.mayFollow(path, owner))) return [];
      return this.ruleAt(path, owner, `${real}/${name}`);
    });
  }

  ruleAt(path: string, owner: Owner, onDisk?: string): InstructionRule {
    const { body, paths, warning } = parseRuleFile(this.textOrError(path, owner, onDisk));
    if (warning) this.report(path, warning.line, warning.message);
    return { path, owner, text: body, paths };
  }

  private async follow({ readings, line, isPath }: Mention, from: InstructionFile, depth: number): Promise<void> {
    const { owner } = from;
    const refuse = (reason: string, severity?: "error"): void =>
      this.report(from.path, line, `@${readings.at(-1)} is not imported: it ${reason}`, severity);
    for (const reading of readings) {
      const path = resolve(absolute(reading, dirname(from.path), this.options.home));
      await owner.files.provide(path);
      const info = tryStat(owner.files.onDisk(path));
      if (!info?.isFile) continue;
      if (this.options.isExcluded(path) || (this.depths.get(path) ?? Infinity) <= depth) return;
      if (within(owner.dir, path) === undefined) return refuse(`lies outside ${owner.dir}`);
      if (covers(this.options.hide, path)) return refuse("is a file that a Read rule forbids");
      const refusal = this.linkRefusal(path, owner);
      if (refusal) return refuse(refusal);
      if (depth > MAX_IMPORT_DEPTH) return refuse(`is more than ${MAX_IMPORT_DEPTH} imports deep`);
      if (info.size > MAX_FILE_BYTES) {
        return refuse(`is larger than the limit of ${MAX_FILE_BYTES / 2 ** 20} MiB`, "error");
      }
      if (MEDIA_FILE.test(path)) return refuse("is not text");
      return await this.add({ path, owner, text: this.textOrError(path, owner) }, depth);
    }
    if (isPath) refuse("names no file");
  }

  /** A file that cannot be read is an error among the diagnostics, and counts as empty. */
  private textOrError(path: string, { files }: Owner, onDisk = files.onDisk(path)): string {
    let bytes: Uint8Array | undefined;
    try {
      bytes = readBytes(onDisk, path);
      return requireText(bytes, path).replace(/\r\n?/g, "\n");
    } catch (error) {
      this.report(path, 1, problemWith(path, error), "error", bytes && NOT_TEXT);
      return "";
    }
  }

  private mayFollow(path: string, owner: Owner): boolean {
    const refusal = this.linkRefusal(path, owner, owner.isUser);
    if (refusal) this.report(path, 1, `is left out: it ${refusal}`);
    return !refusal;
  }

  /** Stops a link from bringing in a secret, or, under a trusted ref, a file of the change. */
  private linkRefusal(path: string, owner: Owner, mayLeave = false): string | undefined {
    if (!tryStat(owner.files.onDisk(path))) return undefined;
    const { path: target, isInside } = resolveTarget(path, owner);
    if (!isInside && !mayLeave) return `links to a place outside ${owner.dir}`;
    return target !== path && covers(this.options.hide, target)
      ? "links to a file that a Read rule forbids"
      : undefined;
  }

  private report(
    path: string,
    line: number,
    message: string,
    severity: Diagnostic["severity"] = "warning",
    code = "instructions",
  ): void {
    if (this.diagnostics.some((one) => one.path === path && one.line === line && one.message === message)) return;
    this.diagnostics.push({ path, line, severity, code, message });
  }
}

/** Where `path` leads, once its links are followed. */
function resolveTarget(path: string, { dir, files }: Owner): { path: string; isInside: boolean } {
  const real = realPath(files.onDisk(path), path);
  const inside = within(realPath(files.onDisk(dir), dir), real);
  return inside === undefined ? { path: real, isInside: false } : { path: join(dir, inside), isInside: true };
}
