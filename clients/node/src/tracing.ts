/** The W3C trace context that goes with a call. OpenTelemetry is used only if the program uses it. */

export interface Trace {
  traceparent?: string;
  tracestate?: string;
}

interface Registered {
  context?: { active(): unknown };
  propagation?: { inject(context: unknown, carrier: Trace, setter: typeof SETTER): void };
}

// Where every copy of @opentelemetry/api 1.x keeps what the program has registered.
const API = Symbol.for("opentelemetry.js.api.1");

const SETTER = {
  // Baggage is left out, and so is what gRPC would refuse, which would fail a whole batch.
  set(trace: Trace, name: string, value: string) {
    if ((name === "traceparent" || name === "tracestate") && /^[ -~]+$/.test(value)) {
      trace[name] = value;
    }
  },
};

export function currentTrace(): Trace | undefined {
  const api = (globalThis as { [API]?: Registered })[API];
  if (!api?.context || !api.propagation) return undefined;
  const trace: Trace = {};
  api.propagation.inject(api.context.active(), trace, SETTER);
  return trace.traceparent ? trace : undefined;
}

/** A call has one parent. That of a caller who is being sampled is worth the most. */
export function traceOfBatch(calls: { trace?: Trace }[]): Trace {
  const isSampled = (trace?: Trace) => trace && /[13579bdf]$/.test(trace.traceparent ?? "");
  const chosen = calls.find((call) => isSampled(call.trace)) ?? calls.find((call) => call.trace);
  return chosen?.trace ?? {};
}
