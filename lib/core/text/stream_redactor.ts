import type { ListingRedactor } from "./redact.ts";

/** Redacts a text that comes in pieces. It holds back only an ending that the next piece could make into a secret. */
export class StreamRedactor {
  private held = "";

  constructor(private readonly redactor: ListingRedactor) {}

  /** Takes the next piece, and returns what may be shown now. */
  add(piece: string): string {
    const text = this.held + piece;
    const length = safeLength(text, this.redactor);
    this.held = text.slice(length);
    return this.redactor.redact(text.slice(0, length));
  }

  /** What was held back, once the text is known to be whole. */
  end(): string {
    return this.redactor.redact(this.held);
  }
}

/** The length of the longest start of `text` that ends inside no secret, whole or begun. */
function safeLength(text: string, { secrets, margin }: ListingRedactor): number {
  let length = text.length;
  for (let at = length - 1; at >= 0 && at > length - margin; at--) {
    const reachesPastCut = (secret: string): boolean =>
      secret[0] === text[at] && at + secret.length > length && secret.startsWith(text.slice(at, at + secret.length));
    if (secrets.some(reachesPastCut)) length = at;
  }
  return length;
}
