/** What differs between Node with gRPC, and a runtime that has only `fetch`. */

import type { QuotumError } from "./errors.js";

export interface Runtime {
  /** Throws a TypeError unless the address has the form that this runtime needs. */
  connect(address: string): Connection;
  /** What to say if no address was given. */
  readonly addressAdvice: string;
  /** Runs the task once the callers who are busy now have added their calls. */
  defer(task: () => void): void;
  /** Whether a call may wait for, and join, a batch that another caller's work sends later. */
  readonly sharesWork: boolean;
  warn(message: string): void;
}

/** The way to one replica. */
export interface Connection {
  /** Calls `resolve` or `reject` later. Returns how to give up, after which it rejects. */
  send(
    attempt: Attempt,
    resolve: (answer: Uint8Array) => void,
    reject: (error: QuotumError) => void,
  ): () => void;
  close(): void;
}

export interface Attempt {
  path: string;
  request: Uint8Array;
  headers: Record<string, string>;
  timeoutMs: number;
  /** Wait for a connection, if the transport can, since there will be no second attempt. */
  waitForReady: boolean;
}
