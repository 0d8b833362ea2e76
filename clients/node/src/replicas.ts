/** Spreads attempts over servers, and passes over those that do not answer. */

import type { DescMethod } from "@bufbuild/protobuf";
import { type QuotumError, Unavailable } from "./errors.js";
import type { Connection, Runtime } from "./runtime.js";
import { currentTrace } from "./tracing.js";
import { type Limits, within } from "./waiting.js";

/** A frozen server never fails a call, so no first attempt gets all of a long deadline. */
export const ATTEMPT_MS = 2000;
const REST_MS = 1000;

interface Replica {
  connection: Connection;
  restsUntil: number;
}

export class Replicas {
  /** Uses that failed open, of which no server has been told yet. */
  unreported = 0;
  readonly #all: Replica[];
  readonly #apiKey: string;
  #turn = Math.floor(Math.random() * 2 ** 16);

  constructor(address: string | readonly string[], apiKey: string, runtime: Runtime) {
    const targets = [address]
      .flat()
      .join(",")
      .match(/[^\s,]+/g);
    if (!targets) throw new TypeError(runtime.addressAdvice);
    this.#apiKey = apiKey.trim();
    // The transport would refuse it too, in an error that quotes the key.
    if (/[^ -~]/.test(this.#apiKey)) {
      throw new TypeError("The API key holds a character that no key has. Copy it again.");
    }
    this.#all = targets.map((target) => ({ connection: runtime.connect(target), restsUntil: 0 }));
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
      const headers: Record<string, string> = { ...trace };
      if (this.#apiKey) headers.authorization = `Bearer ${this.#apiKey}`;
      const reported = this.unreported;
      if (reported) headers["x-quotum-failed-open"] = String(reported);
      this.unreported = 0;

      const fail = (error: QuotumError) => {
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
      const path = `/${method.parent.typeName}/${method.name}`;
      const timeoutMs = Math.max(Math.ceil(deadline - performance.now()), 1);
      const attempt = { path, request, headers, timeoutMs, waitForReady };
      return replica.connection.send(attempt, resolve, fail);
    });
  }

  close(): void {
    for (const { connection } of this.#all) connection.close();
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
