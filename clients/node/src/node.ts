/** The client for Node, which speaks gRPC. No other file may use anything of Node. */

import * as grpc from "@grpc/grpc-js";
import { BaseClient, type BaseOptions } from "./client.js";
import { errorFor, REASON_HEADER } from "./errors.js";
import type { Connection } from "./runtime.js";

const CHANNEL_OPTIONS = {
  // One name can stand for many replicas.
  "grpc.service_config": JSON.stringify({ loadBalancingConfig: [{ round_robin: {} }] }),
  "grpc.initial_reconnect_backoff_ms": 100,
  "grpc.max_reconnect_backoff_ms": 1000,
  "grpc.dns_min_time_between_resolutions_ms": 1000,
  "grpc.service_config_disable_resolution": 1,
  "grpc.enable_retries": 0,
  "grpc.use_local_subchannel_pool": 1,
};

export interface ClientOptions extends BaseOptions {
  /** One or more replicas, as HOST:PORT. QUOTUM_ADDRESS unless given. */
  address?: string | readonly string[];
  /** QUOTUM_API_KEY unless given. */
  apiKey?: string;
  /** True trusts Node's authorities. Give PEM for your own authority, or for mutual TLS. */
  tls?: boolean | { ca?: string | Buffer; key?: string | Buffer; cert?: string | Buffer };
}

/** Make one and share it: concurrent calls then share batches. It connects at the first call. */
export class Client extends BaseClient {
  constructor(options: ClientOptions = {}) {
    super(
      options,
      {
        connect: (address) => connect(address, options.tls),
        addressAdvice: "Give Quotum's address as HOST:PORT, or set QUOTUM_ADDRESS.",
        defer: (task) => void setImmediate(task),
        sharesWork: true,
        warn: (message) => process.emitWarning(message, "QuotumWarning"),
      },
      { address: process.env.QUOTUM_ADDRESS, apiKey: process.env.QUOTUM_API_KEY },
    );
  }
}

function connect(address: string, tls: ClientOptions["tls"]): Connection {
  if (/^https?:\/\//i.test(address)) {
    throw new TypeError("Give the gRPC address as HOST:PORT. For a URL, use @quotum/client/fetch.");
  }
  const client = new grpc.Client(address, credentials(tls), CHANNEL_OPTIONS);
  return {
    send({ path, request, headers, timeoutMs, waitForReady }, resolve, reject) {
      const metadata = new grpc.Metadata({ waitForReady });
      for (const [name, value] of Object.entries(headers)) metadata.set(name, value);
      const call = client.makeUnaryRequest<Uint8Array, Uint8Array>(
        path,
        (bytes) => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length),
        (bytes) => bytes,
        request,
        metadata,
        { deadline: Date.now() + timeoutMs },
        (cause, answer) => {
          if (!cause) return resolve(answer!);
          const reason = String(cause.metadata?.get(REASON_HEADER)[0] ?? "");
          reject(errorFor(cause.code, reason, cause.details));
        },
      );
      return () => call.cancel();
    },
    close: () => client.close(),
  };
}

function credentials(tls: ClientOptions["tls"]): grpc.ChannelCredentials {
  if (!tls) return grpc.credentials.createInsecure();
  const { ca, key, cert } = tls === true ? {} : tls;
  const pem = (text?: string | Buffer) => (text === undefined ? null : Buffer.from(text));
  return grpc.credentials.createSsl(pem(ca), pem(key), pem(cert));
}
