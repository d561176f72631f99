import type { Env } from "../core/data.ts";
import { remove } from "../host/files.ts";
import type { CaseChange } from "./changes.ts";
import { Export } from "./export.ts";

/** The exports of an eval. Writing a whole tree is slow, so a review takes over the export of one that has ended. */
export class ExportPool {
  /** All folders exist from the start, so that each review can be denied the others. */
  readonly dirs: readonly string[];
  private readonly idle: Export[];
  /** Settles when the empty export that is being filled has its files. */
  private filling?: Promise<unknown>;

  /** At most `size` may be lent at once. */
  constructor(size: number, suiteFile: string, env: Env) {
    this.idle = Array.from({ length: size }, () => new Export(suiteFile, env));
    this.dirs = this.idle.map(({ dir }) => dir);
  }

  /** Lends `work` a folder that has `change` checked out, and the change's base there. */
  async lend<Value>(change: CaseChange, work: (dir: string, base: string) => Promise<Value>): Promise<Value> {
    // Empty ones are filled one at a time, since a full one may come free meanwhile.
    while (this.filling && !this.idle.some(({ hasFiles }) => hasFiles)) await this.filling;
    const [taken] = this.idle.splice(this.idle.findIndex(({ hasFiles }) => hasFiles), 1);
    if (!taken) throw new Error("every export is in use");
    try {
      const wasEmpty = !taken.hasFiles;
      const base = taken.checkOut(change);
      if (wasEmpty) this.filling = Promise.allSettled([base]).then(() => this.filling = undefined);
      return await work(taken.dir, await base);
    } finally {
      this.idle.push(taken);
    }
  }

  async close(): Promise<void> {
    // Side by side, since removing a large tree mostly waits for the disk. `remove` gives up the folder's lock.
    await Promise.allSettled(this.dirs.map((dir) => Deno.remove(dir, { recursive: true })));
    this.dirs.forEach(remove);
  }
}
