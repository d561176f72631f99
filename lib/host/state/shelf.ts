import type { TextStore, Ticket } from "../../core/text/text_store.ts";
import { decodeVerbatim } from "../../core/text/decode.ts";
import { remove, writeAll } from "../files.ts";

const MAX_CHARS_IN_MEMORY = 4 * 2 ** 20;

/**
 * Keeps texts that are not needed for a while, so that memory does not grow with a run. The first few stay in memory.
 * The others go to a file that has no name, of which nothing is left however the process ends.
 */
export class Shelf implements TextStore {
  private readonly inMemory = new Map<Ticket, string>();
  private charsInMemory = 0;
  private file?: Deno.FsFile;
  /** By ticket, the size of the file once that text had been put away. */
  private readonly ends: number[] = [];

  /** `dir` is where the file goes, if not among the system's temporary files. */
  constructor(private readonly dir?: string) {}

  put(text: string): Ticket {
    const [ticket, start] = [this.ends.length, this.ends.at(-1) ?? 0];
    const size = this.charsInMemory + text.length > MAX_CHARS_IN_MEMORY ? this.tryWrite(text, start) : 0;
    if (!size) {
      this.inMemory.set(ticket, text);
      this.charsInMemory += text.length;
    }
    this.ends.push(start + size);
    return ticket;
  }

  take(ticket: Ticket): string {
    const [text, start, end] = [this.inMemory.get(ticket), this.ends[ticket - 1] ?? 0, this.ends[ticket]];
    if (text !== undefined) return text;
    if (!this.file || end === undefined) throw new RangeError(`nothing was shelved as ${ticket}`);
    const bytes = new Uint8Array(end - start);
    this.file.seekSync(start, Deno.SeekMode.Start);
    for (let done = 0; done < bytes.length;) {
      const size = this.file.readSync(bytes.subarray(done));
      if (!size) throw new Error("a temporary file was cut short");
      done += size;
    }
    return decodeVerbatim(bytes);
  }

  /** Nothing can be taken back afterwards. */
  close(): void {
    this.file?.close();
  }

  /** Returns how many bytes it has stored. A disk that is full or read-only costs memory, and changes nothing else. */
  private tryWrite(text: string, offset: number): number {
    try {
      this.file ??= openNamelessFile(this.dir);
      this.file.seekSync(offset, Deno.SeekMode.Start);
      writeAll(this.file, text);
      return this.file.seekSync(0, Deno.SeekMode.Current) - offset;
    } catch {
      return 0;
    }
  }
}

function openNamelessFile(dir: string | undefined): Deno.FsFile {
  const path = Deno.makeTempFileSync({ dir, prefix: ".deputy-shelf-" });
  try {
    return Deno.openSync(path, { read: true, write: true });
  } finally {
    remove(path);
  }
}
