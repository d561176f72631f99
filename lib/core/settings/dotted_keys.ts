import { type Document, type Fields, isFields, type KeyPath } from "../data.ts";
import { problemIn } from "../documents/shape.ts";

const DOTTED_KEY =
  /^(deputy\.[a-z]+|deputy|permissions|sandbox(?:\.(?:filesystem|network|credentials))?|actor-contract|cc-handoff)\.(.+)$/;

/** `"deputy.maxSpawns": 5` means the same as `"deputy": {"maxSpawns": 5}`. */
export function withDotsNested(document: Document): Document {
  if (!isFields(document.value)) return document;
  const flat = document.value;
  let value = { ...flat };
  for (const [key, inner] of Object.entries(flat)) {
    const [, table, name] = DOTTED_KEY.exec(key) ?? [];
    if (!table || !name) continue;
    const withInner = (own: unknown, step: string, [next, ...rest]: string[]): Fields => {
      if (!isFields(own) || (next === undefined && step in own)) {
        throw problemIn(document, { at: [key], message: `clashes with ${table}` });
      }
      return { ...own, [step]: next === undefined ? inner : withInner(own[step] ?? {}, next, rest) };
    };
    const [outermost, ...inside] = table.split(".");
    value = withInner(value, outermost ?? table, [...inside, name]);
    delete value[key];
  }
  const lineOf = (at: KeyPath): number => {
    const steps = [3, 2].find((count) => at.slice(0, count).join(".") in flat) ?? 0;
    return document.lineOf(steps ? [at.slice(0, steps).join("."), ...at.slice(steps)] : at);
  };
  return { path: document.path, value, lineOf };
}
