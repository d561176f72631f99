/** A JSON object whose values have not been checked yet. */
export type Fields = Record<string, unknown>;

/** The keys and indexes that lead to a value inside a document. */
export type KeyPath = readonly (string | number)[];

/** A parsed file that can say where each of its values stands. */
export interface Document {
  path: string;
  value: unknown;
  lineOf(at: KeyPath): number;
}

/** @limit Input: A configuration file may have {value}. */
export const MAX_FILE_BYTES = 1024 * 1024;
export const MAX_NESTING = 64;
/** For JSON that reaches a running session. Code that recurses over a deeper value could overflow the stack. */
export const MAX_MESSAGE_NESTING = 256;
export const TOO_DEEP = `nested more than the limit of ${MAX_MESSAGE_NESTING} levels deep`;

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The value if it is a JSON object, and an empty one otherwise. For reading optional keys of a value from outside. */
export function asFields(value: unknown): Fields {
  return isFields(value) ? value : {};
}

/** The value if it is a string. */
export function asString(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}

/** The value that `cache` has for `key`. It is made and stored at the first call. */
export function getOrInsert<Key, Value>(
  cache: { get(key: Key): Value | undefined; set(key: Key, value: Value): unknown },
  key: Key,
  make: () => Value,
): Value {
  let value = cache.get(key);
  if (value === undefined) cache.set(key, value = make());
  return value;
}

/** Null, `""`, `[]` or `{}`. */
export function isEmpty(value: unknown): boolean {
  return value == null || value === "" || (typeof value === "object" && !Object.keys(value).length);
}

/** Looks up a key that came from outside, without reaching inherited keys such as `constructor`. */
export function lookUp<T>(table: Readonly<Record<string, T>>, key: string): T | undefined {
  return Object.hasOwn(table, key) ? table[key] : undefined;
}

export function isTooDeep(value: unknown, room = MAX_NESTING): boolean {
  if (typeof value !== "object" || value === null) return false;
  return room === 0 || Object.values(value).some((inner) => isTooDeep(inner, room - 1));
}

/** A value as an error message quotes it. */
export function quote(value: unknown, limit = 80): string {
  const text = JSON.stringify(value) ?? "nothing";
  return text.length > limit ? `${text.slice(0, limit)}…` : text;
}

/** Orders strings by code unit, so that the locale never matters. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** One of each set of items that have the same key, which is their JSON unless `keyOf` is given. The last one is kept. */
export function distinct<T>(items: readonly T[], keyOf: (item: T) => unknown = (item) => JSON.stringify(item)): T[] {
  return [...new Map(items.map((item) => [keyOf(item), item])).values()];
}

/** A copy of a JSON value with `change` applied to every string value, and `changeKey` to every key. */
export function mapStrings<T>(value: T, change: (text: string) => string, changeKey = (key: string): string => key): T {
  const visit = (inner: unknown): unknown => {
    if (typeof inner === "string") return change(inner);
    if (Array.isArray(inner)) return inner.map(visit);
    if (!isFields(inner)) return inner;
    return Object.fromEntries(Object.entries(inner).map(([key, item]) => [changeKey(key), visit(item)]));
  };
  return visit(value) as T;
}

export type Env = Readonly<Record<string, string>>;
