/** What a patch makes of the files that the repository holds. */
import { Buffer } from "node:buffer";
import { resolve } from "node:path";
import { BadInput } from "../../core/bad_input.ts";
import { within } from "../../core/permissions/paths.ts";
import { decode } from "../../core/text/decode.ts";
import { tryStat } from "../../host/files.ts";
import type { Git } from "../../host/git/git.ts";
import { readBlobIds } from "../core/diff/content.ts";
import type { FileChange } from "../core/diff/diff.ts";
import { isOnOldSide } from "../core/diff/hunk.ts";
import { hasBlobId } from "./blob_id.ts";

/** A patch may have gained or lost carriage returns on its way, so an added line is tried in each of these forms. */
const LINE_FORMS: ((line: string) => string)[] = [
  (line) => line,
  (line) => line.replace(/\r(\n?)$/, "$1"),
  (line) => line.replace("\n", "\r\n"),
  (line) => line.replace(/\r$/, ""),
];

/** `before` with the hunks applied where they say. The lines that stay keep their bytes. */
export function applyHunks(before: Uint8Array, { hunks }: FileChange, form = (line: string): string => line): Buffer {
  const old = Buffer.from(before).toString("latin1").split(/(?<=\n)/);
  const result: string[] = [];
  let taken = 0;
  for (const { lines } of hunks) {
    for (const [i, line] of lines.entries()) {
      if (line.kind === "remark") continue;
      if (taken < line.oldLine - 1) result.push(old.slice(taken, taken = line.oldLine - 1).join(""));
      const ending = lines[i + 1]?.kind === "remark" ? "" : "\n";
      if (line.kind === "added") result.push(Buffer.from(form(line.text + ending)).toString("latin1"));
      if (line.kind === "context") result.push(old[taken] ?? "");
      if (isOnOldSide(line)) taken++;
    }
  }
  return Buffer.from(result.concat(old.slice(taken)).join(""), "latin1");
}

/** Throws `BadInput` at a file whose old blob the repository has, and whose hunks do not give its new one. */
export async function checkBlobs(files: readonly FileChange[], name: string, git: Git): Promise<void> {
  const edited = files.filter((file) => file.hunks.length && readBlobIds(file)[0]);
  const blobs = await git.readBlobs(edited.flatMap((file) => readBlobIds(file).flatMap((id) => id ?? [])));
  for (const file of edited) {
    const [beforeId, afterId] = readBlobIds(file);
    const before = blobs.get(beforeId ?? "");
    if (!before) continue;
    const result = applyHunks(before, file);
    if (afterId ? LINE_FORMS.some((form) => hasBlobId(applyHunks(before, file, form), afterId)) : !result.length) {
      continue;
    }
    const after = afterId && (blobs.get(afterId) ?? readCheckedOut(file, afterId, git.dir));
    if (after ? normalize(after) === normalize(result) : afterId && hasLostBytes(file)) continue;
    throw new BadInput(
      `${name}: the change to ${file.path} does not give the blob in its index line; ` +
        "the patch is cut short or edited, so make it again",
    );
  }
}

/** git stores no blob for a diff of the work tree. */
export function readCheckedOut({ path }: FileChange, id: string, root: string): Uint8Array | undefined {
  const onDisk = resolve(root, path);
  const content = within(root, onDisk) && tryStat(onDisk)?.isFile ? Deno.readFileSync(onDisk) : undefined;
  return content && hasBlobId(content, id) ? content : undefined;
}

function normalize(content: Uint8Array): string {
  return decode(content).split("\n").map((line) => line.trimEnd()).join("\n");
}

/** An added line that was not UTF-8 cannot be hashed. */
function hasLostBytes({ hunks }: FileChange): boolean {
  return hunks.some(({ lines }) => lines.some(({ kind, text }) => kind === "added" && text.includes("\ufffd")));
}
