import { dirname, join } from "node:path";
import { makePrivateDir, namesIn, readLoosely, remove, tryStat, writeAtomically } from "../files.ts";
import { digestText } from "../../core/text/digest.ts";

/** @limit Timers: A handoff is kept for {value}. */
const MAX_AGE_MS = 24 * 3_600_000;
const MAX_HANDOFFS = 500;

interface HandoffFile {
  format: 1;
  storedAt: number;
  label?: string;
  content: string;
}

function digest(text: string): string {
  return digestText(text, 20);
}

/**
 * Long artifacts that agents pass by handle. One file each, named by its content and written atomically, so that
 * processes need no lock. A file's modification time is its last use.
 */
export class Handoffs {
  private readonly dir: string;
  private lastUse = 0;

  constructor(stateDir: string, sessionDir: string, private readonly now: () => number = Date.now) {
    this.dir = join(stateDir, "handoffs", digest(sessionDir));
  }

  put(content: string, label?: string): string {
    const id = digest(content);
    const stored: HandoffFile = { format: 1, storedAt: this.now(), label, content };
    makePrivateDir(this.dir);
    writeAtomically(this.getPath(id), JSON.stringify(stored));
    this.touch(id);
    this.prune();
    return `handoff://${id}`;
  }

  get(handle: string): string {
    const id = handle.trim().replace(/^handoff:\/\//, "");
    const stored = /^[0-9a-f]+$/.test(id) ? this.load(id) : undefined;
    if (!stored || this.now() - stored.storedAt > MAX_AGE_MS) {
      throw new Error(`there is no handoff ${handle} for this directory; handoffs are kept for 24 hours`);
    }
    this.touch(id);
    return stored.content;
  }

  private getPath(id: string): string {
    return join(this.dir, `${id}.json`);
  }

  private load(id: string): HandoffFile | undefined {
    try {
      return JSON.parse(readLoosely(this.getPath(id)));
    } catch {
      return undefined;
    }
  }

  private touch(id: string): void {
    // Uses within one millisecond keep their order.
    const at = new Date(this.lastUse = Math.max(this.now(), this.lastUse + 1));
    try {
      Deno.utimeSync(this.getPath(id), at, at);
    } catch {
      // Another process has pruned it.
    }
  }

  private prune(): void {
    const files = namesIn(this.dir).filter((name) => name.endsWith(".json")).map((name) => join(this.dir, name))
      .map((path) => ({ path, usedAt: tryStat(path)?.mtime?.getTime() ?? 0 })).sort((a, b) => b.usedAt - a.usedAt);
    for (const [i, { path, usedAt }] of files.entries()) {
      if (i >= MAX_HANDOFFS || this.now() - usedAt > MAX_AGE_MS) remove(path);
    }
    // Nothing else clears the store of a directory that is never used again.
    for (const store of namesIn(dirname(this.dir)).map((name) => join(dirname(this.dir), name))) {
      if (store !== this.dir && this.now() - (tryStat(store)?.mtime?.getTime() ?? Infinity) > MAX_AGE_MS) remove(store);
    }
  }
}
