import { resolve } from "node:path";
import { BadInput } from "../core/bad_input.ts";
import { emptyFile, exists, remove, writeOutput } from "../host/files.ts";
import type { Io } from "./io.ts";
import { type Format, FORMATS } from "../review/formats/ci_report.ts";

export interface FormatFlags {
  format: Format;
  out?: string[];
}

export interface Output<Name = Format> {
  format: Name;
  path: string;
}

/** The flags that name a file which `--out` must not write over. `--previous` is read first, so it may. */
const FILE_FLAGS = [
  "agents",
  "appendSystemPromptFile",
  "baseline",
  "context",
  "debugFile",
  "diff",
  "record",
  "reuse",
  "script",
  "settings",
  "waivers",
] as const;

type OutputFlags = { out?: string[] } & { [Name in typeof FILE_FLAGS[number]]?: string | string[] };

/**
 * The files of `--out`. Each is checked for writing now, before any model is paid. None may be a file of another flag,
 * or one of `operands`.
 */
export function parseOutputFlags(flags: OutputFlags, io: Io, operands: readonly string[] = []): Output[] {
  return outputsIn(FORMATS, flags, io, operands);
}

/** The same, for a command with `formats` of its own. */
export function outputsIn<Name extends string>(
  formats: readonly Name[],
  flags: OutputFlags,
  io: Io,
  operands: readonly string[] = [],
): Output<Name>[] {
  const used = [...operands, ...FILE_FLAGS.flatMap((name) => flags[name] ?? [])];
  const taken = new Set(used.map((file) => resolve(io.cwd, file)));
  return (flags.out ?? []).map((value) => {
    const [, name, file] = /^(\w+)=(.+)$/s.exec(value) ?? [];
    const format = formats.find((known) => known === name);
    if (!format || !file) {
      throw new BadInput(`--out must be FORMAT=FILE, with one of ${formats.join(", ")}, not "${value}"`);
    }
    const path = resolve(io.cwd, file);
    if (taken.has(path)) throw new BadInput(`--out ${value}: this command already uses ${file} for something else`);
    taken.add(path);
    const wasThere = exists(path);
    writeOutput(path, "", { append: true });
    if (!wasThere) remove(path);
    return { format, path };
  });
}

/** Empties the files, so that a killed run leaves no older result. Read `--previous` first. */
export function emptyOutputs(outputs: readonly Output<string>[]): void {
  for (const { path } of outputs) emptyFile(path);
}

export function writeOutputs(outputs: readonly Output[], render: (format: Format) => string): void {
  for (const { format, path } of outputs) writeOutput(path, render(format));
}
