/** Keeps the units of a `hold` reserved, and gives them back. */

import type { BaseClient } from "./client.js";
import { type ConsumeOptions, copyOf, type Decision, duration, type Items } from "./decisions.js";
import { QuotumError, type Warning } from "./errors.js";

// A dead process's units are free within a minute, and a live one's outlast a short outage.
const HOLD_FOR_MS = 50_000;
const EXTEND_EVERY_MS = 10_000;
const CANNOT_BE_EXTENDED = ["RESERVATION_LAPSED", "RESERVATION_TOO_LONG"];

export type HoldOptions = Pick<
  ConsumeOptions,
  "entities" | "properties" | "reference" | "failOpen" | "timeoutMs" | "signal"
>;

/** Units of a stock that are held while a function runs, however long. */
export interface Hold {
  readonly decision: Decision;
  /** False while the function runs without its units, as after a long outage. */
  readonly isHeld: boolean;
}

export async function holding<T>(
  client: BaseClient,
  warning: Warning,
  tenantId: string,
  items: Items,
  work: (hold: Hold) => T | Promise<T>,
  { entities, properties, reference, failOpen, timeoutMs, signal }: HoldOptions,
): Promise<T> {
  const options = {
    entities: copyOf(entities),
    properties: copyOf(properties),
    reference,
    failOpen,
    timeoutMs,
    reserveForMs: HOLD_FOR_MS,
  };
  let extendedAt = performance.now();
  // Only this call takes the signal: the units stay held until the work really ends.
  const decision = await client.consume(tenantId, items, { ...options, signal });
  const held = { ...items };
  let { reservationId } = decision;

  async function extend(): Promise<boolean> {
    const request = { tenantId, reservationId, reserveFor: duration(HOLD_FOR_MS) };
    try {
      await client.entitlements.extendReservation(request, { timeoutMs });
      return true;
    } catch (error) {
      if (error instanceof QuotumError && CANNOT_BE_EXTENDED.includes(error.reason)) return false;
      throw error;
    }
  }

  async function giveBack(): Promise<void> {
    const id = reservationId;
    if (!id) return;
    reservationId = "";
    await client.settle(tenantId, id, {}, { timeoutMs }).catch((error) => {
      if (error.reason !== "RESERVATION_LAPSED") throw error;
    });
  }

  async function renew(): Promise<void> {
    const askedAt = performance.now();
    if (!(reservationId && (await extend()))) {
      await giveBack();
      ({ reservationId } = await client.consume(tenantId, held, options));
    }
    extendedAt = askedAt;
  }

  let renewing: Promise<void> | undefined;
  const timer = setInterval(() => {
    renewing ??= renew()
      .catch(warning("A hold was not renewed, and will be tried again"))
      .finally(() => (renewing = undefined));
  }, EXTEND_EVERY_MS);
  // The web's timers are plain numbers.
  timer.unref?.();
  try {
    return await work({
      decision,
      get isHeld() {
        return reservationId !== "" && performance.now() - extendedAt < HOLD_FOR_MS;
      },
    });
  } finally {
    clearInterval(timer);
    // It may be making a new reservation.
    await renewing;
    await giveBack().catch(warning("A hold was not given back, and will lapse"));
  }
}
