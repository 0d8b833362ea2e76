import pytest

from quotum.limits.reports.summing import sum_usage
from tests.billing.gateways.mirrors import day
from tests.billing.orders.shop import Shop
from tests.billing.purchases.shop import TEN_DOLLARS
from tests.support import stripe_events as stripe
from tests.support.deployment import catalog_data
from tests.support.receivers import partner_server
from tests.support.subscriptions import hold
from tests.support.workers import working


@pytest.fixture
async def api(warm_api):
    return await warm_api(stripe_webhook_secrets=stripe.SECRET)


@pytest.fixture
async def keys(deployment, redis_url, api, owner):
    """Gives the tenants `ana` and `bob` rows in every table, and returns a key bound to each.

    All that is personal about Ana holds the word `private-ana`.
    """
    bound = {}
    catalog = catalog_data()
    catalog["dimensions"]["api_calls"]["meter"] = {"event_name": "calls", "included": 10}
    catalog["policy"]["email_alerts"] = True
    catalog["packs"] = {"calls": {"grants": {"api_calls": 5}, "prices": TEN_DOLLARS}}
    await deployment.apply(catalog)
    async with partner_server() as partner, working(deployment, redis_url) as worker:
        await partner.subscribe(api, "trial.warning_sent")
        for number, tenant in enumerate(("ana", "bob")):
            word = f"private-{tenant}"
            details = {"name": word, "email": f"{word}@example.com", "id": tenant}
            details |= {"register_number": 2**53 + 1 + number, "stripe_customer_id": f"c_{tenant}"}
            await api.CreateTenant(tenant=details, idempotency_key=word)
            made = await api.CreateApiKey(
                scopes=["read"], tenant_id=tenant, name=word, idempotency_key=word
            )
            bound[tenant] = made.key
            await hold(api, tenant=tenant, trial=True, idempotency_key=word)
            for key in (word, "\\\"'é" * 60):
                await api.CheckAndConsume(
                    tenant_id=tenant,
                    idempotency_key=key,
                    reference=word,
                    items=[{"dimension": name, "quantity": 1} for name in ("api_calls", "seats")],
                )
            shop = await Shop.open(api, tenant, name=word, email=f"{word}@example.com")
            await shop.sell(bill_day=15, payment_method=word)
            await shop.UpdateOrderSettings(settings={"send_emails": True})
            await api.override(tenant, "LIMIT", "tokens", limit=0)
            await api.grant(tenant, "tokens", 5)
            assert not (await api.consume(tenant, tokens=100)).allowed
            await api.reserve(tenant, f"hold-{word}", seconds=20 * 86400, tokens=1)
            await stripe.send(
                api,
                stripe.update(f"c_{tenant}", "canceled"),
                stripe.bought(stripe.pack_session(tenant, "calls")),
                stripe.event("invoice.created", stripe.invoice(f"c_{tenant}", customer_name=word)),
            )
        await owner.execute(
            "INSERT INTO quotum.unclaimed_usage SELECT id, 'projects', 1 FROM quotum.tenants"
        )
        await api.set_clock(day(12))
        for tenant in ("ana", "bob"):
            await api.override(tenant, "LIMIT", "projects", limit=7)
        await worker.sweep("trial-warning")
        await worker.sweep("settlement")
        await sum_usage(worker.database)
        await worker.idle()
    return bound
