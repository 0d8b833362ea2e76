import asyncio

import pytest

from quotum.base.caller import Caller
from quotum.limits.decisions.requests import Operation, use
from quotum_client.v1 import entitlement_service_pb2 as pb
from tests.support.api import fails, items
from tests.support.deployment import catalog_data

INT64_MAX = 2**63 - 1


async def test_the_last_unit_goes_to_one_of_fifty_callers_on_two_servers(api, other_api):
    tenant = await api.new_tenant()
    await api.consume(tenant, api_calls=99)

    answers = await asyncio.gather(
        *(server.consume(tenant, api_calls=1) for server in [api, other_api] * 25)
    )

    assert sum(answer.allowed for answer in answers) == 1
    assert await api.used(tenant, "api_calls") == 100


async def test_the_whole_limit_can_be_used_and_then_an_upgrade_is_offered(api):
    tenant = await api.new_tenant()

    whole = await api.consume(tenant, api_calls=100)
    more = await api.consume(tenant, api_calls=1)

    assert whole.allowed
    assert whole.quotas[0].level == pb.USAGE_LEVEL_EXHAUSTED
    assert whole.quotas[0].HasField("remaining")
    assert (whole.quotas[0].used, whole.quotas[0].remaining) == (100, 0)
    assert not more.allowed
    assert more.denial_reason == pb.DENIAL_REASON_LIMIT_EXCEEDED
    assert (more.denied_dimension, more.upgrade_plan) == ("api_calls", "pro")
    assert more.quotas[0].used == 100


async def test_zero_unlimited_and_not_in_the_plan_stay_distinct(api):
    free, enterprise = await api.new_tenant(), await api.new_tenant("enterprise")

    zero = await api.consume(free, emails=1)
    absent = await api.consume(free, tokens=1)
    unlimited = await api.consume(enterprise, api_calls=10**12)

    assert zero.denial_reason == pb.DENIAL_REASON_LIMIT_EXCEEDED
    assert zero.quotas[0].HasField("limit")
    assert absent.denial_reason == pb.DENIAL_REASON_NOT_IN_PLAN
    assert not absent.quotas[0].HasField("limit")
    assert not absent.quotas[0].unlimited
    assert unlimited.allowed
    assert unlimited.quotas[0].unlimited
    assert not unlimited.quotas[0].HasField("limit")
    assert not unlimited.quotas[0].HasField("remaining")
    assert await api.used(enterprise, "api_calls") == 10**12


async def test_without_a_default_plan_a_tenant_needs_a_subscription(api, deployment):
    catalog = catalog_data()
    del catalog["default_plan"]
    await deployment.apply(catalog)
    tenant = await api.new_tenant()

    answer = await api.consume(tenant, api_calls=1)

    assert not answer.allowed
    assert answer.denial_reason == pb.DENIAL_REASON_NO_SUBSCRIPTION
    assert answer.upgrade_plan == "free"
    assert await api.plan(tenant) == ""


async def test_several_dimensions_are_consumed_all_or_none(api):
    tenant = await api.new_tenant()

    denied = await api.consume(tenant, api_calls=1, projects=4)
    assert (denied.allowed, denied.denied_dimension) == (False, "projects")
    assert [await api.used(tenant, name) for name in ("api_calls", "projects")] == [0, 0]

    allowed = await api.consume(tenant, projects=3, api_calls=1)
    assert [(q.dimension, q.used) for q in allowed.quotas] == [("projects", 3), ("api_calls", 1)]


async def test_items_of_one_dimension_are_added_up(api):
    tenant = await api.new_tenant()

    async def consume_twice(quantity):
        return await api.CheckAndConsume(
            tenant_id=tenant, idempotency_key="k", items=items(api_calls=quantity) * 2
        )

    assert not (await consume_twice(60)).allowed
    assert [quota.used for quota in (await consume_twice(50)).quotas] == [100]


async def test_a_batch_is_decided_in_order_and_a_denial_leaves_room(api, owner):
    tenant = await api.new_tenant()
    await api.consume(tenant, api_calls=90)
    requests = [
        (tenant, f"k{n}", use(Caller("test"), Operation.CONSUME, [("api_calls", n)]))
        for n in (8, 5, 2)
    ]

    decisions = await asyncio.gather(*map(api.replica.backend.decider.decide, requests))

    assert [d.outcome for d in decisions] == ["allowed", "limit_exceeded", "allowed"]
    assert [d.quotas[0].used for d in decisions] == [98, 98, 100]
    transactions = "SELECT count(DISTINCT xmin::text) FROM quotum.ledger WHERE quantity < 90"
    assert await owner.fetchval(transactions) == 1


@pytest.mark.parametrize(
    ("plan", "wanted", "offered"),
    [
        (None, {"api_calls": 1000}, "pro"),
        (None, {"api_calls": 1001}, "enterprise"),  # Never the hidden sandbox.
        (None, {"api_calls": 101, "seats": 11}, "enterprise"),
        (None, {"tokens": 1}, "pro"),
        (None, {"seats": 201}, ""),
        ("enterprise", {"emails": 5001}, ""),
    ],
)
async def test_a_denial_names_the_lowest_visible_plan_that_fits(api, plan, wanted, offered):
    answer = await api.consume(await api.new_tenant(plan), **wanted)

    assert (answer.allowed, answer.upgrade_plan) == (False, offered)


