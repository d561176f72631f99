/** `rows` is the durable table: it maps a key to JSON text. */
export function openStore(rows) {
  return {
    get: (key) => rows.has(key) ? JSON.parse(rows.get(key)) : undefined,
    set: (key, value) => void rows.set(key, JSON.stringify(value)),
  };
}
