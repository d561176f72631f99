import { Buffer } from "node:buffer";
import { dirname, join } from "node:path";
import type { Env } from "../../core/data.ts";
import { makePrivateDir, makeScratchDir, remove, repositoryRoot, tryStat, writeAtomically } from "../files.ts";
import { cacheDir, findHomeDir } from "../places.ts";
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
    const mayCache = !!RIPGREP_ID && !isInCheckout(cacheDir(this.env), this.env);
    if (mayCache && isOwnFile(cached)) return cached;
    const source = await ripgrepSource();
    if ("path" in source) return source.path;
    const { gunzipSync } = await import("node:zlib");
    const program = gunzipSync(Buffer.from(source.gzipBase64, "base64"));
    if (mayCache && tryWriteProgram(cached, program)) return cached;
    this.temporary = makeScratchDir();
    writeAtomically(join(this.temporary, name), program, 0o700);
    return join(this.temporary, name);
  }

  close(): void {
    if (this.temporary) remove(this.temporary);
  }
}

/** CI jobs often keep their caches in the checkout, where a change could commit a program of this name. */
function isInCheckout(folder: string, env: Env): boolean {
  const root = repositoryRoot(folder);
  // A home folder may be a repository of dotfiles.
  return root !== undefined && (root !== findHomeDir(env) || root === repositoryRoot(Deno.cwd()));
}

function tryWriteProgram(path: string, program: Uint8Array): boolean {
  try {
    makePrivateDir(dirname(path));
    writeAtomically(path, program, 0o700);
    return true;
  } catch {
    return false;
  }
}

/** Refuses a program that another user has put under this name in a shared cache folder. */
function isOwnFile(path: string): boolean {
  const info = tryStat(path);
  return !!info?.isFile && info.uid === Deno.uid();
}