async def test_the_upgrade_must_also_fit_what_is_used_already(api):
    tenant = await api.new_tenant()
    await api.consume(tenant, api_calls=100)

    assert (await api.consume(tenant, api_calls=900)).upgrade_plan == "pro"
    assert (await api.consume(tenant, api_calls=901)).upgrade_plan == "enterprise"


async def test_a_dry_run_answers_but_leaves_no_trace(api, owner):
    tenant = await api.new_tenant()

    fits = await api.consume(tenant, "k", dry_run=True, api_calls=100)
    too_much = await api.consume(tenant, "", dry_run=True, api_calls=101)

    assert (fits.allowed, fits.quotas[0].used) == (True, 0)
    assert (too_much.allowed, too_much.upgrade_plan) == (False, "pro")
    for table in ("counters", "ledger", "decisions"):
        assert await owner.fetchval(f"SELECT count(*) FROM quotum.{table}") == 0
    assert not (await api.consume(tenant, "k", api_calls=1)).replayed


async def test_usage_survives_an_upgrade_in_every_interleaving(api, other_api):
    async def upgrade_while_consuming(order):
        tenant = await api.new_tenant()
        held = await api.subscribe(tenant, "pro")
        await api.consume(tenant, tokens=5, api_calls=5)
        steps = [
            api.consume(tenant, tokens=5, api_calls=5),
            other_api.ChangePlan(tenant_id=tenant, subscription_id=held.id, plan="enterprise"),
        ]
        if order == "at once":
            await asyncio.gather(*steps)
        else:
            for step in steps if order == "consume first" else reversed(steps):
                await step
        return await api.used(tenant, "tokens"), await api.used(tenant, "api_calls")

    orders = ["consume first", "upgrade first", *["at once"] * 20]
    assert set(await asyncio.gather(*map(upgrade_while_consuming, orders))) == {(10, 10)}


async def test_over_a_lowered_limit_creating_is_denied_and_releasing_works(api):
    tenant = await api.new_tenant()
    held = await api.subscribe(tenant, "pro")
    await api.consume(tenant, projects=10)
    await api.ChangePlan(tenant_id=tenant, subscription_id=held.id, plan="free")

    quota = await api.quota(tenant, "projects")
    assert (quota.used, quota.limit, quota.remaining) == (10, 3, 0)
    assert not (await api.consume(tenant, projects=1)).allowed
    assert (await api.release(tenant, projects=8)).quotas[0].used == 2
    assert (await api.consume(tenant, projects=1)).allowed


async def test_what_is_held_can_be_released_after_it_has_left_the_plan(api):
    tenant = await api.new_tenant()
    await api.consume(tenant, projects=2)
    await api.subscribe(tenant, "sandbox")

    assert (await api.release(tenant, projects=1)).quotas[0].used == 1


async def test_a_release_is_all_or_none_and_never_below_zero(api):
    tenant = await api.new_tenant()
    await api.consume(tenant, projects=2, seats=1)

    with fails("FAILED_PRECONDITION", "RELEASE_EXCEEDS_USAGE", "holds 2 of 'projects'"):
        await api.release(tenant, seats=1, projects=3)
    with fails("INVALID_ARGUMENT", "NOT_A_STOCK_DIMENSION"):
        await api.release(tenant, seats=1, api_calls=1)

    assert [await api.used(tenant, name) for name in ("projects", "seats")] == [2, 1]


async def test_any_quantity_is_accepted_until_the_sum_would_overflow(api):
    free, enterprise = await api.new_tenant(), await api.new_tenant("enterprise")
    await api.consume(free, api_calls=1)

    denied = await api.consume(free, api_calls=INT64_MAX)
    assert denied.denial_reason == pb.DENIAL_REASON_LIMIT_EXCEEDED
    assert (await api.consume(enterprise, api_calls=INT64_MAX)).allowed
    with fails("INVALID_ARGUMENT", "QUANTITY_OVERFLOW"):
        await api.consume(enterprise, api_calls=1)
    assert await api.used(enterprise, "api_calls") == INT64_MAX


async def test_the_ledger_keeps_each_use_with_its_note_and_balance(api, owner):
    tenant = await api.new_tenant()
    note = 'it\'s "ours"; DROP TABLE x -- ü'
    await api.CheckAndConsume(
        tenant_id=tenant, idempotency_key="a", items=items(projects=3), reference=note
    )
    await api.release(tenant, "b", projects=1)

    entries = await owner.fetch(
        "SELECT idempotency_key, quantity, used_after, reference FROM quotum.ledger ORDER BY id"
    )
    assert list(map(tuple, entries)) == [("a", 3, 3, note), ("b", -1, 2, "")]
