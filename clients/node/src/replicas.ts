/** Spreads attempts over servers, and passes over those that do not answer. */

import type { DescMethod } from "@bufbuild/protobuf";
import { type ChannelCredentials, Client, Metadata, type ServiceError } from "@grpc/grpc-js";
import { errorFor, Unavailable } from "./errors.js";
import { currentTrace } from "./tracing.js";
import { type Limits, within } from "./waiting.js";

/** A frozen server never fails a call, so no first attempt gets all of a long deadline. */
export const ATTEMPT_MS = 2000;
const REST_MS = 1000;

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

interface Replica {
  client: Client;
  restsUntil: number;
}

export class Replicas {
  /** Uses that failed open, of which no server has been told yet. */
  unreported = 0;
  readonly #all: Replica[];
  readonly #apiKey: string;
  #turn = Math.floor(Math.random() * 2 ** 16);

  constructor(address: string | readonly string[], apiKey: string, tls: ChannelCredentials) {
    const targets = [address]
      .flat()
      .join(",")
      .match(/[^\s,]+/g);
    if (!targets) throw new TypeError("Give Quotum's address as HOST:PORT, or set QUOTUM_ADDRESS.");
    this.#apiKey = apiKey.trim();
    // gRPC would refuse it too, in an error that quotes the key.
    if (/[^ -~]/.test(this.#apiKey)) {
      throw new TypeError("The API key holds a character that no key has. Copy it again.");
    }
    this.#all = targets.map((target) => ({
      client: new Client(target, tls, CHANNEL_OPTIONS),
      restsUntil: 0,
    }));
  }

  /** `waitForReady` is for a call that gets no second attempt. */
  attempt(
    method: DescMethod,
    request: Uint8Array,
    limits: Limits,
    { attemptMs = Infinity, waitForReady = false, trace = currentTrace() },
  ): Promise<Uint8Array> {
    return within(limits, (resolve, reject) => {
      const replica = this.#pick();
      const metadata = new Metadata({ waitForReady });
      if (this.#apiKey) metadata.set("authorization", `Bearer ${this.#apiKey}`);
      for (const [name, value] of Object.entries(trace ?? {})) metadata.set(name, value);
      const reported = this.unreported;
      if (reported) metadata.set("x-quotum-failed-open", String(reported));
      this.unreported = 0;

      const fail = (cause: ServiceError) => {
        const reason = String(cause.metadata?.get("x-quotum-reason")[0] ?? "");
        const error = errorFor(cause.code, reason, cause.details);
        if (error.reason === "NO_ANSWER") this.unreported += reported;
        // Neither a stuck tenant nor a caller who gave up is the replica's fault.
        const wasAborted = limits.signals.some((signal) => signal.aborted);
        if (error instanceof Unavailable && error.reason !== "LOCK_TIMEOUT" && !wasAborted) {
          const isSilent = performance.now() >= deadline - 5;
          replica.restsUntil = performance.now() + REST_MS * (isSilent ? 5 : 1);
        }
        reject(error);
      };
      const deadline = Math.min(limits.deadline, performance.now() + attemptMs);
      const call = replica.client.makeUnaryRequest<Uint8Array, Uint8Array>(
        `/${method.parent.typeName}/${method.name}`,
        (bytes) => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length),
        (bytes) => bytes,
        request,
        metadata,
        { deadline: Date.now() + Math.ceil(deadline - performance.now()) },
        (cause, response) => (cause ? fail(cause) : resolve(response!)),
      );
      return () => call.cancel();
    });
  }

  close(): void {
    for (const { client } of this.#all) client.close();
  }

  #pick(): Replica {
    const now = performance.now();
    const ready = this.#all.filter((each) => each.restsUntil <= now);
    return (
      ready[++this.#turn % ready.length] ??
      this.#all.reduce((one, other) => (other.restsUntil < one.restsUntil ? other : one))
    );
  }
}
