import { create, type DescService } from "@bufbuild/protobuf";
import { Batcher } from "./batcher.js";
import {
  type ConsumeOptions,
  copyOf,
  type Decision,
  denial,
  duration,
  type EntityOptions,
  instant,
  itemList,
  type Items,
  type UseOptions,
  type WriteOptions,
} from "./decisions.js";
import { encode } from "./encoding.js";
import { closed, QuotumError, Unavailable, type Warning } from "./errors.js";
import * as pb from "./generated/index.js";
import { type Hold, holding, type HoldOptions } from "./holder.js";
import { Replicas } from "./replicas.js";
import { OpenReservation, type Reservation, type ReserveOptions } from "./reservations.js";
import type { Runtime } from "./runtime.js";
import { callUnary, type Service, service } from "./services.js";
import { type CallOptions, checkedTimeout, Closing, type Limits } from "./waiting.js";

// A caller who fails open has chosen to be fast.
const FAIL_OPEN_MS = 1000;
const WARN_EVERY_MS = 10_000;
const RESERVE_FOR_MS = 300_000;
// The names may come from users, so they must fill neither memory nor the log.
const MAX_UNKNOWN_FEATURES = 100;

export interface BaseOptions {
  address?: string | readonly string[];
  apiKey?: string;
  /** How long a call may take, retries included. 10 seconds unless given. */
  timeoutMs?: number;
  /** The dimensions whose use is allowed when Quotum does not answer. */
  failOpen?: readonly string[];
  /** How many decisions may wait for an answer. More are refused at once. 10,000 unless given. */
  maxQueued?: number;
}

/** All of a client that is the same in every runtime. */
export abstract class BaseClient {
  readonly entitlements = this.#service(pb.EntitlementService);
  readonly tenants = this.#service(pb.TenantService);
  readonly subscriptions = this.#service(pb.SubscriptionService);
  readonly catalog = this.#service(pb.CatalogService);
  readonly gateways = this.#service(pb.GatewayService);
  readonly webhooks = this.#service(pb.WebhookService);
  readonly settlement = this.#service(pb.SettlementService);
  readonly orders = this.#service(pb.OrderService);
  readonly usage = this.#service(pb.UsageService);
  readonly operations = this.#service(pb.OperationsService);

  /** How often each dimension was allowed without an answer. */
  readonly failedOpen = new Map<string, number>();

  readonly #closing = new Closing();
  readonly #runtime: Runtime;
  readonly #replicas: Replicas;
  readonly #batcher: Batcher;
  readonly #timeoutMs: number;
  readonly #failOpen: Set<string>;
  readonly #unknownFeatures = new Set<string>();
  #warnedAt = -Infinity;

