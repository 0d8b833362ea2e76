/** Requests for decisions, and what callers get back. */

import { timestampDate, timestampFromDate } from "@bufbuild/protobuf/wkt";
import { exact, isRecord } from "./encoding.js";
import { QuotaExceeded } from "./errors.js";
import { type CheckAndConsumeResponse, DenialReason } from "./generated/index.js";
import type { CallOptions } from "./waiting.js";

/** Quantities by dimension. A number must be a safe integer. */
export type Items = Readonly<Record<string, number | bigint>>;

/** Who within the tenant, by kind, such as `{ member: "ana" }`. */
export type Entities = Readonly<Record<string, string>>;

export interface EntityOptions extends CallOptions {
  /** Caps with `per` count for these. */
  entities?: Entities;
}

/** Notes to group usage by, such as `{ model: "large" }`. */
export type Properties = Readonly<Record<string, string>>;

export interface UseOptions extends WriteOptions, EntityOptions {
  /** They are kept with the use, and never affect a decision. */
  properties?: Properties;
  /** When the use happened, if not now. */
  occurredAt?: Date;
}

export interface WriteOptions extends CallOptions {
  /** Made for you unless given. Give one if your own process may repeat the call. */
  idempotencyKey?: string;
  /** Your own note, kept in the ledger. */
  reference?: string;
}

export interface ConsumeOptions extends UseOptions {
  /** Only tell what the answer would be. */
  dryRun?: boolean;
  /** Only hold the units, for this long. `settle` then says what was used. */
  reserveForMs?: number;
  /** Whether to allow the use if Quotum does not answer. It overrides the client's list. */
  failOpen?: boolean;
}

export type Decision = CheckAndConsumeResponse & {
  /** A refund names the consumption by it. */
  idempotencyKey: string;
};

export function itemList(items: Items): { dimension: string; quantity: bigint }[] {
  // A Map would look empty, and an empty refund gives everything back.
  if (!isRecord(items)) {
    throw new TypeError("Give the items as an object, such as { api_calls: 1 }.");
  }
  const all = Object.entries(items).map(([dimension, quantity]) => {
    if (typeof quantity === "number" && quantity % 1) {
      throw new RangeError(
        `${quantity} of ${dimension} is not a whole number. Count a smaller unit, and give it a` +
          " rate with `costs` in the catalog.",
      );
    }
    return { dimension, quantity: exact(`The quantity of ${dimension}`, quantity) };
  });
  const some = all.filter(({ quantity }) => quantity !== 0n);
  // If all are 0 they stay, for the server to refuse.
  return some.length ? some : all;
}

/** For later calls, since the caller may change its own. What is no record stays, to be refused. */
export function copyOf<T extends Entities | Properties | undefined>(record: T): T {
  return isRecord(record) ? { ...record } : record;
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
  const quotas = [...decision.quotas, ...decision.relatedQuotas];
  const quota = quotas.find((each) => each.dimension === dimension);
  const { used = 0n, limit, remaining, windowEnd } = quota ?? {};
  const requested = quantityOf(items, dimension);
  // A server of 0.1.0 sends neither retryAt nor waitingCannotHelp.
  const willFit = !decision.waitingCannotHelp && requested <= (limit ?? 0n);
  const retryAt = decision.retryAt ?? (willFit ? windowEnd : undefined);
  // A newer server may have a reason that this client lacks, and it is still a denial.
  const reason = DenialReason[decision.denialReason]?.toLowerCase() ?? "limit_exceeded";
  return new QuotaExceeded({
    tenantId,
    dimension,
    entity: quota?.entity || undefined,
    reason: reason as QuotaExceeded["reason"],
    requested,
    used,
    limit,
    remaining,
    upgradePlan: decision.upgradePlan || undefined,
    packs: decision.packs,
    paymentRequired: decision.paymentRequired,
    resetsAt: retryAt && timestampDate(retryAt),
  });
}

export function quantityOf(items: Items, dimension: string): bigint {
  return BigInt(Object.hasOwn(items, dimension) ? items[dimension]! : 0);
}
