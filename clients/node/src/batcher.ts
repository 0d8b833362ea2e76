/** Lets concurrent calls share batches. There is no timer: a batch is whatever is waiting. */

import { fromBinary } from "@bufbuild/protobuf";
import { BinaryWriter, WireType } from "@bufbuild/protobuf/wire";
import { errorFor, ownCopy, queueFull, QuotumError } from "./errors.js";
import { type CheckAndConsumeResponse, EntitlementService } from "./generated/index.js";
import { ATTEMPT_MS, type Replicas } from "./replicas.js";
import type { Runtime } from "./runtime.js";
import { currentTrace, type Trace, traceOfBatch } from "./tracing.js";
import { type Closing, type Limits, persist, within } from "./waiting.js";

// Several, so that the client, the server and Postgres each have one to work on.
const MAX_IN_FLIGHT = 3;
const MAX_CALLS = 128;
// Far below what gRPC refuses, so that an oversized request goes and fails alone.
const MAX_BYTES = 256 * 1024;

const BATCH = EntitlementService.method.batchCheckAndConsume;
const REQUESTS_FIELD = BATCH.input.field.requests.number;

interface Call {
  request: Uint8Array;
  deadline: number;
  trace?: Trace;
  resolve(response: CheckAndConsumeResponse): void;
  reject(error: unknown): void;
}

export class Batcher {
  readonly #queue = new Set<Call>();
  readonly #unanswered = new Set<Limits>();
  #inFlight = 0;
  #isStarting = false;

  constructor(
    private readonly replicas: Replicas,
    private readonly maxQueued: number,
    private readonly closing: Closing,
    private readonly runtime: Runtime,
  ) {}

  /** It takes bytes, so that a request that cannot be encoded never joins a batch. */
  async decide(request: Uint8Array, limits: Limits): Promise<CheckAndConsumeResponse> {
    // Calls between two attempts count too, or an outage would lift the bound.
    if (this.#unanswered.size >= this.maxQueued && !this.#forgetOverdue()) throw queueFull();
    this.#unanswered.add(limits);
    try {
      return await persist(limits, () => this.#join(request, limits));
    } finally {
      this.#unanswered.delete(limits);
    }
  }

  /** A Worker stops the calls of a request that has ended, and they never reach `finally`. */
  #forgetOverdue(): boolean {
    const [oldest] = this.#unanswered;
    return !!oldest && oldest.deadline < performance.now() && this.#unanswered.delete(oldest);
  }

  #join(request: Uint8Array, limits: Limits): Promise<CheckAndConsumeResponse> {
    return within(limits, (resolve, reject) => {
      const call = { request, deadline: limits.deadline, trace: currentTrace(), resolve, reject };
      this.#queue.add(call);
      this.#start();
      // A call whose caller has given up is never sent.
      return () => this.#queue.delete(call);
    });
  }

  /** Batches leave at the end of the loop's turn, with all that callers have added by then. */
  #start(): void {
    if (this.#isStarting || !this.#queue.size) return;
    this.#isStarting = true;
    const most = this.runtime.sharesWork ? MAX_IN_FLIGHT : Infinity;
    this.runtime.defer(() => {
      this.#isStarting = false;
      while (this.#queue.size && this.#inFlight < most) void this.#send(this.#take());
    });
  }

  #take(): Call[] {
    const batch: Call[] = [];
    let size = 0;
    for (const call of this.#queue) {
      size += call.request.length;
      if (batch.length === MAX_CALLS || (size > MAX_BYTES && batch.length)) break;
      batch.push(call);
      this.#queue.delete(call);
    }
    return batch;
  }

  async #send(batch: Call[]): Promise<void> {
    this.#inFlight++;
    try {
      const packed = new BinaryWriter();
      for (const call of batch) {
        packed.tag(REQUESTS_FIELD, WireType.LengthDelimited).bytes(call.request);
      }
      const deadline = Math.max(...batch.map((call) => call.deadline));
      const answer = await this.replicas.attempt(
        BATCH,
        packed.finish(),
        { deadline, signals: [this.closing] },
        { attemptMs: ATTEMPT_MS, trace: traceOfBatch(batch) },
      );
      const { results } = fromBinary(BATCH.output, answer);
      batch.forEach((call, index) => {
        const result = results[index]?.result;
        if (result?.case === "response") call.resolve(result.value);
        else if (result?.case === "error") {
          call.reject(errorFor(result.value.code, result.value.reason, result.value.message));
        } else call.reject(new QuotumError("INTERNAL", "INTERNAL", "The answer is incomplete."));
      });
    } catch (error) {
      for (const call of batch) call.reject(ownCopy(error));
    } finally {
      this.#inFlight--;
      this.#start();
    }
  }
}
