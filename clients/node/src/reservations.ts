/** What `reserve` gives to its function. */

import {
  type ConsumeOptions,
  type Decision,
  itemList,
  type Items,
  quantityOf,
} from "./decisions.js";
import { QuotumError } from "./errors.js";

export interface ReserveOptions extends Omit<ConsumeOptions, "dryRun" | "occurredAt"> {
  /** Count use above what was reserved too. The API key needs the scope `record`. */
  recordExcess?: boolean;
}

/** Units that are held while a function runs. */
export interface Reservation {
  readonly decision: Decision;
  /** Says what has been used so far. That much is kept, even if the function then throws. */
  use(items: Items): void;
}

export class OpenReservation implements Reservation {
  /** The part of the use that was reserved. */
  used: Items | undefined;
  /** The rest, if there is any. */
  excess: Items | undefined;

  constructor(
    readonly decision: Decision,
    readonly held: Items,
    readonly recordsExcess: boolean,
  ) {}

  use = (items: Items): void => {
    const used: Record<string, bigint> = {};
    const excess: Record<string, bigint> = {};
    const all = itemList(items);
    for (const { dimension, quantity } of all) {
      const most = quantityOf(this.held, dimension);
      if (most && quantity >= 0n) used[dimension] = quantity < most ? quantity : most;
      if (quantity > most) excess[dimension] = quantity - most;
    }
    // The part that was reserved is kept, even if the rest is refused.
    this.used = used;
    this.excess = Object.keys(excess).length ? excess : undefined;
    if (all.some(({ quantity }) => quantity < 0n)) {
      throw new RangeError("A quantity is below 0. Give the total used so far.");
    }
    if (this.excess && !this.recordsExcess) {
      const advice = "Reserve more, pass recordExcess, or count the rest with recordUsage.";
      throw new RangeError(`${this.#uncounted()} ${advice}`);
    }
  };

  /** What to throw when the excess could not be recorded. */
  excessError(cause: unknown): unknown {
    if (!(cause instanceof QuotumError)) return cause;
    if (cause.code === "PERMISSION_DENIED") {
      const advice = "recordExcess needs an API key with the scope record.";
      return new RangeError(`${this.#uncounted()} ${advice}`, { cause });
    }
    cause.message += ` ${this.#uncounted()}`;
    return cause;
  }

  #uncounted(): string {
    const listed = Object.entries(this.excess ?? {}).map(([name, count]) => `${count} of ${name}`);
    return `The use is not within what was reserved. Left uncounted: ${listed.join(", ")}.`;
  }
}
