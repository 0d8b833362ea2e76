"""A restored database has forgotten batches that Stripe remembers."""

import pytest

from quotum.base.schema.migrate import migrate
from quotum.base.settings import Environment
from quotum.billing.settlement import dispatching
from tests.billing.settlement.scenes import payer
from tests.releases.restoring import dumped, restored
from tests.support.workers import working


@pytest.fixture
async def sweep(redis_url, stripe):
    async def sweep(deployment):
        async with working(deployment, redis_url, **stripe.settings) as worker:
            assert (await worker.sweep("settlement")).status == "succeeded"

    return sweep


async def test_usage_before_the_first_sweep_after_a_restore_is_neither_lost_nor_billed_twice(
    postgres, deployment, api, acme, stripe, sweep, monkeypatch
):
    monkeypatch.setattr(dispatching, "ENTRIES_AT_ONCE", 4)
    busy, idle, refunded = [await payer(api, name) for name in ("busy", "idle", "refunded")]
    for tenant in (acme, busy, busy, busy, busy, busy):
        await api.consume(tenant, tokens=1)
    await api.consume(refunded, "mistaken", tokens=5)
    dump = dumped(deployment)
    for tenant in (idle, acme):
        await api.consume(tenant, tokens=20)
    await sweep(deployment)

    async with restored(postgres, dump) as new:
        await migrate(new.owner_url, new.runtime_url, Environment.DEVELOPMENT)
        new.admin_key = deployment.admin_key
        async with new.server() as api:
            # The clock stands still, so the first has the id and the time of a forgotten entry.
            for tenant in (idle, acme, acme):
                await api.consume(tenant, tokens=300)
            await api.refund(refunded, "mistaken", tokens=2)
        await sweep(new)

    owed = {"cus_acme": 621, "cus_busy": 5, "cus_idle": 320, "cus_refunded": 3}
    assert stripe.meters.totals() == owed
