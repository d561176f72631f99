/** Reads OpenTelemetry's variables: where a trace goes, and what goes with it. */
import { BadInput } from "../bad_input.ts";
import { type Env, quote } from "../data.ts";
import { MASK } from "../secrets/mask.ts";
import { isOn } from "../settings/variables.ts";
import { VERSION } from "../version.ts";
import { readPairs } from "../secrets/otlp_headers.ts";

const PROTOCOLS = ["http/protobuf", "http/json"] as const;
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_VALUE = /^[\t\x20-\x7e]*$/;
/** W3C Trace Context. Neither id may be all zeros, and only a later version may add fields. */
const TRACEPARENT = /^(?!ff|00.{53}.)[\da-f]{2}-(?!0{32})([\da-f]{32})-(?!0{16})([\da-f]{16})-[\da-f]{2}(?:-.*)?$/;

export interface TraceSettings {
  url: string;
  protocol: typeof PROTOCOLS[number];
  headers: [string, string][];
  resource: Record<string, string>;
  /** The span of the pipeline that started deputy. */
  parent?: { traceId: string; spanId: string };
  /** About variables that were left out, which the trace can do without. */
  warnings: string[];
}

interface Variable {
  name: string;
  value: string;
}

/**
 * Undefined when traces are turned off. Throws `BadInput` when one could not be sent as it was asked for.
 *
 * @variable `CLAUDE_CODE_ENABLE_TELEMETRY` sends a trace to `OTEL_EXPORTER_OTLP_ENDPOINT`.
 */
export function readTraceSettings(env: Env): TraceSettings | undefined {
  if (isOn(env.OTEL_SDK_DISABLED) || env.OTEL_TRACES_EXPORTER?.trim().toLowerCase() === "none") return undefined;
  const warnings: string[] = [];
  return {
    url: readTraceUrl(env),
    protocol: readProtocol(env),
    headers: readHeaders(env),
    resource: readTraceResource(env, warnings),
    parent: readParentSpan(env, warnings),
    warnings,
  };
}

/** The `_TRACES_` form of a variable replaces the general one. */
function exporterVariable(env: Env, suffix: string): Variable | undefined {
  for (const name of [`OTEL_EXPORTER_OTLP_TRACES_${suffix}`, `OTEL_EXPORTER_OTLP_${suffix}`]) {
    if (env[name] === MASK) throw new BadInput(`the journal does not store ${name}: set it in the environment`);
    const value = env[name]?.trim();
    if (value) return { name, value };
  }
  return undefined;
}

function readTraceUrl(env: Env): string {
  const endpoint = exporterVariable(env, "ENDPOINT");
  if (!endpoint) throw new BadInput("CLAUDE_CODE_ENABLE_TELEMETRY needs OTEL_EXPORTER_OTLP_ENDPOINT");
  const { name, value } = endpoint;
  if (!/^https?:\/\/[^\s/]\S*$/i.test(value) || !URL.canParse(value)) {
    throw new BadInput(`${name} must be an http(s) URL`);
  }
  const url = new URL(value);
  if (!name.includes("_TRACES_")) url.pathname = `${url.pathname.replace(/\/$/, "")}/v1/traces`;
  return url.href;
}

function readProtocol(env: Env): TraceSettings["protocol"] {
  const given = exporterVariable(env, "PROTOCOL");
  if (!given) return "http/protobuf";
  const protocol = PROTOCOLS.find((known) => known === given.value.toLowerCase());
  if (!protocol) throw new BadInput(`${given.name} must be ${PROTOCOLS.join(" or ")}, not ${quote(given.value)}`);
  return protocol;
}

/** An error names only the position, since the text is a secret. */
function readHeaders(env: Env): [string, string][] {
  const given = exporterVariable(env, "HEADERS");
  if (!given) return [];
  return readPairs(given.value).map((pair, i) => {
    if (pair && HEADER_NAME.test(pair[0]) && HEADER_VALUE.test(pair[1])) return pair;
    throw new BadInput(`${given.name}: entry ${i + 1} must be name=value, in ASCII`);
  });
}

function readTraceResource(env: Env, warnings: string[]): Record<string, string> {
  const pairs = readPairs(env.OTEL_RESOURCE_ATTRIBUTES ?? "").flatMap((pair, i) => {
    if (!pair) warnings.push(`OTEL_RESOURCE_ATTRIBUTES: entry ${i + 1} is not name=value, and is left out`);
    return pair ? [pair] : [];
  });
  const resource = { "service.name": "deputy", "service.version": VERSION, ...Object.fromEntries(pairs) };
  return { ...resource, "service.name": env.OTEL_SERVICE_NAME?.trim() || resource["service.name"] };
}

function readParentSpan(env: Env, warnings: string[]): TraceSettings["parent"] {
  const text = env.TRACEPARENT?.trim().toLowerCase();
  if (!text) return undefined;
  const [, traceId, spanId] = TRACEPARENT.exec(text) ?? [];
  if (traceId && spanId) return { traceId, spanId };
  warnings.push("TRACEPARENT is not a W3C traceparent, so the run gets a trace of its own");
  return undefined;
}