  constructor(options: BaseOptions, runtime: Runtime, environment: BaseOptions = {}) {
    if (typeof options !== "object") throw new TypeError("Give options, such as { address }.");
    const { timeoutMs = 10_000, failOpen = [], maxQueued = 10_000 } = options;
    if (!Array.isArray(failOpen)) {
      throw new TypeError('failOpen takes dimensions, such as ["api_calls"].');
    }
    if (!Number.isSafeInteger(maxQueued) || maxQueued < 1) {
      throw new RangeError("maxQueued must be a whole number, at least 1.");
    }
    this.#timeoutMs = checkedTimeout(timeoutMs);
    this.#failOpen = new Set(failOpen);
    this.#runtime = runtime;
    this.#replicas = new Replicas(
      options.address ?? environment.address ?? "",
      options.apiKey ?? environment.apiKey ?? "",
      runtime,
    );
    this.#batcher = new Batcher(this.#replicas, maxQueued, this.#closing, runtime);
  }

  /** Uses all of the items or none. A denial is no error here, so look at `allowed`. */
  async checkAndConsume(
    tenantId: string,
    items: Items,
    options: ConsumeOptions = {},
  ): Promise<Decision> {
    const { idempotencyKey = crypto.randomUUID(), dryRun, reference, entities } = options;
    const wanted = itemList(items);
    const dimensions = wanted.map((each) => each.dimension);
    const request = encode(pb.CheckAndConsumeRequestSchema, {
      tenantId,
      idempotencyKey,
      items: wanted,
      entities,
      properties: options.properties,
      dryRun,
      reference,
      occurredAt: instant(options.occurredAt),
      reserveFor: duration(options.reserveForMs),
    });
    const isListed = dimensions.length > 0 && dimensions.every((each) => this.#failOpen.has(each));
    const mayFailOpen = (options.failOpen ?? isListed) === true;
    const limits = this.#limits(options, mayFailOpen ? FAIL_OPEN_MS : Infinity);
    try {
      return Object.assign(await this.#batcher.decide(request, limits), { idempotencyKey });
    } catch (error) {
      const hasEnded = limits.signals.some((signal) => signal.aborted);
      if (mayFailOpen && error instanceof Unavailable && !hasEnded) {
        return Object.assign(this.#allowUnanswered(dimensions, error), { idempotencyKey });
      }
      if (error instanceof QuotumError) error.idempotencyKey = idempotencyKey;
      throw error;
    }
  }

  /** The same, but a denial throws QuotaExceeded. */
  async consume(tenantId: string, items: Items, options?: ConsumeOptions): Promise<Decision> {
    const decision = await this.checkAndConsume(tenantId, items, options);
    if (!decision.allowed) throw denial(tenantId, items, decision);
    return decision;
  }

  /**
   * Holds the items while `work` runs, or throws QuotaExceeded. It then settles at what `use` was
   * told. If that was not called, it keeps all, or gives all back if `work` threw.
   */
  async reserve<T>(
    tenantId: string,
    items: Items,
    work: (reservation: Reservation) => T | Promise<T>,
    options: ReserveOptions = {},
  ): Promise<T> {
    const { reserveForMs = RESERVE_FOR_MS, recordExcess = false, reference, timeoutMs } = options;
    const same = { entities: copyOf(options.entities), properties: copyOf(options.properties) };
    const decision = await this.consume(tenantId, items, { ...options, reserveForMs });
    const reservation = new OpenReservation(decision, { ...items }, recordExcess);
    const settle = async (unsaid: Items) => {
      // A decision that failed open reserved nothing.
      if (!decision.reservationId) return;
      // Without the signal: what was used must be counted, even if the caller has given up.
      const used = reservation.used ?? unsaid;
      await this.settle(tenantId, decision.reservationId, used, { timeoutMs });
      if (!recordExcess || !reservation.excess) return;
      // Work that runs again under its own key gets the same reservation, and counts this once.
      const once = { idempotencyKey: `${decision.reservationId}:excess`, reference, timeoutMs };
      await this.recordUsage(tenantId, reservation.excess, { ...once, ...same }).catch((error) => {
        throw reservation.excessError(error);
      });
    };
    let result: T;
    try {
      result = await work(reservation);
    } catch (error) {
      // The work's own error matters more, and an unsettled reservation lapses.
      await settle({}).catch(this.#warning("A reservation did not end well"));
      throw error;
    }
    await settle(reservation.held);
    return result;
  }

  /**
   * Holds units of a stock for as long as `work` runs, or throws QuotaExceeded. They are always
   * given back. If the process dies, they free up within a minute.
   */
  async hold<T>(
    tenantId: string,
    items: Items,
    work: (hold: Hold) => T | Promise<T>,
    options: HoldOptions = {},
  ): Promise<T> {
    return holding(this, this.#warning, tenantId, items, work, options);
  }

  /** Says what a reservation really used, and gives back the rest. */
  async settle(tenantId: string, reservationId: string, used: Items, options?: CallOptions) {
    const request = { tenantId, reservationId, items: itemList(used) };
    return this.entitlements.settleReservation(request, options);
  }

  /** Gives back units of a stock. */
  async release(tenantId: string, items: Items, options: WriteOptions & EntityOptions = {}) {
    const request = { ...write(tenantId, items, options), entities: options.entities };
    return this.entitlements.release(request, options);
  }

  /** Undoes a consumption, whole unless items are given. */
  async refund(
    tenantId: string,
    consumptionKey: string,
    items: Items = {},
    options: WriteOptions = {},
  ) {
    return this.entitlements.refund(
      { ...write(tenantId, items, options), consumptionKey },
      options,
    );
  }

  /** Counts what has already happened, even past the limit. */
  async recordUsage(tenantId: string, items: Items, options: UseOptions = {}) {
    const request = {
      ...write(tenantId, items, options),
      entities: options.entities,
      properties: options.properties,
      occurredAt: instant(options.occurredAt),
    };
    return this.entitlements.recordUsage(request, options);
  }

  /** The tenant's plan, features and quotas as they stand now, and the named entities' caps. */
  async getEntitlements(tenantId: string, options?: EntityOptions) {
    return this.entitlements.getEntitlements({ tenantId, entities: options?.entities }, options);
  }

  /** Whether it is there, and is not false, 0 or empty. It warns of a name that no plan has. */
  async hasFeature(tenantId: string, name: string, options?: CallOptions): Promise<boolean> {
    const { features = {}, featuresNotInPlan } = await this.getEntitlements(tenantId, options);
    if (Object.hasOwn(features, name)) return Boolean(features[name]);
    // A server of 0.1.0 does not tell what other plans have.
    if (featuresNotInPlan && !Object.hasOwn(featuresNotInPlan, name)) this.#warnOfUnknown(name);
    return false;
  }

  /** Calls that are still under way fail. */
  close(): void {
    this.#closing.abort(closed());
    this.#replicas.close();
  }

  #service<S extends DescService>(descriptor: S): Service<S> {
    return service(descriptor, async (method, request, options = {}) =>
      callUnary(this.#replicas, method, { ...request }, this.#limits(options)),
    );
  }

  #limits({ timeoutMs, signal }: CallOptions, usualAtMostMs = Infinity): Limits {
    const allowedMs = checkedTimeout(timeoutMs ?? Math.min(this.#timeoutMs, usualAtMostMs));
    const signals = signal ? [signal, this.#closing] : [this.#closing];
    return { deadline: performance.now() + allowedMs, signals };
  }

  readonly #warning: Warning = (what) => (error) => this.#runtime.warn(`${what}: ${error.message}`);

  #warnOfUnknown(feature: string): void {
    const quoted = JSON.stringify(String(feature).slice(0, 100));
    const known = this.#unknownFeatures;
    if (known.has(quoted) || known.size >= MAX_UNKNOWN_FEATURES) return;
    known.add(quoted);
    this.#runtime.warn(`No plan has the feature ${quoted}. Check its spelling in the catalog.`);
  }

  #allowUnanswered(dimensions: string[], error: Unavailable): pb.CheckAndConsumeResponse {
    this.#replicas.unreported++;
    for (const each of dimensions) this.failedOpen.set(each, (this.failedOpen.get(each) ?? 0) + 1);
    if (performance.now() > this.#warnedAt + WARN_EVERY_MS) {
      this.#warnedAt = performance.now();
      this.#warning("Failing open")(error);
    }
    return create(pb.CheckAndConsumeResponseSchema, { allowed: true, failedOpen: true });
  }
}

function write(tenantId: string, items: Items, { idempotencyKey, reference }: WriteOptions) {
  return { tenantId, items: itemList(items), idempotencyKey, reference };
}
