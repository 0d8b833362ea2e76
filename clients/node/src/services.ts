/** Plain, typed access to every unary method of a service. */

import {
  type DescMessage,
  type DescMethod,
  type DescService,
  fromBinary,
  type MessageInitShape,
  type MessageShape,
} from "@bufbuild/protobuf";
import { encode } from "./encoding.js";
import { QuotumError } from "./errors.js";
import { ATTEMPT_MS, type Replicas } from "./replicas.js";
import { type CallOptions, type Limits, persist } from "./waiting.js";

const READS = /^(Get|List|Explain|Export|Query|Read)/;
// They take no idempotency key, yet a repeat has no further effect.
const REPEATABLE =
  /^(BatchCheckAndConsume|SettleReservation|ExtendReservation|RenewLeases|ApplyGatewayEvent)$/;

type Unary<M extends { input: DescMessage; output: DescMessage }> = (
  request?: MessageInitShape<M["input"]>,
  options?: CallOptions,
) => Promise<MessageShape<M["output"]>>;

export type Service<S extends DescService, M extends DescService["method"] = S["method"]> = {
  [Name in keyof M as M[Name]["methodKind"] extends "unary" ? Name : never]: Unary<M[Name]>;
};

export function service<S extends DescService>(
  descriptor: S,
  call: (method: DescMethod, request?: object, options?: CallOptions) => Promise<unknown>,
): Service<S> {
  const unary = descriptor.methods.filter((method) => method.methodKind === "unary");
  return Object.fromEntries(
    unary.map((method) => [method.localName, call.bind(undefined, method)]),
  ) as Service<S>;
}

/** Gives the request a key if it takes one, and repeats only what is safe to repeat. */
export async function callUnary(
  replicas: Replicas,
  method: DescMethod,
  request: Record<string, unknown>,
  limits: Limits,
): Promise<unknown> {
  const takesKey = "idempotencyKey" in method.input.field;
  const idempotencyKey = takesKey ? request.idempotencyKey || crypto.randomUUID() : undefined;
  const bytes = encode(method.input, takesKey ? { ...request, idempotencyKey } : request);

  // The server limits a query's time, and a new attempt would only start the work again.
  let attemptMs = method.name === "QueryUsage" ? Infinity : ATTEMPT_MS;
  const attempt = () =>
    replicas.attempt(method, bytes, limits, { attemptMs }).catch((error) => {
      // The call may just be slow, as a large export is.
      if (error?.code === "DEADLINE_EXCEEDED") attemptMs *= 2;
      throw error;
    });
  try {
    const answer =
      takesKey || READS.test(method.name) || REPEATABLE.test(method.name)
        ? persist(limits, attempt)
        : replicas.attempt(method, bytes, limits, { waitForReady: true });
    return fromBinary(method.output, await answer);
  } catch (error) {
    if (error instanceof QuotumError && takesKey) error.idempotencyKey = String(idempotencyKey);
    throw error;
  }
}
