export function snapshot(value) {
  return JSON.parse(JSON.stringify(value));
}

const isRecord = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

export function merge(target, changes) {
  for (const [key, value] of Object.entries(changes ?? {})) {
    if (isRecord(value) && isRecord(target[key])) merge(target[key], value);
    else target[key] = value;
  }
  return target;
}
