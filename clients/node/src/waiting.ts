/** Deadlines, cancellation, and trying again. */

import { ownCopy, tooLate, Unavailable } from "./errors.js";

const FIRST_WAIT_MS = 20;
const LONGEST_WAIT_MS = 500;
// Node fires a longer timer at once.
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

export interface CallOptions {
  /** How long the call may take, retries included. */
  timeoutMs?: number;
  /** Rejects the call with the signal's reason. If it was sent, it may still have its effect. */
  signal?: AbortSignal;
}

/** What ends a wait. The deadline is on the clock of `performance.now()`. */
export interface Limits {
  deadline: number;
  signals: (AbortSignal | Closing)[];
}

/** Ends all waits of a client. Workers tie an AbortController to one request, so it is not one. */
export class Closing {
  aborted = false;
  reason: unknown;

  abort(reason: unknown): void {
    this.aborted = true;
    this.reason = reason;
    tell(this);
  }
}

export function checkedTimeout(timeoutMs: number): number {
  if (typeof timeoutMs === "number" && timeoutMs <= LONGEST_TIMEOUT_MS) return timeoutMs;
  throw new RangeError(`timeoutMs must be a number, at most ${LONGEST_TIMEOUT_MS}.`);
}

/** Waits for what `start` begins, within the limits. `start` returns how to stop or tidy up. */
export function within<T>(
  { deadline, signals }: Limits,
  start: (resolve: (value: T) => void, reject: (error: unknown) => void) => () => void,
): Promise<T> {
  const undo: (() => void)[] = [];
  const end = () => undo.splice(0).forEach((each) => each());
  return new Promise<T>((resolve, reject) => {
    const aborted = signals.find((signal) => signal.aborted);
    if (aborted) throw ownCopy(aborted.reason);
    const remaining = deadline - performance.now();
    if (remaining <= 0) throw tooLate();
    const timer = setTimeout(() => reject(tooLate()), remaining);
    undo.push(() => clearTimeout(timer));
    for (const signal of signals) {
      const abort = () => {
        reject(ownCopy(signal.reason));
        // At once, since a batch may leave before `finally` runs.
        end();
      };
      undo.push(onAbort(signal, abort));
    }
    undo.push(start(resolve, reject));
  }).finally(end);
}

/** Sends again while no answer comes, and there is time. */
export async function persist<T>(limits: Limits, send: () => Promise<T>): Promise<T> {
  for (let longest = FIRST_WAIT_MS; ; longest = Math.min(longest * 2, LONGEST_WAIT_MS)) {
    const wait = (longest * (1 + Math.random())) / 2;
    try {
      return await send();
    } catch (error) {
      const hasTime = performance.now() + wait < limits.deadline;
      if (!(error instanceof Unavailable && hasTime)) throw error;
    }
    await within<void>(limits, (resolve) => {
      const timer = setTimeout(resolve, wait);
      return () => clearTimeout(timer);
    });
  }
}

const listeners = new WeakMap<AbortSignal | Closing, Set<() => void>>();

function tell(signal: AbortSignal | Closing): void {
  listeners.get(signal)?.forEach((each) => each());
}

/** A signal gets one listener however many calls share it, since Node warns of more than ten. */
function onAbort(signal: AbortSignal | Closing, listener: () => void): () => void {
  const all = listeners.get(signal) ?? new Set();
  if (!listeners.has(signal)) {
    listeners.set(signal, all);
    if (!(signal instanceof Closing)) {
      signal.addEventListener("abort", () => tell(signal), { once: true });
    }
  }
  all.add(listener);
  return () => all.delete(listener);
}
