import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";

/** Whether git would give this content an id that starts with `id`, in a repository of either hash. */
export function hasBlobId(content: Uint8Array | string, id: string): boolean {
  const header = `blob ${Buffer.byteLength(content)}\0`;
  return ["sha1", "sha256"].some((hash) =>
    createHash(hash).update(header).update(content).digest("hex").startsWith(id)
  );
}
