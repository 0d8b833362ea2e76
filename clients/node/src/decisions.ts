/** Requests for decisions, and what callers get back. */

import { timestampDate, timestampFromDate } from "@bufbuild/protobuf/wkt";
import { exact } from "./encoding.js";
import { QuotaExceeded } from "./errors.js";
import { type CheckAndConsumeResponse, DenialReason } from "./generated/index.js";
import type { CallOptions } from "./waiting.js";

/** Quantities by dimension. A number must be a safe integer. */
export type Items = Readonly<Record<string, number | bigint>>;

export interface WriteOptions extends CallOptions {
  /** Made for you unless given. Give one if your own process may repeat the call. */
  idempotencyKey?: string;
  /** Your own note, kept in the ledger. */
  reference?: string;
}

export interface ConsumeOptions extends WriteOptions {
  /** Only tell what the answer would be. */
  dryRun?: boolean;
  /** When the use happened, if not now. */
  occurredAt?: Date;
  /** Only hold the units, for this long. `settle` then says what was used. */
  reserveForMs?: number;
  /** Whether to allow the use if Quotum does not answer. It overrides the client's list. */
  failOpen?: boolean;
}

export type Decision = CheckAndConsumeResponse & {
  /** A refund names the consumption by it. */
  idempotencyKey: string;
};

/** Units that are held while a function runs. */
export interface Reservation {
  readonly decision: Decision;
  /** Says what has been used so far. That much is kept, even if the function then throws. */
  use(items: Items): void;
}

export function itemList(items: Items): { dimension: string; quantity: bigint }[] {
  // A Map would look empty, and an empty refund gives everything back.
  if (Object.prototype.toString.call(items) !== "[object Object]") {
    throw new TypeError("Give the items as an object, such as { api_calls: 1 }.");
  }
  return Object.entries(items).map(([dimension, quantity]) => ({
    dimension,
    quantity: exact(`The quantity of ${dimension}`, quantity),
  }));
}

export function instant(occurredAt: Date | undefined) {
  if (occurredAt === undefined) return undefined;
  if (Number.isFinite(occurredAt?.getTime?.())) return timestampFromDate(occurredAt);
  throw new TypeError("occurredAt must be a valid Date.");
}

export function duration(ms: number | undefined) {
  if (ms === undefined) return undefined;
  const whole = exact("reserveForMs", ms);
  return { seconds: whole / 1000n, nanos: Number(whole % 1000n) * 1e6 };
}

export function denial(tenantId: string, items: Items, decision: Decision): QuotaExceeded {
  const dimension = decision.deniedDimension;
  const {
    used = 0n,
    limit,
    windowEnd,
  } = decision.quotas.find((q) => q.dimension === dimension) ?? {};
  const requested = BigInt(items[dimension] ?? 0);
  return new QuotaExceeded({
    tenantId,
    dimension,
    reason: DenialReason[decision.denialReason]?.toLowerCase() as QuotaExceeded["reason"],
    requested,
    used,
    limit,
    upgradePlan: decision.upgradePlan || undefined,
    paymentRequired: decision.paymentRequired,
    resetsAt: windowEnd && requested <= (limit ?? 0n) ? timestampDate(windowEnd) : undefined,
  });
}

export class OpenReservation implements Reservation {
  used: Items | undefined;

  constructor(
    readonly decision: Decision,
    readonly held: Items,
  ) {}

  use = (items: Items): void => {
    const used: Record<string, bigint> = {};
    let excess: string | undefined;
    for (const { dimension, quantity } of itemList(items)) {
      const most = BigInt(Object.hasOwn(this.held, dimension) ? this.held[dimension]! : 0);
      if (most && quantity >= 0n) used[dimension] = quantity < most ? quantity : most;
      if (quantity < 0n || quantity > most) {
        excess = `${quantity} of ${dimension} is not within the ${most} reserved.`;
      }
    }
    // The part that was reserved is kept, though the rest is refused.
    this.used = used;
    if (excess) throw new RangeError(`${excess} Reserve more, or count the rest with recordUsage.`);
  };
}
