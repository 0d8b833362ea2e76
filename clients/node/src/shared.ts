/** What both entry points export. */

export type { ConsumeOptions, Decision, Entities, Items, Properties } from "./decisions.js";
export { QuotaExceeded, QuotumError, Unavailable } from "./errors.js";
export type { Hold, HoldOptions } from "./holder.js";
export type { Reservation, ReserveOptions } from "./reservations.js";
export type { CallOptions } from "./waiting.js";
