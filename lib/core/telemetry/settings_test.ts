import assert from "node:assert/strict";
import { MASK, maskSecrets } from "../secrets/mask.ts";
import { findHeaderSecrets } from "../secrets/variables.ts";
import { readTraceSettings } from "./settings.ts";

const BASE = { OTEL_EXPORTER_OTLP_ENDPOINT: "http://127.0.0.1:4318/otlp/" };

Deno.test("the _TRACES_ forms replace the general ones", () => {
  const general = { ...BASE, OTEL_EXPORTER_OTLP_HEADERS: "a=Basic%20eA==, b = 2," };
  const { url, protocol, headers } = readTraceSettings(general)!;
  assert.deepEqual([url, protocol], ["http://127.0.0.1:4318/otlp/v1/traces", "http/protobuf"]);
  assert.deepEqual(headers, [["a", "Basic eA=="], ["b", "2"]]);
  const own = readTraceSettings({
    ...general,
    OTEL_EXPORTER_OTLP_PROTOCOL: "grpc",
    OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: "http://127.0.0.1:1/in",
    OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: "HTTP/JSON\r",
    OTEL_EXPORTER_OTLP_TRACES_HEADERS: "c=3",
  })!;
  assert.deepEqual([own.url, own.protocol, own.headers], ["http://127.0.0.1:1/in", "http/json", [["c", "3"]]]);
});

Deno.test("what cannot be honoured is named, and a header is never quoted", () => {
  assert.throws(() => readTraceSettings({}), /needs OTEL_EXPORTER_OTLP_ENDPOINT/);
  assert.throws(() => readTraceSettings({ OTEL_EXPORTER_OTLP_ENDPOINT: "collector:4318" }), /must be an http\(s\) URL/);
  assert.throws(() => readTraceSettings({ ...BASE, OTEL_EXPORTER_OTLP_HEADERS: MASK }), /does not store/);
  for (const bad of ["a=1,hunter2", "a=1,b=x%0Ay", "a=1,b c=2"]) {
    assert.throws(() => readTraceSettings({ ...BASE, OTEL_EXPORTER_OTLP_HEADERS: bad }), {
      message: "OTEL_EXPORTER_OTLP_HEADERS: entry 2 must be name=value, in ASCII",
    });
  }
  assert.equal(readTraceSettings({ ...BASE, OTEL_TRACES_EXPORTER: "none" }), undefined);
  assert.equal(readTraceSettings({ ...BASE, OTEL_SDK_DISABLED: "true" }), undefined);
});

Deno.test("a bad TRACEPARENT or resource attribute is left out with a warning", () => {
  const [trace, span] = ["a".repeat(32), "b".repeat(16)];
  const bad = ["x", `00-${"0".repeat(32)}-${span}-01`, `ff-${trace}-${span}-01`, `00-${trace}-${span}-01-more`];
  for (const TRACEPARENT of bad) {
    const settings = readTraceSettings({ ...BASE, TRACEPARENT, OTEL_RESOURCE_ATTRIBUTES: "oops,service.name=a%2Cb" })!;
    assert.deepEqual([settings.parent, settings.warnings.length], [undefined, 2]);
    assert.equal(settings.resource["service.name"], "a,b");
  }
});

Deno.test("the collector's headers are secrets", () => {
  const env = {
    OTEL_EXPORTER_OTLP_TRACES_HEADERS: "authorization=Bearer%20dummy-token,set=production,team=0123456789abcdef",
  };
  const [name, list] = Object.entries(env)[0]!;
  assert.deepEqual(findHeaderSecrets([name, list]), [list, "dummy-token", "0123456789abcdef"]);
  assert.deepEqual(maskSecrets({ env }, true), { env: { OTEL_EXPORTER_OTLP_TRACES_HEADERS: MASK } });
});
