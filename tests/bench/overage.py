"""What a spend cap costs a decision, and how a flood of denials runs."""

import random
from functools import partial

from quotum_client import QuotaExceeded
from tests.bench.clients import ClientConsumer
from tests.bench.decisions import crowds
from tests.bench.population import LIMIT, audit, roomy_catalog
from tests.bench.pricing import batched, served
from tests.support.deployment import connected

PRICE = 3


def _metered_catalog():
    catalog = roomy_catalog()
    catalog["dimensions"]["tokens"]["meter"] = {"event_name": "tokens_used"}
    catalog["plans"]["pro"]["limits"]["tokens"] = LIMIT
    catalog["plans"]["pro"]["overage"] = {"tokens": {"amount_minor": PRICE, "currency": "BRL"}}
    catalog["packs"] = {
        "emails_100": {
            "name": "100 e-mails",
            "grants": {"emails": 100},
            "prices": [{"amount_minor": 500, "currency": "BRL", "stripe_price_id": "price_pack"}],
        }
    }
    return catalog


class Denied:
    """Asks for an e-mail that a random tenant no longer has."""

    def __init__(self, client, tenants):
        self._client, self._tenants = client, tenants
        self.denied = set()

    async def __call__(self):
        tenant = random.choice(self._tenants)
        try:
            await self._client.consume(tenant, {"emails": 1})
        except QuotaExceeded:
            self.denied.add(tenant)
            return True
        raise AssertionError(f"{tenant} was allowed past its limit")


async def overage(postgres, report):
    catalog = _metered_catalog()
    async with (
        served(postgres, roomy_catalog()) as (plain, _, plain_client),
        served(postgres, catalog) as (priced, api, client),
    ):
        for tenant in priced.tenants:
            await api.SetSpendCap(tenant_id=tenant, amount_minor=LIMIT)
            await client.consume(tenant, {"emails": catalog["plans"]["pro"]["limits"]["emails"]})
        rows = []
        for crowd, tenants in crowds(plain).items():
            consumers = {
                "plain": ClientConsumer(plain_client, tenants),
                "under a spend cap": ClientConsumer(client, tenants, "tokens"),
                "denied": Denied(client, tenants),
            }
            rows.append(consumers)
            print(f"  {crowd} ", end="")
            contenders = {name: partial(batched, report, c) for name, c in consumers.items()}
            usual, capped, denied = (await report.interleave(contenders, "calls/s")).values()
            report.ratio(f"A metered decision under a cap, {crowd}", capped, usual, at_least=0.7)
            report.ratio(f"Denials against allowed calls, {crowd}", denied, usual, at_least=1)

        await audit(plain, [row["plain"] for row in rows])
        hot = priced.tenants[0]
        used = sum(row["under a spend cap"].allowed[hot] for row in rows)
        assert (await api.GetEntitlements(tenant_id=hot)).overage.amount_minor == PRICE * used
        await _assert_one_event_each(priced, set().union(*(row["denied"].denied for row in rows)))


async def _assert_one_event_each(deployment, denied):
    async with connected(deployment.owner_url) as owner:
        told = await owner.fetch(
            "SELECT tenant_id, count(*) FROM quotum.billing_events"
            " WHERE type = 'quota.denied' GROUP BY 1"
        )
    assert dict(map(tuple, told)) == dict.fromkeys(denied, 1)
    print(f"  one event for each of the {len(denied):,} tenants that were denied")
