import type { Secrets } from "./redactor.ts";

/** Redacts a text that comes in pieces. It holds back only an ending that the next piece could make into a secret. */
export class StreamRedactor {
  private held = "";

  constructor(private readonly secrets: Secrets) {}

  /** Takes the next piece, and returns what may be shown now. */
  add(piece: string): string {
    const text = this.held + piece;
    const length = safeLength(text, this.secrets);
    this.held = text.slice(length);
    return this.secrets.redact(text.slice(0, length));
  }

  /** What was held back, once the text is known to be whole. */
  end(): string {
    return this.secrets.redact(this.held);
  }
}

/** The length of the longest start of `text` that ends inside no secret, whole or begun. */
function safeLength(text: string, { hidden, margin }: Secrets): number {
  let length = text.length;
  for (let at = length - 1; at >= 0 && at > length - margin; at--) {
    const reachesPastCut = (secret: string): boolean =>
      secret[0] === text[at] && at + secret.length > length && secret.startsWith(text.slice(at, at + secret.length));
    if (hidden.some(reachesPastCut)) length = at;
  }
  return length;
}
