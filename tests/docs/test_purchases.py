import asyncio

import yaml

from quotum_client.v1 import entitlement_service_pb2 as pb
from tests.support.examples import example
from tests.support.pricing import price_list
from tests.support.receivers import partner_server
from tests.support.workers import working


async def test_the_example_pays_in_the_order_of_its_table(api, deployment):
    await deployment.apply(yaml.safe_load(example("docs/guides/purchases.md", "plans:")))
    tenant = await api.new_tenant("pro")
    await api.grant(tenant, "minutes", 50, prepaid=True)
    await api.SetSpendCap(tenant_id=tenant, amount_minor=300)

    for minutes, cost in ((100, 0), (50, 0), (30, 300)):
        assert (await api.consume(tenant, minutes=minutes)).allowed
        assert (await api.GetEntitlements(tenant_id=tenant)).overage.amount_minor == cost
    denied = await api.consume(tenant, minutes=1)

    assert (denied.denial_reason, denied.packs) == (
        pb.DENIAL_REASON_BUDGET_EXCEEDED,
        ["minutes_50"],
    )


async def test_the_automatic_top_up_charges_and_grants_once_for_each_low_balance(
    api, deployment, redis_url, monkeypatch
):
    await deployment.apply(price_list())
    monkeypatch.setenv("QUOTUM_ADDRESS", api.replica.grpc_address)
    monkeypatch.setenv("QUOTUM_ADMIN_KEY", api.key)
    exec(example("docs/guides/recipes.md", "def top_up"), recipe := {})
    tenant, charges = await api.new_tenant("pro"), {}
    await api.override(tenant, "LIMIT", "session_credits", unlimited=True)

    def charge_card(tenant_id, amount_minor, idempotency_key):
        """The third charge is declined."""
        return charges.setdefault(idempotency_key, len(charges) < 2)

    async with partner_server() as partner, working(deployment, redis_url) as worker:
        await partner.subscribe(api, "quota.low")
        for used, left in ((990, 510), (500, 510), (500, 10)):
            await api.consume(tenant, credits=used)
            await worker.idle()
            for posted in partner.received * 2:
                await asyncio.to_thread(recipe["top_up"], posted.json, charge_card)
            assert await api.remaining(tenant, "credits") == left

    assert list(charges.values()) == [True, True, False]
    assert [each.prepaid for each in (await api.ListGrants(tenant_id=tenant)).grants] == [True] * 2
