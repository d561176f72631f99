import { decodeVerbatim } from "../../core/text/decode.ts";
import { remove } from "../files.ts";

const MAX_CHARS_IN_MEMORY = 4 * 2 ** 20;

/**
 * Keeps texts that are not needed for a while, so that memory does not grow with a run. The first few stay in memory.
 * The others go to a file that has no name, of which nothing is left however the process ends.
 */
export class Shelf {
  private charsInMemory = 0;
  private file?: Deno.FsFile;
  private fileBytes = 0;

  /** `dir` is where the file goes, if not among the system's temporary files. */
  constructor(private readonly dir?: string) {}

  /** Returns the way to take `text` back. A lone surrogate may come back as U+FFFD. */
  readonly put = (text: string): () => string => {
    if (this.charsInMemory + text.length <= MAX_CHARS_IN_MEMORY) return this.hold(text);
    try {
      return this.write(new TextEncoder().encode(text));
    } catch {
      // A disk that is full or read-only costs memory, and changes nothing else.
      return this.hold(text);
    }
  };

  /** Nothing can be taken back afterwards. */
  close(): void {
    this.file?.close();
  }

  private hold(text: string): () => string {
    this.charsInMemory += text.length;
    return () => text;
  }

  private write(bytes: Uint8Array): () => string {
    const file = this.file ??= openNamelessFile(this.dir);
    const offset = file.seekSync(this.fileBytes, Deno.SeekMode.Start);
    for (let done = 0; done < bytes.length;) done += file.writeSync(bytes.subarray(done));
    this.fileBytes += bytes.length;
    return readLater(file, offset, bytes.length);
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

/** A function of its own, so that the closure cannot hold on to what was written. */
function readLater(file: Deno.FsFile, offset: number, length: number): () => string {
  return () => {
    const bytes = new Uint8Array(length);
    file.seekSync(offset, Deno.SeekMode.Start);
    for (let done = 0; done < length;) {
      const size = file.readSync(bytes.subarray(done));
      if (!size) throw new Error("a temporary file was cut short");
      done += size;
    }
    return decodeVerbatim(bytes);
  };
}
