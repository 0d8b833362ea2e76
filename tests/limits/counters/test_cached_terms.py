"""A counter caches its terms. A request must never be answered from stale ones."""

import pytest

from tests.support.api import at, items

BY_HAND = [
    "UPDATE quotum.subscriptions SET plan = 'free'",
    "DELETE FROM quotum.subscriptions",
    "UPDATE quotum.plan_limits SET allowance = 200",
    "DELETE FROM quotum.plan_limits",
    "UPDATE quotum.counters SET used = 1000",
]


async def test_a_lone_request_with_fresh_terms_works_out_no_rights(api, owner):
    tenant = await api.new_tenant()
    first = await api.consume(tenant, api_calls=1)
    await owner.execute("ALTER FUNCTION quotum.load_counters RENAME TO out_of_reach")

    second = await api.consume(tenant, api_calls=78)

    first.quotas[0].used, first.quotas[0].remaining = 79, 21
    assert second == first


@pytest.mark.parametrize("statement", BY_HAND)
async def test_a_change_typed_by_hand_counts_at_once(api, superuser, statement):
    tenant = await api.new_tenant("pro")
    await api.consume(tenant, api_calls=200)

    await superuser.execute(f"SET session_replication_role = replica; {statement}")

    assert not (await api.consume(tenant, api_calls=1)).allowed


async def test_terms_end_with_the_subscription_that_gave_them(api):
    tenant = await api.new_tenant()
    held = await api.subscribe(tenant, "pro")
    await api.CancelSubscription(tenant_id=tenant, subscription_id=held.id, at_period_end=True)
    await api.consume(tenant, projects=5)

    await api.set_clock("2027-02-15T12:00")

    assert not (await api.consume(tenant, projects=1)).allowed


def batch(*calls):
    return [
        {"tenant_id": tenant, "idempotency_key": key, "items": items(**{name: quantity}), **more}
        for tenant, key, name, quantity, more in ((*call, {})[:5] for call in calls)
    ]


async def test_a_batch_with_fresh_terms_works_out_no_rights(api, owner):
    for tenant in "ab":
        await api.consume(await api.new_tenant(id=tenant), api_calls=1, projects=1)
    await owner.execute("ALTER FUNCTION quotum.load_counters RENAME TO out_of_reach")
    calls = batch(
        ("b", "1", "api_calls", 5, {"reference": 'ação, "x" \\'}),
        ("a", "1", "api_calls", 2),
        ("b", "2", "projects", 1),
        ("b", "3", "api_calls", 7),
    )

    first = await api.BatchCheckAndConsume(requests=calls)

    assert [each.response.quotas[0].used for each in first.results] == [6, 3, 2, 13]
    entries = await owner.fetch(
        "SELECT tenant_id, idempotency_key, quantity, used_after, reference FROM quotum.ledger"
        " WHERE length(idempotency_key) = 1 ORDER BY 1, 2"
    )
    assert list(map(tuple, entries)) == [
        ("a", "1", 2, 3, ""),
        ("b", "1", 5, 6, 'ação, "x" \\'),
        ("b", "2", 1, 2, ""),
        ("b", "3", 7, 13, ""),
    ]
    await owner.execute("ALTER FUNCTION quotum.out_of_reach RENAME TO load_counters")
    for each in first.results:
        each.response.replayed = True
    assert await api.BatchCheckAndConsume(requests=calls) == first


async def test_each_answer_of_a_mixed_batch_goes_to_its_own_request(api):
    for used, tenant in enumerate(("full", "lines", "plain", "twice", "dry"), start=1):
        await api.consume(await api.new_tenant(id=tenant), api_calls=used * 10)

    answer = await api.BatchCheckAndConsume(
        requests=batch(
            ("full", "1", "api_calls", 91),
            ("lines", "1", "api_calls", 1, {"reference": "two\nlines"}),
            ("twice", "1", "api_calls", 1),
            ("nobody", "1", "api_calls", 1),
            ("plain", "1", "api_calls", 1),
            ("dry", "1", "api_calls", 1, {"dry_run": True}),
            ("twice", "1", "api_calls", 1),
            ("full", "2", "api_calls", 2),
        )
    )

    told = [
        e.error.reason or (e.response.allowed, e.response.quotas[0].used) for e in answer.results
    ]
    assert told[:5] == [(False, 10), (True, 21), (True, 41), "TENANT_NOT_FOUND", (True, 31)]
    assert told[6:] == [(True, 41), (True, 12)]
    assert await api.used("dry", "api_calls") == 50


@pytest.mark.parametrize("statement", BY_HAND)
async def test_a_change_typed_by_hand_counts_at_once_for_a_batch(api, superuser, statement):
    await api.consume(await api.new_tenant("pro", id="a"), api_calls=200)

    await superuser.execute(f"SET session_replication_role = replica; {statement}")

    calls = batch(("a", "1", "api_calls", 1), ("a", "2", "api_calls", 1))
    results = (await api.BatchCheckAndConsume(requests=calls)).results
    assert [each.response.denied_dimension for each in results] == ["api_calls"] * 2


async def test_a_grant_spent_in_a_closed_window_is_gone_from_the_open_one(api):
    tenant = await api.new_tenant()
    await api.grant(tenant, "api_calls", 25)
    await api.consume(tenant, api_calls=1)

    assert (await api.consume(tenant, occurred_at="2026-12-31", api_calls=120)).allowed

    assert (await api.consume(tenant, api_calls=1)).quotas[0].remaining == 103


async def test_terms_do_not_survive_the_clock_being_set_back(api):
    tenant = await api.new_tenant()
    await api.override(tenant, "LIMIT", "api_calls", limit=5, expires_at=at("2027-01-20"))
    await api.set_clock("2027-01-21")
    await api.consume(tenant, api_calls=5)

    await api.set_clock("2027-01-19")

    assert not (await api.consume(tenant, api_calls=1)).allowed
