export interface Stream {
  write(bytes: Uint8Array): Promise<number>;
}

/** Progress shows once for each write, so a larger one would make a slow reader look stalled. */
const MAX_WRITE_BYTES = 16 * 1024;
/** The backlog below which a producer may go on. */
const MAX_BACKLOG_CHARS = 2 ** 20;

interface Piece {
  stream: Stream;
  text: string;
  onError(error: unknown): void;
}

/** Writes to one pipe or terminal, in order, without blocking timers and signals when its reader stalls. */
export class Outlet {
  /** Counts the writes that have gone through. */
  progress = 0;
  /** The characters that are not yet written. */
  backlog = 0;
  private queue: Piece[] = [];
  private waiting: (() => void)[] = [];
  private readonly broken = new Set<Stream>();

  add(piece: Piece): void {
    if (!piece.text) return;
    const last = this.queue.at(-1);
    if (last?.stream === piece.stream && last.text.length < MAX_WRITE_BYTES) last.text += piece.text;
    else this.queue.push(piece);
    const wasIdle = !this.backlog;
    this.backlog += piece.text.length;
    if (wasIdle) this.pump();
  }

  /** Resolves once the backlog is at most `chars`. */
  async drained(chars = MAX_BACKLOG_CHARS): Promise<void> {
    while (this.backlog > chars) await new Promise<void>((resolve) => this.waiting.push(resolve));
  }

  private async pump(): Promise<void> {
    for (let piece; (piece = this.queue.shift());) {
      const { stream, text, onError } = piece;
      try {
        for (let bytes = new TextEncoder().encode(text); bytes.length && !this.broken.has(stream); this.progress++) {
          bytes = bytes.subarray(await stream.write(bytes.subarray(0, MAX_WRITE_BYTES)));
        }
      } catch (error) {
        this.broken.add(stream);
        onError(error);
      }
      this.backlog -= text.length;
      for (const wake of this.waiting.splice(0)) wake();
    }
  }
}
