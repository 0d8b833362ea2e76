/** What the client throws. */

export const REASON_HEADER = "x-quotum-reason";

// In the order of gRPC's numbers.
const CODES = [
  "OK",
  "CANCELLED",
  "UNKNOWN",
  "INVALID_ARGUMENT",
  "DEADLINE_EXCEEDED",
  "NOT_FOUND",
  "ALREADY_EXISTS",
  "PERMISSION_DENIED",
  "RESOURCE_EXHAUSTED",
  "FAILED_PRECONDITION",
  "ABORTED",
  "OUT_OF_RANGE",
  "UNIMPLEMENTED",
  "INTERNAL",
  "UNAVAILABLE",
  "DATA_LOSS",
  "UNAUTHENTICATED",
] as const;

type Code = (typeof CODES)[number];

/** A call failed. `reason` is stable, and listed in the API's documentation. */
export class QuotumError extends Error {
  override name = "QuotumError";
  /** That of the call that failed. Send it again to learn whether that had its effect. */
  idempotencyKey = "";

  constructor(
    readonly code: Code,
    readonly reason: string,
    message: string,
  ) {
    super(message);
  }
}

/** No answer came in time. The call may or may not have had its effect. */
export class Unavailable extends QuotumError {
  override name = "Unavailable";
}

/** A denial, with what an upgrade dialog needs. */
export class QuotaExceeded extends Error {
  override name = "QuotaExceeded";
  declare readonly tenantId: string;
  /** The limit that denied: an item, its pool or a cap. */
  declare readonly dimension: string;
  /** Whose count denied, for a cap with `per`. It may be personal, so the message omits it. */
  declare readonly entity?: string | undefined;
  declare readonly reason: "limit_exceeded" | "budget_exceeded" | "not_in_plan" | "no_subscription";
  /** 0 for a pool or a cap that the request did not name. */
  declare readonly requested: bigint;
  declare readonly used: bigint;
  declare readonly limit: bigint | undefined;
  /** What is left of the limit, rounded down. */
  declare readonly remaining?: bigint | undefined;
  declare readonly upgradePlan: string | undefined;
  /** The packs of which one would let the request pass. */
  declare readonly packs: readonly string[];
  declare readonly paymentRequired: boolean;
  /** When the same request would pass. Undefined if waiting cannot help. */
  declare readonly resetsAt: Date | undefined;

  constructor(
    denial: Omit<QuotaExceeded, keyof Error | "retryAfterSeconds" | "packs"> & {
      packs?: readonly string[];
    },
  ) {
    const { dimension, requested, used, limit } = denial;
    const ceiling = denial.reason === "budget_exceeded" ? "budget" : "limit";
    const what = requested
      ? `${requested} more ${dimension} would pass the ${ceiling}`
      : `This would pass the ${ceiling} of ${dimension}`;
    super(
      limit === undefined
        ? `The plan does not include ${dimension}.`
        : `${what}: ${used} of ${limit} are used.`,
    );
    Object.assign(this, { packs: [] }, denial);
  }

  get retryAfterSeconds(): number | undefined {
    return this.resetsAt && Math.max(Math.ceil((this.resetsAt.getTime() - Date.now()) / 1000), 1);
  }
}

const NO_ANSWER: Code[] = ["UNAVAILABLE", "DEADLINE_EXCEEDED", "CANCELLED"];
// With no reason of Quotum's, these are how gRPC reports a connection that broke.
const BROKEN: Code[] = ["INTERNAL", "UNKNOWN"];

/** Takes the status by its number or its name. */
export function errorFor(status: number | string, reason: string, message: string): QuotumError {
  const code = CODES.find((name, number) => status === name || status === number) ?? "UNKNOWN";
  if (NO_ANSWER.includes(code) || (BROKEN.includes(code) && !reason)) {
    const told = code === "DEADLINE_EXCEEDED" ? code : "UNAVAILABLE";
    return new Unavailable(told, reason || "NO_ANSWER", message);
  }
  return new QuotumError(code, reason || code, message);
}

/** Each caller gets an error of its own, since it will carry that caller's key. */
export function ownCopy(error: unknown): unknown {
  if (!(error instanceof QuotumError)) return error;
  const Kind = error instanceof Unavailable ? Unavailable : QuotumError;
  return new Kind(error.code, error.reason, error.message);
}

export function tooLate(): Unavailable {
  const message = "Quotum did not answer in time. Try again, with the same idempotency key.";
  return new Unavailable("DEADLINE_EXCEEDED", "NO_ANSWER", message);
}

export function queueFull(): Unavailable {
  const message = "Too many calls wait for Quotum. Try again later.";
  return new Unavailable("UNAVAILABLE", "QUEUE_FULL", message);
}

export function closed(): QuotumError {
  return new QuotumError("FAILED_PRECONDITION", "CLIENT_CLOSED", "The client is closed.");
}

/** Tells of an error that is not thrown. */
export type Warning = (what: string) => (error: Error) => void;
