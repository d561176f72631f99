import { Buffer } from "node:buffer";
import { dirname } from "node:path";
import { decodeVerbatim } from "../../core/text/decode.ts";
import { REDACTED, type Redactor, savesMarkerOverSecret } from "../../core/secrets/redactor.ts";
import { say } from "../../core/text/wording.ts";
import { readLoosely, tryStat, writeAtomically } from "../files.ts";
import { type PathRequest, requireFile } from "./read.ts";

const MAX_EDIT_BYTES = 32 * 1024 * 1024;

export function write({ input, target }: PathRequest, redactor: Redactor): string {
  const existed = !!tryStat(target);
  if (existed) requireFile(target, input.file_path);
  if (existed) protectSecrets(target, String(input.content), redactor);
  replaceFile(target, String(input.content));
  return `${existed ? "Replaced" : "Created"} ${input.file_path}`;
}

export function edit(request: PathRequest, redactor: Redactor): string {
  const { input, target } = request;
  let [before, after] = [String(input.old_string), String(input.new_string)];
  if (before === after) throw new Error("old_string and new_string are the same");
  if (!before && !tryStat(target)?.size) return write({ ...request, input: { ...input, content: after } }, redactor);
  if (!before) throw new Error("old_string is empty, and the file is not");
  const text = exactText(target, input.file_path);
  // Read shows lines without their CR, so the model's strings lack it in a CRLF file.
  if (text.includes("\r\n") && (!text.includes(before) || !/(?<!\r)\n/.test(text))) {
    [before, after] = [before.replace(/\r?\n/g, "\r\n"), after.replace(/\r?\n/g, "\r\n")];
  }
  const pieces = text.split(before);
  const count = pieces.length - 1;
  if (!count) throw new Error(`old_string was not found in ${input.file_path}`);
  if (count > 1 && !input.replace_all) {
    throw new Error(`old_string occurs ${count} times; add context, or set replace_all`);
  }
  const edited = pieces.join(after);
  protectSecrets(target, edited, redactor);
  replaceFile(target, edited);
  return `Edited ${input.file_path}: ${count} ${count === 1 ? "replacement" : "replacements"}`;
}

/** The model saw the marker where the file has a secret, and may write back what it saw. */
function protectSecrets(path: string, text: string, redactor: Redactor): void {
  if (text.includes(REDACTED) && savesMarkerOverSecret(readLoosely(path), text, redactor)) {
    throw new Error(say("markerOverSecret", { path }));
  }
}

/** The file's text such that writing it back changes no byte. */
function exactText(path: string, displayPath: unknown): string {
  const { size } = requireFile(path, displayPath);
  if (size > MAX_EDIT_BYTES) throw new Error(`${displayPath} is too large to edit`);
  const bytes = Deno.readFileSync(path);
  const text = decodeVerbatim(bytes);
  if (!Buffer.from(text).equals(bytes)) throw new Error(`${displayPath} is not UTF-8, so an edit would damage it`);
  return text;
}

/** A full disk or a crash leaves the old content whole. The file keeps its mode and, where allowed, its owner. */
function replaceFile(path: string, text: string): void {
  const old = tryStat(path);
  // Throws for a read-only file, which the rename below would replace regardless.
  if (old) Deno.openSync(path, { write: true }).close();
  Deno.mkdirSync(dirname(path), { recursive: true });
  writeAtomically(path, text, old?.mode ? old.mode & 0o7777 : null);
  try {
    if (old) Deno.chownSync(path, old.uid, old.gid);
  } catch {
    // Only root may give a file away.
  }
}
