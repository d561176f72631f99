import { BadInput } from "../core/bad_input.ts";
import { type Document, MAX_FILE_BYTES } from "../core/data.ts";
import { parseJson } from "../core/documents/json.ts";
import { isInlineJson, readText } from "./files.ts";

export function readJson(path: string, name = path): Document {
  return parseJson(readText(path, name), name);
}

/** The value of a flag that takes JSON or the path of a JSON file. */
export function readJsonFlag(flag: string, value: string): Document {
  if (!isInlineJson(value)) return readJson(value);
  if (value.length > MAX_FILE_BYTES) throw new BadInput(`${flag}: larger than the limit of 1 MiB`);
  return parseJson(value, flag);
}
