/** The client for Quotum. Generated messages and enums are in `@quotum/client/v1`. */

export { Client, type ClientOptions } from "./node.js";
export * from "./shared.js";
