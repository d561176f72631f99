import { type Fields, isFields } from "../data.ts";
import { OTLP_HEADER_VARIABLES, readPairs } from "../telemetry/pairs.ts";

/** Redacting shorter values, such as `true`, would garble ordinary text. */
export const MIN_SECRET_CHARS = 8;
const SECRET_NAME = /(?:^|_)(?:TOKEN|SECRET|PASSWORD|KEY)$/i;

/** Stands in a journal for a configured value that must not be stored. */
export const MASK = "[masked]";

/** Stands in a tool's output for a secret. */
export const REDACTED = "[redacted]";

/** A password such as `postgres` is also a word of the code, which redaction would garble. */
const PLAIN_WORD = /^(?:[a-z]{1,12}|[A-Z]{1,12})$/;
/** No variable has this name. */
const UNNAMED = "";

export interface Redactor {
  redact(text: string): string;
  /** The length of the longest secret: how much to keep beyond a cut so that none is split before it is found. */
  margin: number;
}

/** A redactor that also tells each text that it hides. */
export interface ListingRedactor extends Redactor {
  secrets: readonly string[];
}

const SECRET_HEADER =
  /^[^:]*(?:auth|token|secret|key|cookie|passw|credential|signature)[^:]*:\s*(?:Bearer |Basic )?(.+)/i;

/** The secrets inside a variable whose name gives no sign of them: custom headers, and the password in a URL. */
export function secretsInVariable(name: string, value: string): string[] {
  if (OTLP_HEADER_VARIABLES.includes(name)) return [value, ...readPairs(value).flatMap(secretInHeader)];
  if (name === "ANTHROPIC_CUSTOM_HEADERS") {
    return value.split("\n").flatMap((line) => SECRET_HEADER.exec(line.trim())?.[1] ?? []);
  }
  return /_(PROXY|BASE_URL)$/i.test(name) ? /^(?:\w+:\/\/)?[^:/@]*:([^/@]+)@/.exec(value)?.slice(1) ?? [] : [];
}

/** A shorter value under a plain name, such as `dataset=production`, is a word that ordinary text has too. */
const MIN_UNNAMED_SECRET_CHARS = 16;

/** Some services take their key in a header whose name gives no sign of it. */
export function secretInHeader([name, value]: [string, string] = ["", ""]): string[] {
  const named = SECRET_HEADER.exec(`${name}: ${value}`)?.[1];
  if (named) return [named];
  return value.length >= MIN_UNNAMED_SECRET_CHARS ? [value] : [];
}

/** Hides the values of the variables in `keyNames` and of those named like a secret. */
export function createRedactor(
  variables: readonly (readonly [string, string])[],
  keyNames: readonly string[],
): ListingRedactor {
  const secrets = variables
    .filter(([name, value]) => keyNames.includes(name) || (SECRET_NAME.test(name) && !PLAIN_WORD.test(value.trim())))
    // Tools number and filter lines, so each line of a key file is a secret of its own.
    .flatMap(([, value]) => [value, JSON.stringify(value).slice(1, -1), ...value.split("\n").map((l) => l.trim())])
    .filter((value) => value.length >= MIN_SECRET_CHARS);
  const longestFirst = [...new Set(secrets)].sort((a, b) => b.length - a.length);
  return {
    redact: (text) => longestFirst.reduce((rest, secret) => rest.replaceAll(secret, REDACTED), text),
    margin: longestFirst[0]?.length ?? 0,
    secrets: longestFirst,
  };
}

/**
 * Masks the values under every `env` or `headers` key, except those that only name a variable. With `byName`, only
 * those that are named like a secret.
 */
export function maskSecrets(value: unknown, byName = false): unknown {
  if (Array.isArray(value)) return value.map((item) => maskSecrets(item, byName));
  if (!isFields(value)) return value;
  const isSafeToKeep = (name: string, text: unknown): boolean =>
    /^(\w+ )?\$\{\w+\}$/.test(String(text)) ||
    (byName && !SECRET_NAME.test(name) && !secretsInVariable(name, String(text)).length);
  const masked = (table: Fields): Fields =>
    Object.fromEntries(Object.entries(table).map(([name, text]) => [name, isSafeToKeep(name, text) ? text : MASK]));
  const holdsSecrets = (key: string, inner: unknown): inner is Fields =>
    (key === "env" || key === "headers") && isFields(inner) && !Object.values(inner).some(isFields);
  return Object.fromEntries(
    Object.entries(value).map(([key, inner]) => [
      key,
      holdsSecrets(key, inner) ? masked(inner) : maskSecrets(inner, byName && key !== "mcpServers" && key !== "hooks"),
    ]),
  );
}

/** Hides the variables that are named like a secret, `secrets`, and each one that is added later. */
export function growingRedactor(
  variables: readonly (readonly [string, string])[],
  secrets: readonly string[],
): ListingRedactor & { add(secret: string): void } {
  const all = [...secrets];
  const build = (): ListingRedactor =>
    createRedactor([...variables, ...all.map((secret) => [UNNAMED, secret] as const)], [UNNAMED]);
  let current = build();
  return {
    redact: (text) => current.redact(text),
    get margin(): number {
      return current.margin;
    },
    get secrets(): readonly string[] {
      return current.secrets;
    },
    add(secret): void {
      if (all.includes(secret)) return;
      all.push(secret);
      current = build();
    },
  };
}

/** The variables that are named like a secret, and that `redactor` leaves alone only because they hold a plain word. */
export function plainWordVariables(variables: readonly (readonly [string, string])[], { redact }: Redactor): string[] {
  const isExempt = (word: string): boolean =>
    word.length >= MIN_SECRET_CHARS && PLAIN_WORD.test(word) && redact(word) === word;
  const exempt = variables.filter(([name, value]) => SECRET_NAME.test(name) && isExempt(value.trim()));
  return [...new Set(exempt.map(([name]) => name))];
}

/** Whether replacing a file's text `before` by `after` loses a secret and brings in the marker that stood for one. */
export function savesMarkerOverSecret(before: string, after: string, { redact }: Redactor): boolean {
  const markersIn = (text: string): number => text.split(REDACTED).length - 1;
  const secretsIn = (text: string): number => markersIn(redact(text)) - markersIn(text);
  const oldLines = new Set(before.split(/\r?\n/));
  const addsMarker = markersIn(after) > markersIn(before) ||
    after.split(/\r?\n/).some((line) => line.includes(REDACTED) && !oldLines.has(line));
  return addsMarker && secretsIn(after) < secretsIn(before);
}
