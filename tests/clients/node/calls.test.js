import assert from "node:assert/strict";
import { test } from "node:test";
import grpc from "@grpc/grpc-js";
import { Client, QuotaExceeded } from "@quotum/client";
import {
  admin,
  client,
  newTenant,
  ON_FETCH,
  ONE,
  PATIENT_MS,
  times,
  used,
  warnings,
} from "./support.js";

test("concurrent calls share batches, and each gets its own answer", async (t) => {
  const tenant = await newTenant();
  const sent = ON_FETCH
    ? t.mock.method(globalThis, "fetch")
    : t.mock.method(grpc.Client.prototype, "makeUnaryRequest");
  const bodyOf = (call) => (ON_FETCH ? call.arguments[1].body : call.arguments[3]);
  const decisions = await times(150, () => admin.checkAndConsume(tenant, ONE));
  // Any later ones are repeats, after a slow answer.
  const firstTwo = Buffer.concat(sent.mock.calls.slice(0, 2).map(bodyOf));
  assert.equal(firstTwo.toString().split(tenant).length - 1, 150);
  const counts = decisions.filter((each) => each.allowed).map((each) => each.quotas[0].used);
  assert.deepEqual([counts.length, new Set(counts).size], [100, 100]);
});

test("a bad request fails alone", async () => {
  const tenant = await newTenant();
  const outcomes = await Promise.allSettled([
    admin.consume(tenant, ONE),
    admin.consume("nobody", ONE),
    admin.consume(tenant, { api_calls: -1 }),
    admin.consume(tenant, ONE, { idempotencyKey: "\ud800" }),
    admin.consume(tenant, ONE, { reference: "x".repeat(5e6) }),
    admin.consume(tenant, ONE),
  ]);
  assert.deepEqual(
    outcomes.map(({ value, reason }) => value?.allowed ?? reason.code ?? reason.name),
    [true, "NOT_FOUND", "INVALID_ARGUMENT", "TypeError", "RESOURCE_EXHAUSTED", true],
  );
  assert.equal(await used(tenant), 2n);
});

test("quantities keep all 64 bits, and one that may be rounded is refused", async () => {
  const tenantId = await newTenant("enterprise");
  await admin.consume(tenantId, { api_calls: 2n ** 62n + 1n });
  for (const quantity of [2 ** 53, 1.5, NaN, "1", 2n ** 63n]) {
    await assert.rejects(admin.consume(tenantId, { api_calls: quantity }), RangeError);
    const items = [{ dimension: "api_calls", quantity }];
    await assert.rejects(admin.entitlements.recordUsage({ tenantId, items }), RangeError);
  }
  assert.equal(await used(tenantId), 2n ** 62n + 1n);
});

test("input that protobuf would drop or change is refused", async () => {
  await assert.rejects(admin.tenants.getTenant({ tenant_id: "a" }), /no field tenant_id/);
  await assert.rejects(admin.operations.setTestClock({ now: new Date() }), /Timestamp/);
  await assert.rejects(admin.refund("a", "key", new Map([["api_calls", 1]])), TypeError);
  await assert.rejects(admin.consume("a", ONE, { occurredAt: new Date(NaN) }), /valid Date/);
  await assert.rejects(admin.consume("a", ONE, { timeoutMs: Infinity }), RangeError);
  assert.throws(() => new Client({ address: "" }), /HOST:PORT/);
  assert.throws(() => new Client({ address: "http://127.0.0.1:1" }), /client\/fetch/);
  assert.throws(() => new Client({ failOpen: true }), /takes dimensions/);
  assert.throws(
    () => new Client({ apiKey: "se\ncret" }),
    (error) => !/cret/.test(error.message),
  );
});

