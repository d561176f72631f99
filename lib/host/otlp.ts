/** Sends a trace to a collector over OTLP/HTTP. OpenTelemetry's own exporters do not work in the offline binary. */
import { JsonTraceSerializer, ProtobufTraceSerializer } from "npm:@opentelemetry/otlp-transformer@0.302.0";
import { RandomIdGenerator } from "npm:@opentelemetry/sdk-trace@3.1.2";
import { asFields, type Env } from "../core/data.ts";
import type { TraceSettings } from "../core/telemetry/settings.ts";
import type { TraceSpan } from "../core/telemetry/trace.ts";
import { VERSION } from "../core/version.ts";
import { Network } from "./providers/network.ts";

type ReadableSpan = Parameters<typeof JsonTraceSerializer.serializeRequest>[0][number];

/** A collector may delay a run by 2 s, of which this leaves some for winding down. */
const PATIENCE_MS = 1800;
/** Keeps a request near 1 MB, well below what collectors refuse. */
const MAX_SPANS_PER_REQUEST = 1000;
const ENCODINGS = {
  "http/protobuf": { serializer: ProtobufTraceSerializer, contentType: "application/x-protobuf" },
  "http/json": { serializer: JsonTraceSerializer, contentType: "application/json" },
};
/** The numbers of OpenTelemetry's API. */
const KIND = { internal: 0, client: 2 };
const STATUS = { unset: 0, error: 2 };
const SAMPLED = 1;

/** `spans` start with the root, which has just ended. Returns what went wrong, if anything did. */
export async function sendTrace(
  spans: readonly TraceSpan[],
  settings: TraceSettings,
  env: Env,
): Promise<string | undefined> {
  const network = new Network(env);
  const patience = AbortSignal.timeout(PATIENCE_MS);
  const send: typeof fetch = (url, init) => network.fetch(url, { ...init, signal: patience });
  const readable = readableSpans(spans, settings);
  try {
    for (let from = 0; from < readable.length; from += MAX_SPANS_PER_REQUEST) {
      const problem = await post(readable.slice(from, from + MAX_SPANS_PER_REQUEST), settings, send);
      if (problem) return problem;
    }
    return undefined;
  } catch (error) {
    // The error quotes the URL, which may hold a credential.
    if (patience.aborted) return `did not answer within ${PATIENCE_MS} ms`;
    const isUntrusted = /certificate/i.test(`${error} ${asFields(error).cause}`);
    return isUntrusted ? "has a certificate that is not trusted; see NODE_EXTRA_CA_CERTS" : "could not be reached";
  } finally {
    network.close();
  }
}

async function post(spans: ReadableSpan[], settings: TraceSettings, send: typeof fetch): Promise<string | undefined> {
  const { serializer, contentType } = ENCODINGS[settings.protocol];
  const headers = new Headers(settings.headers);
  headers.set("content-type", contentType);
  const body = serializer.serializeRequest(spans) as Uint8Array<ArrayBuffer>;
  // A redirect would take the headers to a host that nobody named.
  const response = await send(settings.url, { method: "POST", headers, body, redirect: "manual" });
  if (!response.ok) {
    await response.body?.cancel();
    return `answered ${response.status}`;
  }
  const answer = new Uint8Array(await response.arrayBuffer());
  if (!response.headers.get("content-type")?.startsWith(contentType)) return undefined;
  const rejected = Number(serializer.deserializeResponse(answer)?.partialSuccess?.rejectedSpans);
  return rejected > 0 ? `rejected ${rejected} of the spans` : undefined;
}

function readableSpans(spans: readonly TraceSpan[], settings: TraceSettings): ReadableSpan[] {
  const ids = new RandomIdGenerator();
  const traceId = settings.parent?.traceId ?? ids.generateTraceId();
  const contexts = new Map(spans.map((span) => [span, { traceId, spanId: ids.generateSpanId(), traceFlags: SAMPLED }]));
  const remoteParent = settings.parent && { ...settings.parent, traceFlags: SAMPLED, isRemote: true };
  // Logical time stands still between a kill and its resume, so the clock is set by the end.
  const epoch = Date.now() - spans[0]!.to!;
  const resource = { attributes: settings.resource } as ReadableSpan["resource"];
  const instrumentationScope = { name: "deputy", version: VERSION };
  return spans.map((span) => ({
    name: `${span.operation} ${span.subject}`,
    kind: span.operation === "chat" ? KIND.client : KIND.internal,
    spanContext: () => contexts.get(span)!,
    parentSpanContext: span.parent ? contexts.get(span.parent) : remoteParent,
    startTime: secondsAndNanos(epoch + span.from),
    endTime: secondsAndNanos(epoch + span.to!),
    duration: secondsAndNanos(span.to! - span.from),
    status: { code: span.attributes["error.type"] ? STATUS.error : STATUS.unset },
    attributes: Object.fromEntries(Object.entries(span.attributes).filter(([, value]) => value !== undefined)),
    resource,
    instrumentationScope,
    ended: true,
    links: [],
    events: [],
    droppedAttributesCount: 0,
    droppedEventsCount: 0,
    droppedLinksCount: 0,
  }));
}

function secondsAndNanos(ms: number): [number, number] {
  return [Math.floor(ms / 1000), Math.floor(ms % 1000) * 1e6];
}
