/** The one place where bytes become text: UTF-8, unless a byte-order mark says UTF-16. */
import { getBOMEncoding } from "npm:@exodus/bytes@1.16.0/encoding-lite.js";

/** No byte-order mark is longer. */
const MAX_MARK_BYTES = 3;

/** The encoding of the bytes that begin with `start`. */
export function detectEncoding(start: Uint8Array): "utf-8" | "utf-16le" | "utf-16be" {
  return getBOMEncoding(start) ?? "utf-8";
}

function decoderFor(start: Uint8Array, options?: TextDecoderOptions): TextDecoder {
  return new TextDecoder(detectEncoding(start), options);
}

/** Making one costs more than decoding a short line. */
const looseDecoders: Record<string, TextDecoder> = {};

/** For source files, patches and a program's output. Bad bytes become U+FFFD. */
export function decode(bytes: Uint8Array): string {
  return (looseDecoders[detectEncoding(bytes)] ??= decoderFor(bytes)).decode(bytes);
}

/** For a web page, whose server names its encoding. Throws if no encoding has that name. */
export function decodeAs(bytes: Uint8Array, charset = "utf-8"): string {
  return new TextDecoder(getBOMEncoding(bytes) ?? charset).decode(bytes);
}

/** For a list of file names, or a text whose bytes must be kept: always UTF-8, and a mark at its start stays. */
export function decodeVerbatim(bytes: Uint8Array): string {
  return new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
}

/** For configuration, instructions and prompts, where a changed letter could change a rule. Undefined on bad bytes. */
export function decodeStrictly(bytes: Uint8Array): string | undefined {
  try {
    return decoderFor(bytes, { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

/** `decode`, for bytes that come in chunks. With `fatal`, bad bytes throw a `TypeError`. */
export class StreamDecoder {
  private decoder?: TextDecoder;
  private held = new Uint8Array();

  constructor(private readonly options?: Pick<TextDecoderOptions, "fatal">) {}

  /** The text that `chunk` completes. The caller may reuse `chunk` afterwards. */
  add(chunk: Uint8Array): string {
    if (this.decoder) return this.decoder.decode(chunk, { stream: true });
    const start = new Uint8Array(this.held.length + chunk.length);
    start.set(this.held);
    start.set(chunk, this.held.length);
    // Every mark begins outside ASCII, so other text need not wait for a third byte.
    if (start.length < MAX_MARK_BYTES && start.every((byte) => byte > 0x7f)) {
      this.held = start;
      return "";
    }
    this.decoder = decoderFor(start, this.options);
    return this.decoder.decode(start, { stream: true });
  }

  /** What is left, once the last chunk has come. */
  end(): string {
    return this.decoder?.decode() ?? decoderFor(this.held, this.options).decode(this.held);
  }
}
