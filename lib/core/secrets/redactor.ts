/**
 * This folder knows what is secret, and hides it. A run has one `Secrets`, and all that enters its session passes
 * through it: see `runLive`. Code that cuts a text short redacts it first, since half a secret cannot be found.
 */
import { Buffer } from "node:buffer";
import { mapStrings } from "../data.ts";
import {
  findEmbeddedSecrets,
  findHeaderSecrets,
  findUrlPasswords,
  isCredentialName,
  isSecretName,
  type Variable,
} from "./variables.ts";

/** Redacting shorter values, such as `true`, would garble ordinary text. */
export const MIN_SECRET_CHARS = 8;
/** Stands for a secret. */
export const REDACTED = "[redacted]";
/** A password such as `postgres` is also a word of the code, which redaction would garble. */
const PLAIN_WORD = /^(?:[a-z]{1,12}|[A-Z]{1,12})$/;
/** A switch, such as `SKIP_AUTH=1`, has nothing to hide. */
const SWITCH = /^(?:\d|true|false|yes|no|on|off|none|)$/i;

export interface Redactor {
  redact(text: string): string;
  /** The length of the longest secret: how much to keep beyond a cut so that none is split before it is found. */
  readonly margin: number;
}

/** For a text that is itself a credential, or a path that deputy must use. */
export const NO_REDACTION: Redactor = { redact: (text) => text, margin: 0 };

interface Secret {
  value: string;
  /** The variable that holds it. A credential that deputy was given directly has none. */
  name?: string;
  /** The text around it, which shows it to be the secret even when its value alone could be anything. */
  context?: [before: string, after: string];
  /** A change that adds it is blocked. */
  blocks: boolean;
}

/** The secrets of a run. More may be added while it runs, as when a cloud's token is minted. */
export class Secrets implements Redactor {
  private readonly secrets: Secret[] = [];
  private names = "";
  /** Each text to hide with what takes its place, longest first. */
  private table?: [text: string, replacement: string][];

  /** `keys` are providers' credentials. */
  constructor(variables: readonly Variable[] = [], keys: readonly string[] = []) {
    for (const variable of variables) this.addVariable(variable);
    for (const key of keys) this.add(key);
  }

  /** Hides a credential from now on. */
  readonly add = (value: string): void => this.keep({ value, blocks: true });

  /** Hides what is secret in a variable, if anything is. */
  addVariable(variable: Variable): void {
    const [name, value] = variable;
    if (isSecretName(name) && !SWITCH.test(value.trim())) {
      this.keep({ value: value.trim(), name, context: [`${name}=`, ""], blocks: isCredentialName(name) });
    }
    for (const password of findUrlPasswords(variable)) {
      this.keep({ value: password, name, context: [":", "@"], blocks: false });
    }
    for (const [key, secret] of findEmbeddedSecrets(variable)) {
      if (!SWITCH.test(secret)) this.keep({ value: secret, name, context: [`${key}=`, ""], blocks: false });
    }
    for (const secret of findHeaderSecrets(variable)) this.keep({ value: secret, blocks: false });
  }

  /**
   * Declares the paths and names by which the run finds things, such as its folder and its agents. A value that one of
   * them spells out is no secret, and hiding it would send a tool to the wrong file or unbind a rule.
   */
  spare(names: unknown): void {
    this.names += JSON.stringify(names);
    this.table = undefined;
  }

  readonly redact = (text: string): string =>
    this.replacements.reduce(
      (rest, [secret, replacement]) => rest.includes(secret) ? rest.split(secret).join(replacement) : rest,
      text,
    );

  /** A JSON value with every string redacted. Keys are too, as a table may be keyed by file name. */
  redactAll<Value>(value: Value): Value {
    if (!this.replacements.length) return value;
    // Few values hold a secret, and their JSON is searched much faster than they are walked.
    const json = JSON.stringify(value) ?? "";
    if (!this.replacements.some(([secret]) => json.includes(JSON.stringify(secret).slice(1, -1)))) return value;
    return mapStrings(value, this.redact, this.redact);
  }

  get margin(): number {
    return this.replacements[0]?.[0].length ?? 0;
  }

  /** Every text that is hidden. */
  get hidden(): string[] {
    return this.replacements.map(([text]) => text);
  }

  /** The values that no change may add to the code. */
  get blocking(): string[] {
    const values = this.secrets.filter((secret) => secret.blocks && !this.isOrdinary(secret));
    return [...new Set(values.flatMap(({ value }) => splitLines(value)))];
  }

  /** The variables whose value is long enough for a secret, and is hidden only beside its name. */
  get plainWordVariables(): string[] {
    const plain = this.secrets.filter(({ value }) => value.length >= MIN_SECRET_CHARS && this.redact(value) === value);
    return [...new Set(plain.flatMap(({ name }) => name && isSecretName(name) ? name : []))];
  }

  private keep(secret: Secret): void {
    if (this.secrets.some(({ value, name }) => value === secret.value && name === secret.name)) return;
    this.secrets.push(secret);
    this.table = undefined;
  }

  private isOrdinary({ value, name }: Secret): boolean {
    return value.length < MIN_SECRET_CHARS || (!!name && PLAIN_WORD.test(value)) || this.names.includes(value);
  }

  private get replacements(): [text: string, replacement: string][] {
    return this.table ??= [
      ...new Map(this.secrets.flatMap((secret): [string, string][] => {
        if (!this.isOrdinary(secret)) return spellSecret(secret.value).map((text) => [text, REDACTED]);
        const { value, context } = secret;
        return context ? [[context.join(value), context.join(REDACTED)]] : [];
      })),
    ].sort(([a], [b]) => b.length - a.length);
  }
}

/** Tools number and filter lines, so each line of a key file is a secret of its own. */
function splitLines(value: string): string[] {
  return value.split("\n").map((line) => line.trim()).filter((line) => line.length >= MIN_SECRET_CHARS);
}

/** The ways in which programs commonly print a value. */
function spellSecret(value: string): string[] {
  const unescaped = new URLSearchParams(`v=${value.replaceAll("+", "%2B").replaceAll("&", "%26")}`).get("v") ?? value;
  const inUrl = encodeURIComponent(value.toWellFormed());
  return [value, ...splitLines(value), JSON.stringify(value).slice(1, -1), inUrl, unescaped, ...spellInBase64(value)]
    .filter((text) => text.length >= MIN_SECRET_CHARS);
}

/** As in an `Authorization: Basic` header. Base64 packs three bytes at a time, so a value has three alignments. */
function spellInBase64(value: string): string[] {
  const bytes = Buffer.from(value);
  return [0, 1, 2].map((skipped) =>
    bytes.subarray(skipped, bytes.length - (bytes.length - skipped) % 3).toString("base64")
  );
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