test("a denial says what an upgrade dialog needs, and never fails open", async () => {
  const tenantId = await newTenant();
  await admin.consume(tenantId, { api_calls: 60 });
  const error = await admin
    .consume(tenantId, { api_calls: 50 }, { failOpen: true, timeoutMs: PATIENT_MS })
    .catch((e) => e);
  assert.ok(error instanceof QuotaExceeded);
  assert.deepEqual(
    [error.reason, error.requested, error.used, error.limit, error.upgradePlan, error.resetsAt],
    ["limit_exceeded", 50n, 60n, 100n, "pro", new Date("2027-02-01Z")],
  );
  await assert.rejects(admin.consume(tenantId, { api_calls: 101 }), { resetsAt: undefined });
  await assert.rejects(admin.consume(tenantId, { tokens: 1 }), { reason: "not_in_plan" });
});

test("a wrong key never fails open", async (t) => {
  const stranger = client(t, { apiKey: "wrong", failOpen: ["api_calls"] });
  const refused = stranger.consume("a", ONE, { timeoutMs: PATIENT_MS });
  await assert.rejects(refused, { code: "UNAUTHENTICATED" });
  assert.equal(stranger.failedOpen.size, 0);
});

test("a reservation keeps what was used, or all, or nothing after a failure", async () => {
  const tenant = await newTenant();
  const reserve = (work, options) => admin.reserve(tenant, { api_calls: 10 }, work, options);
  assert.equal(await reserve(() => "done"), "done");
  assert.equal(await used(tenant), 10n);
  await assert.rejects(
    reserve(() => assert.fail("broken")),
    /broken/,
  );
  assert.equal(await used(tenant), 10n);
  const caller = new AbortController();
  await reserve(({ use }) => (use({ api_calls: 3 }), caller.abort()), { signal: caller.signal });
  assert.equal(await used(tenant), 13n);
  await assert.rejects(
    reserve(({ use }) => use({ api_calls: 11 })),
    /Reserve more/,
  );
  assert.equal(await used(tenant), 23n);
});

test("releases, refunds, recorded usage and features", async () => {
  const tenant = await newTenant();
  const { idempotencyKey } = await admin.consume(tenant, { api_calls: 5, projects: 2 });
  await admin.release(tenant, { projects: 1 });
  await admin.refund(tenant, idempotencyKey, { api_calls: 2 });
  await times(2, () => admin.recordUsage(tenant, { api_calls: 200 }, { idempotencyKey: "once" }));
  assert.deepEqual([await used(tenant), await used(tenant, "projects")], [203n, 1n]);
  const has = ["support", "sso", "toString"].map((name) => admin.hasFeature(tenant, name));
  assert.deepEqual(await Promise.all(has), [true, false, false]);
  await assert.rejects(admin.getEntitlements("nobody"), { reason: "TENANT_NOT_FOUND" });
});

test("a feature that no plan has is false, with one warning", async (t) => {
  const [tenantId, other, quotum] = [await newTenant(), await newTenant(), client(t)];
  const warned = warnings(t);
  for (const name of ["sso", "sos", "sos"]) {
    assert.equal(await quotum.hasFeature(tenantId, name), false);
  }
  assert.equal(await quotum.hasFeature(other, "sos"), false);
  assert.equal(warned().length, 1);
  assert.match(warned()[0], /No plan has the feature "sos"/);
});

test("a feature that only another plan has, or an older server omits, gets no warning", async (t) => {
  const [quotum, warned] = [client(t), warnings(t)];
  for (const answer of [{ featuresNotInPlan: { audit: false } }, {}]) {
    quotum.entitlements.getEntitlements = async () => answer;
    assert.equal(await quotum.hasFeature("a", "audit"), false);
  }
  assert.deepEqual(warned(), []);
});

test("a full queue refuses at once, and an aborted call is never sent", async (t) => {
  const [tenant, quotum] = [await newTenant(), client(t, { maxQueued: 2 })];
  const caller = new AbortController();
  const aborted = quotum.consume(tenant, ONE, { signal: caller.signal, failOpen: true });
  const kept = quotum.consume(tenant, ONE);
  const refused = quotum.consume(tenant, ONE);
  caller.abort();
  await assert.rejects(refused, { reason: "QUEUE_FULL" });
  await assert.rejects(aborted, { name: "AbortError" });
  await kept;
  await times(2, () => quotum.consume(tenant, ONE));
  assert.equal(await used(tenant), 3n);
});
