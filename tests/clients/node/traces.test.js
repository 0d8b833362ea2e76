import assert from "node:assert/strict";
import { once } from "node:events";
import http2 from "node:http2";
import { test } from "node:test";
import { context, createTraceState, propagation, trace } from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import { W3CTraceContextPropagator } from "@opentelemetry/core";
import { client, ONE } from "./support.js";

context.setGlobalContextManager(new AsyncLocalStorageContextManager());
propagation.setGlobalPropagator(new W3CTraceContextPropagator());

const SPAN = { traceId: "7".repeat(32), spanId: "9".repeat(16) };
const SAMPLED = [`00-${SPAN.traceId}-${SPAN.spanId}-01`, "vendor=1"];

function withinSpan(traceFlags, call) {
  const span = { ...SPAN, traceFlags, traceState: createTraceState("vendor=1") };
  return context.with(trace.setSpanContext(context.active(), span), call);
}

test("a call carries its caller's trace, and a batch that of a sampled caller", async (t) => {
  const heard = [];
  const server = http2.createServer().on("stream", (stream, headers) => {
    heard.push([headers.traceparent, headers.tracestate]);
    const notFound = { "content-type": "application/grpc", "grpc-status": 5 };
    stream.respond(notFound, { endStream: true });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const quotum = client(t, { address: `127.0.0.1:${server.address().port}` });
  t.after(() => server.close());
  const consume = () => quotum.consume("acme", ONE);

  await Promise.allSettled([withinSpan(1, () => quotum.getEntitlements("acme"))]);
  await Promise.allSettled([consume(), withinSpan(0, consume), withinSpan(1, consume)]);
  await Promise.allSettled([consume()]);

  assert.deepEqual(heard, [SAMPLED, SAMPLED, [undefined, undefined]]);
});
