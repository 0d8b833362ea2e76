"""Billing events that tell of thresholds, of a low balance and of denials."""

from tests.support.api import items
from tests.support.pricing import price_list


async def told(api, tenant, kind, field="dimension"):
    return [dict(each.data)[field] for each in await api.events(tenant, kind)]


async def test_a_threshold_comes_again_only_after_usage_was_below_it(api, pro):
    await api.override(pro, "LIMIT", "credits", limit=100)
    for quantity in (1, 48, 1, 1):
        await api.consume(pro, credits=quantity)
    await api.consume(pro, "k", credits=49)
    assert await told(api, pro, "quota.threshold_reached", "percent") == [50, 80, 100]

    await api.refund(pro, "k", credits=30)
    await api.consume(pro, credits=10)
    assert await told(api, pro, "quota.threshold_reached", "percent") == [50, 80, 100, 80]


async def test_each_pack_that_is_run_down_is_told_of(api, free):
    await api.override(free, "LIMIT", "credits", limit=0)
    for _ in range(3):
        await api.grant(free, "credits", 500, prepaid=True)
        for quantity in (480, 1, 19):
            assert (await api.consume(free, credits=quantity)).allowed

    assert await told(api, free, "quota.low", "remaining") == ["19"] * 3


async def test_a_low_balance_is_told_at_the_unit_where_it_falls(api, deployment, free):
    await deployment.apply(price_list(projects={"kind": "stock", "alert_below": 2}))
    for _ in range(3):
        await api.consume(free, projects=1)

    assert await told(api, free, "quota.low", "remaining") == ["1"]


async def test_a_limit_is_denied_once_in_a_window_until_it_rises(api, uncapped):
    await api.consume(uncapped, "k", small_tokens=3_999_600)
    await api.consume(uncapped, dry_run=True, small_tokens=1000)
    assert (await api.consume(uncapped, "k", small_tokens=3_999_600)).replayed
    assert await told(api, uncapped, "quota.denied") == []

    for _ in range(3):
        assert not (await api.consume(uncapped, small_tokens=1000)).allowed
    assert await told(api, uncapped, "quota.denied") == ["credits"]

    await api.grant(uncapped, "credits", 1)
    await api.consume(uncapped, credits=2)
    await api.set_clock("2030-04-01")
    await api.consume(uncapped, credits=2000)
    assert await told(api, uncapped, "quota.denied") == ["credits"] * 3


async def test_a_pack_that_a_reservation_runs_down_past_the_limit_is_told_of(api, uncapped):
    await api.RecordUsage(tenant_id=uncapped, idempotency_key="k", items=items(credits=1100))
    await api.grant(uncapped, "credits", 2, prepaid=True)

    reservation = await api.reserve(uncapped, credits=2)
    await api.settle(uncapped, reservation, credits=2)

    assert await told(api, uncapped, "quota.exhausted", "used") == ["1100", "1102"]
