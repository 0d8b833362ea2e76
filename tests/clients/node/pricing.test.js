import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { admin, client, newTenant, used } from "./support.js";

const setClock = (text) =>
  admin.operations.setTestClock({ now: { seconds: BigInt(Date.parse(text) / 1000) } });

test("a denial tells the cap, what remains and when to retry", async () => {
  const tenant = await newTenant();
  await admin.consume(tenant, { images: 1, large_tokens: 0 });
  await assert.rejects(admin.consume(tenant, { images: 1 }), {
    message: "This would pass the limit of daily_credits: 4 of 5 are used.",
    remaining: 1n,
    packs: ["credits_500"],
    resetsAt: new Date("2030-03-02Z"),
  });
  await assert.rejects(admin.consume(tenant, { requests: 11 }), { resetsAt: undefined });
  await assert.rejects(admin.consume(tenant, { credits: 0.25 }), /give it a rate/);
});

test("entitlements tell the overage so far, and the spend cap", async () => {
  const tenantId = await newTenant("pro");
  await admin.tenants.setSpendCap({ tenantId, amountMinor: 300n });
  await admin.consume(tenantId, { minutes: 112 });
  const { overage } = await admin.getEntitlements(tenantId);
  assert.deepEqual([overage.amountMinor, overage.capMinor], [120n, 300n]);
});

test("an excess is recorded if that is asked for and allowed, and is told otherwise", async (t) => {
  const tenant = await newTenant("pro");
  const { key } = await admin.tenants.createApiKey({ scopes: ["consume"] });
  const overrun = (quotum, recordExcess) =>
    quotum.reserve(tenant, { images: 1 }, ({ use }) => use({ images: 3 }), { recordExcess });
  await overrun(admin, true);
  await assert.rejects(overrun(admin, false), /uncounted: 2 of images/);
  await assert.rejects(overrun(client(t, { apiKey: key }), true), /2 of images.*scope record/);
  assert.equal(await used(tenant, "images"), 5n);
});

test("a hold keeps others out, extends or replaces itself, and always gives back", async (t) => {
  t.mock.timers.enable({ apis: ["setInterval"] });
  const tenant = await newTenant();
  const renewsUntil = async (end) => {
    for (let tries = 0; tries < 500; tries++, await setTimeout(20)) {
      t.mock.timers.tick(10_000);
      const { retryAt } = await admin.checkAndConsume(tenant, { jobs: 1 }, { dryRun: true });
      if (Number(retryAt?.seconds) * 1000 === Date.parse(end)) return;
    }
    assert.fail(`It is not held until ${end}.`);
  };
  const work = async (hold) => {
    assert.ok(hold.isHeld);
    await assert.rejects(admin.hold(tenant, { jobs: 1 }, assert.fail), { dimension: "jobs" });
    await setClock("2030-03-01T00:00:40Z");
    await renewsUntil("2030-03-01T00:01:30Z");
    await setClock("2030-03-01T00:05:00Z");
    await renewsUntil("2030-03-01T00:05:50Z");
    throw new Error("broken");
  };
  await assert.rejects(admin.hold(tenant, { jobs: 1 }, work), /broken/);
  assert.equal(await used(tenant, "jobs"), 0n);
});

test("every call carries its entities, and a denial tells a budget and whose it is", async () => {
  const tenantId = await newTenant("team");
  const entities = { member: "ana", workspace: "design" };
  const counts = async () => {
    const { quotas } = await admin.getEntitlements(tenantId, { entities });
    return Object.fromEntries(quotas.filter((q) => q.entity).map((q) => [q.entity, q.used]));
  };
  await admin.consume(tenantId, { credits: 1, projects: 3 }, { entities });
  await admin.recordUsage(tenantId, { credits: 2 }, { entities });
  await admin.release(tenantId, { projects: 1 }, { entities });
  const work = ({ use }) => use({ credits: 4 });
  await admin.reserve(tenantId, { credits: 1 }, work, { entities, recordExcess: true });
  const during = await admin.hold(tenantId, { projects: 4 }, counts, { entities });
  assert.deepEqual(during, { ana: 7n, design: 6n });

  await admin.tenants.setBudget({ tenantId, dimension: "member_credits", limit: 7n });
  await assert.rejects(admin.consume(tenantId, { credits: 1 }, { entities }), {
    message: "This would pass the budget of member_credits: 7 of 7 are used.",
    reason: "budget_exceeded",
    entity: "ana",
    upgradePlan: undefined,
  });
  for (const wrong of [new Map([["member", "ana"]]), { member: 7 }, ["ana"]]) {
    await assert.rejects(admin.hold(tenantId, { jobs: 1 }, counts, { entities: wrong }), TypeError);
  }
});

test("every use keeps its properties, which must be text", async () => {
  const tenantId = await newTenant("pro");
  const properties = { model: "large" };
  await admin.consume(tenantId, { credits: 1 }, { properties });
  await admin.recordUsage(tenantId, { credits: 2 }, { properties });
  const work = ({ use }) => {
    properties.model = "changed";
    use({ credits: 4 });
  };
  await admin.reserve(tenantId, { credits: 1 }, work, { properties, recordExcess: true });

  const query = { tenantId, dimension: "credits", groupBy: ["property.model"] };
  const { rows } = await admin.usage.queryUsage(query);
  assert.deepEqual(
    rows.map((row) => [row.group["property.model"], row.quantity]),
    [["large", "7"]],
  );
  await assert.rejects(admin.hold(tenantId, { jobs: 1 }, assert.fail, { properties: { size: 7 } }), {
    name: "TypeError",
    message: /properties.size must be a string/,
  });
});
