import { inflateSync } from "node:zlib";
import { decode } from "../../../core/text/decode.ts";
import type { BinaryBlock } from "./diff.ts";

const BASE85 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";
/** The first character of a line counts its bytes, from 1. */
const LENGTHS = BASE85.slice(10, 62);
const MAX_BYTES = 256 * 2 ** 20;

/** The content that a block of `git diff --binary` holds. Undefined for a delta, and for data that cannot be read. */
export function decodeBinaryBlock(block: BinaryBlock | undefined): string | undefined {
  if (block?.kind !== "literal") return undefined;
  const packed = new Uint8Array(block.lines.length * LENGTHS.length + 4);
  const view = new DataView(packed.buffer);
  let size = 0;
  try {
    for (const line of block.lines) {
      line.slice(1).match(/.{5}/g)?.forEach((group, i) =>
        view.setUint32(size + 4 * i, [...group].reduce((sum, digit) => sum * 85 + BASE85.indexOf(digit), 0))
      );
      size += LENGTHS.indexOf(line.charAt(0)) + 1;
    }
    return decode(inflateSync(packed.subarray(0, size), { maxOutputLength: MAX_BYTES }));
  } catch {
    return undefined;
  }
}
