/** The client for Quotum. Generated messages and enums are in `@quotum/client/v1`. */

export { Client, type ClientOptions } from "./client.js";
export type { ConsumeOptions, Decision, Entities, Items } from "./decisions.js";
export { QuotaExceeded, QuotumError, Unavailable } from "./errors.js";
export type { Hold, HoldOptions } from "./holder.js";
export type { Reservation, ReserveOptions } from "./reservations.js";
export type { CallOptions } from "./waiting.js";
