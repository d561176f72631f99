export function snapshot(value) {
  return structuredClone(value);
}

export function merge(target, changes) {
  return { ...target, ...changes };
}
