import { Buffer } from "node:buffer";
import { join } from "node:path";
import type { Env } from "../../core/data.ts";
import { makePrivateDir, makeScratchDir, remove, tryStat, writeAtomically } from "../files.ts";
import { cacheDir } from "../places.ts";
import { findProgram } from "../programs.ts";
import { RIPGREP_ID, ripgrepSource } from "./ripgrep_source.ts";

/**
 * Finds ripgrep. A compiled deputy unpacks its own copy once, into the cache or, failing that, a temporary folder.
 *
 * @variable `DEPUTY_RIPGREP`: another ripgrep, for when the cache is mounted `noexec`.
 */
export class Ripgrep {
  private found?: Promise<string>;
  private temporary?: string;

  constructor(private readonly env: Env) {}

  path(): Promise<string> {
    return this.found ??= this.find();
  }

  private async find(): Promise<string> {
    const { DEPUTY_RIPGREP: named } = this.env;
    if (named) return findProgram(named, this.env) ?? named;
    const name = `rg-${RIPGREP_ID}`;
    const cached = join(cacheDir(this.env), name);
    if (RIPGREP_ID && isOwnFile(cached)) return cached;
    const source = await ripgrepSource();
    if ("path" in source) return source.path;
    const { gunzipSync } = await import("node:zlib");
    const program = gunzipSync(Buffer.from(source.gzipBase64, "base64"));
    try {
      makePrivateDir(cacheDir(this.env));
      writeAtomically(cached, program, 0o700);
      return cached;
    } catch {
      this.temporary = makeScratchDir();
      writeAtomically(join(this.temporary, name), program, 0o700);
      return join(this.temporary, name);
    }
  }

  close(): void {
    if (this.temporary) remove(this.temporary);
  }
}

/** Refuses a program that another user has put under this name in a shared cache folder. */
function isOwnFile(path: string): boolean {
  const info = tryStat(path);
  return !!info?.isFile && info.uid === Deno.uid();
}
