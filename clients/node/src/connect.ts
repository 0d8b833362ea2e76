/** Calls over HTTP, by the Connect protocol, with binary protobuf. */

import { errorFor, QuotumError, REASON_HEADER, tooLate } from "./errors.js";
import type { Attempt, Connection } from "./runtime.js";

export type Fetch = (url: string, init: RequestInit) => Promise<Response>;

export const URL_ADVICE =
  "Give the URL of Quotum's HTTP port as address, such as https://quotum.example.com.";

const PROTOBUF = "application/proto";
// The server's limit. It may hang up on a larger upload, which would look like an outage.
const MAX_REQUEST_BYTES = 4 * 1024 * 1024;
// How to take a status that is not Quotum's own, but a proxy's.
const CODES: Record<number, string> = {
  401: "UNAUTHENTICATED",
  403: "PERMISSION_DENIED",
  408: "UNAVAILABLE",
  413: "RESOURCE_EXHAUSTED",
  429: "UNAVAILABLE",
};

export function connect(address: string, fetch: Fetch): Connection {
  const base = baseUrl(address);
  return {
    send(attempt, resolve, reject) {
      const controller = new AbortController();
      const timer = setTimeout(() => controller.abort(), attempt.timeoutMs);
      let hasEnded = false;
      post(fetch, base, attempt, controller.signal)
        .finally(() => (hasEnded = true))
        .then(resolve, (error) => {
          if (error instanceof QuotumError) reject(error);
          else reject(controller.signal.aborted ? tooLate() : broken(error));
        });
      return () => {
        clearTimeout(timer);
        if (!hasEnded) controller.abort();
      };
    },
    close() {},
  };
}

function baseUrl(address: string): string {
  // No user, password or query: the key has its own option, and fetch would quote them in errors.
  if (!/^https?:\/\/[^?#@]+$/i.test(address)) throw new TypeError(URL_ADVICE);
  return new URL(address).href.replace(/\/+$/, "");
}

async function post(
  fetch: Fetch,
  base: string,
  { path, request, headers, timeoutMs }: Attempt,
  signal: AbortSignal,
): Promise<Uint8Array> {
  if (request.length > MAX_REQUEST_BYTES) {
    const message = "The request is too large. The limit is 4 MiB.";
    throw errorFor("RESOURCE_EXHAUSTED", "REQUEST_TOO_LARGE", message);
  }
  const response = await fetch(base + path, {
    method: "POST",
    headers: {
      ...headers,
      "content-type": PROTOBUF,
      "connect-protocol-version": "1",
      "connect-timeout-ms": String(timeoutMs),
    },
    body: request,
    // A redirect could take the key elsewhere. Workers do not know "error".
    redirect: "manual",
    signal,
  });
  const body = new Uint8Array(await response.arrayBuffer());
  if (response.status === 200 && response.headers.get("content-type") === PROTOBUF) return body;
  throw refusal(response, body);
}

function refusal({ status, headers }: Response, body: Uint8Array): QuotumError {
  const reason = headers.get(REASON_HEADER);
  if (reason) {
    const { code, message } = JSON.parse(new TextDecoder().decode(body));
    return errorFor(code.toUpperCase(), reason, message);
  }
  // A wrong address is not an outage, or it would fail open for ever.
  const code = status >= 500 ? "UNAVAILABLE" : (CODES[status] ?? "UNIMPLEMENTED");
  const advice = "Check the address, and any proxy before Quotum.";
  return errorFor(code, "", `The answer, HTTP ${status}, was not Quotum's. ${advice}`);
}

function broken(error: Error): QuotumError {
  const { message } = error?.cause instanceof Error ? error.cause : (error ?? {});
  return errorFor("UNAVAILABLE", "", `Quotum could not be reached: ${message}`);
}
