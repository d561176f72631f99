import { createHash } from "node:crypto";

/** The first `digits` hexadecimal digits of a text's SHA-256. Ids that users have stored are made of these. */
export function digestText(text: string, digits = 64): string {
  return createHash("sha256").update(text).digest("hex").slice(0, digits);
}
