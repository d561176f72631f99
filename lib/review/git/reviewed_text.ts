import { join } from "node:path";
import type { Env } from "../../core/data.ts";
import type { FileChange } from "../core/diff/diff.ts";
import { decodeVerbatim } from "../../core/text/decode.ts";
import { tryStat } from "../../host/files.ts";
import { Git } from "../../host/git/git.ts";
import { hasBlobId } from "./blob_id.ts";

const MAX_SOURCE_BYTES = 2 ** 21;
const MAX_COMMITS = 250;

/**
 * A file as the change leaves it, if the workspace holds exactly the blob that the diff's `index` line names. A patch
 * may name any path, so one that leaves the workspace or passes through a link is not read.
 */
export function reviewedText({ path, header }: FileChange, workspace: string): string | undefined {
  const blob = /^index \w+\.\.([0-9a-f]{7,})/m.exec(header.join("\n"))?.[1];
  if (!blob || path.split("/").includes("..")) return undefined;
  const onDisk = join(Deno.realPathSync(workspace), path);
  let text: string;
  try {
    const info = tryStat(onDisk);
    if (!info?.isFile || info.size > MAX_SOURCE_BYTES || Deno.realPathSync(onDisk) !== onDisk) return undefined;
    text = decodeVerbatim(Deno.readFileSync(onDisk));
  } catch {
    // Its plain diff is still reviewed.
    return undefined;
  }
  if (hasBlobId(text, blob)) return text;
  // git may have converted the line ends on checkout.
  const converted = text.replaceAll("\r\n", "\n");
  return hasBlobId(converted, blob) ? converted : undefined;
}

/** The messages of the latest commits since `base`, oldest first. */
export async function messagesSince(base: string, root: string, env: Env, head = "HEAD"): Promise<string[]> {
  const flags = ["-z", "--format=%B", "--reverse", "--no-show-signature", "--encoding=UTF-8", `-${MAX_COMMITS}`];
  const log = await new Git(root, env).run(["log", ...flags, `${base}..${head}`, "--"]);
  return log.split("\0").map((message) => message.trim()).filter(Boolean);
}
