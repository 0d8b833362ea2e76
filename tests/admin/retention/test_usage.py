from quotum.admin.retention import pruning
from tests.billing.gateways.mirrors import day
from tests.support.subscriptions import hold
from tests.support.workers import working


async def assert_ledger_adds_up(owner):
    window = "tenant_id, dimension, window_start"
    counters = await owner.fetch(f"SELECT {window}, used FROM quotum.counters WHERE used <> 0")
    sums = await owner.fetch(
        f"SELECT {window}, sum(quantity) FROM quotum.ledger GROUP BY {window}"
        " HAVING sum(quantity) <> 0"
    )
    assert set(map(tuple, sums)) == set(map(tuple, counters)) != set()


async def test_an_idempotency_key_holds_for_its_whole_period_and_is_then_forgotten(
    api, worker, prune
):
    tenant = await api.new_tenant()
    await api.consume(tenant, "once", projects=1)
    made = await api.subscribe(tenant, "pro", idempotency_key="once")

    assert (await prune(worker, day(45))).changed == 0
    assert (await api.consume(tenant, "once", projects=1)).replayed
    assert (await api.subscribe(tenant, "pro", idempotency_key="once")).id == made.id

    assert (await prune(worker, day(45, seconds=1))).changed == 2
    assert not (await api.consume(tenant, "once", projects=1)).replayed
    assert (await api.subscribe(tenant, "pro", idempotency_key="once")).id != made.id


async def test_old_entries_become_a_balance_so_that_the_ledger_still_adds_up(
    api, worker, prune, owner, monkeypatch
):
    monkeypatch.setattr(pruning, "PAGES_AT_ONCE", 1)
    tenant = await api.new_tenant("pro")
    await api.consume(tenant, projects=5, seats=2)
    for _ in range(70):
        await api.consume(tenant, api_calls=1, tokens=2)
    await api.release(tenant, projects=2, seats=2)
    assert await owner.fetchval("SELECT pg_relation_size('quotum.ledger')") > 2 * 8192
    for moment in (day(20), day(60), day(400)):
        await api.set_clock(moment)
        await api.consume(tenant, api_calls=7, projects=1)

    async def entries(dimension):
        rows = await owner.fetch(
            "SELECT operation, quantity FROM quotum.ledger WHERE dimension = $1 ORDER BY id",
            dimension,
        )
        return [tuple(row) for row in rows]

    assert (await prune(worker, day(400))).changed == 72 + 2, "only keys were old enough"
    await prune(worker, day(401))
    await assert_ledger_adds_up(owner)
    assert await entries("projects") == [("carried_forward", 3), *[("consume", 1)] * 3]
    assert await entries("api_calls") == [("carried_forward", 70), *[("consume", 7)] * 3]

    await prune(worker, day(461))
    await assert_ledger_adds_up(owner)
    assert await entries("projects") == [("carried_forward", 5), ("consume", 1)]
    assert await entries("seats") == []
    usage = await api.ListUsage(tenant_id=tenant, dimension="api_calls")
    assert [each.used for each in usage.windows] == [7, 7], "two closed windows went"
    assert (await api.consume(tenant, projects=14)).allowed
    assert not (await api.consume(tenant, projects=1)).allowed


async def test_a_window_that_grew_keeps_its_usage_while_late_usage_can_reach_it(
    deployment, redis_url, api, prune
):
    held = await hold(api)
    await api.consume(held.tenant, tokens=5000)
    await held.ChangePlan(plan="pro", interval="year")

    async with working(deployment, redis_url, retain_ledger_days=35) as worker:
        await prune(worker, day(300))
        assert await api.used(held.tenant, "tokens") == 5000
        await api.set_clock(day(370))
        assert (await api.consume(held.tenant, tokens=1)).allowed
        await prune(worker, day(370))

    assert not (await api.consume(held.tenant, occurred_at=day(360), tokens=1)).allowed
