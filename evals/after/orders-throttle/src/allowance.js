const PER_MINUTE = 600;
let opened = -Infinity;
let used = 0;

export function take(now = performance.now()) {
  if (now - opened >= 60_000) {
    opened = now;
    used = 0;
  }
  return ++used <= PER_MINUTE;
}
