import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Unavailable } from "@quotum/client";
import { client, newTenant, ON_FETCH, ONE, relay, times, used } from "./support.js";

/** Cuts the connection at the next few chunks that hold those words. */
function cutting(count, words) {
  return (chunk) => (chunk.includes(words) && count-- > 0 ? "cut" : undefined);
}

test("connections cut in mid-batch lose nothing and double nothing", async (t) => {
  const [tenant, link] = [await newTenant("enterprise"), await relay(t)];
  link.onRequest = cutting(2, "api_calls");
  link.onAnswer = cutting(3, "api_calls");
  const quotum = client(t, { address: link.address, timeoutMs: 60_000 });
  const decisions = await times(400, () => quotum.consume(tenant, ONE));
  assert.ok(decisions.some((each) => each.replayed));
  assert.equal(new Set(decisions.map((each) => each.quotas[0].used)).size, 400);
  assert.equal(await used(tenant), 400n);
});

test("a plain call is repeated under its key, and one with no key is not repeated", async (t) => {
  const [tenantId, link] = [await newTenant(), await relay(t)];
  const quotum = client(t, { address: link.address });
  link.onAnswer = cutting(1, "api_calls");
  assert.ok((await quotum.recordUsage(tenantId, ONE)).replayed);
  assert.equal(await used(tenantId), 1n);

  link.onAnswer = cutting(1, "Renamed");
  const update = { tenant: { id: tenantId, name: "Renamed" }, updateMask: { paths: ["name"] } };
  await assert.rejects(quotum.tenants.updateTenant(update), Unavailable);
});

test("usage and the ledger are asked for again when an answer is lost", async (t) => {
  const [tenantId, link] = [await newTenant(), await relay(t)];
  const quotum = client(t, { address: link.address });
  await quotum.consume(tenantId, ONE, { properties: { model: "large" } });
  link.onAnswer = cutting(1, "large");
  const query = { tenantId, dimension: "api_calls", groupBy: ["property.model"] };
  assert.equal((await quotum.usage.queryUsage(query)).rows[0].quantity, "1");
  link.onAnswer = cutting(1, "api_calls");
  assert.ok((await quotum.usage.readLedger()).entries.length);
});

test("a slow query is waited for, and not begun again", async (t) => {
  const [tenantId, link] = [await newTenant(), await relay(t)];
  let sent = 0;
  link.onRequest = (chunk) => (chunk.includes("api_calls") && ++sent ? "drop" : undefined);
  const quotum = client(t, { address: link.address, timeoutMs: 2600 });
  await assert.rejects(quotum.usage.queryUsage({ tenantId, dimension: "api_calls" }), Unavailable);
  assert.equal(sent, 1);
});

test("calls are spread over replicas, and outlive one of them", async (t) => {
  const [tenant, links] = [await newTenant(), [await relay(t), await relay(t)]];
  const quotum = client(t, { address: links.map((each) => each.address) });
  const reached = new Set();
  for (const link of links) link.onRequest = () => void reached.add(link);
  for (let i = 0; i < 2; i++) await quotum.consume(tenant, ONE);
  assert.equal(reached.size, 2);
  links[0].onRequest = () => "cut";
  for (let i = 0; i < 4; i++) await quotum.consume(tenant, ONE);
  assert.equal(await used(tenant), 6n);
});

test("each call of a batch keeps its own deadline and signal", async (t) => {
  const link = await relay(t);
  link.onRequest = () => "drop";
  const [quotum, caller] = [client(t, { address: link.address }), new AbortController()];
  const hasty = quotum.consume("a", ONE, { timeoutMs: 30, idempotencyKey: "mine" });
  const aborted = quotum.consume("a", ONE, { signal: caller.signal });
  const patient = quotum.consume("a", ONE, { timeoutMs: 60_000, failOpen: true });
  await assert.rejects(hasty, { code: "DEADLINE_EXCEEDED", idempotencyKey: "mine" });
  caller.abort();
  await assert.rejects(aborted, { name: "AbortError" });
  quotum.close();
  await assert.rejects(patient, { reason: "CLIENT_CLOSED" });
  await assert.rejects(quotum.getEntitlements("a"), { reason: "CLIENT_CLOSED" });
});

test("failing open is chosen, marked and counted", async (t) => {
  const link = await relay(t);
  link.onRequest = () => "cut";
  const quotum = client(t, { address: link.address, timeoutMs: 30, failOpen: ["api_calls"] });
  assert.ok((await quotum.consume("a", ONE)).failedOpen);
  assert.ok((await quotum.consume("a", { seats: 1 }, { failOpen: true })).failedOpen);
  assert.ok(await quotum.reserve("a", ONE, ({ decision }) => decision.failedOpen));
  await assert.rejects(quotum.consume("a", { ...ONE, seats: 1 }), Unavailable);
  await assert.rejects(quotum.consume("a", ONE, { failOpen: false }), Unavailable);
  assert.deepEqual(Object.fromEntries(quotum.failedOpen), { api_calls: 2, seats: 1 });
});

test("TLS works with a trusted certificate, and only with one", { skip: ON_FETCH }, async (t) => {
  const ca = readFileSync("localhost.pem");
  const [tenant, { address }] = [await newTenant(), await relay(t, ca)];
  await client(t, { address, tls: { ca } }).consume(tenant, ONE);
  const wary = client(t, { address, tls: true, timeoutMs: 200 });
  await assert.rejects(wary.consume(tenant, ONE), Unavailable);
  assert.equal(await used(tenant), 1n);
});
