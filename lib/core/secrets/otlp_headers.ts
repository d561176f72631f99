/** OpenTelemetry's lists of `name=value`. */

export const OTLP_HEADER_VARIABLES: readonly string[] = [
  "OTEL_EXPORTER_OTLP_HEADERS",
  "OTEL_EXPORTER_OTLP_TRACES_HEADERS",
];

/** Reads `a=1,b=two%20words`. An entry that is no pair is undefined, so that a caller can say which. */
export function readPairs(text: string): ([string, string] | undefined)[] {
  return text.split(",").filter((entry) => entry.trim()).map((entry) => {
    const at = entry.indexOf("=");
    const name = entry.slice(0, Math.max(at, 0)).trim();
    return name ? [decoded(name), decoded(entry.slice(at + 1).trim())] : undefined;
  });
}

/** A `%` that starts no escape stands for itself. */
function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
