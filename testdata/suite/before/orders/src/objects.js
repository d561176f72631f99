export function snapshot(value) {
  return JSON.parse(JSON.stringify(value));
}

export function merge(target, changes) {
  return { ...target, ...changes };
}
