/** Whether `--filter` keeps a case: its name has the text, or matches it as a regex. */
export function matchesFilter(name: string, filter = ""): boolean {
  try {
    return name.includes(filter) || new RegExp(filter).test(name);
  } catch {
    return false;
  }
}
