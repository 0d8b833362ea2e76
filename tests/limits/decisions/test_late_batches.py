"""One batch may have uses of several windows."""

from datetime import timedelta

from tests.support.api import items
from tests.support.deployment import START


def use(key, days_ago, **quantities):
    return {
        "tenant_id": "acme",
        "idempotency_key": key,
        "items": items(**quantities),
        "occurred_at": START - timedelta(days=days_ago),
    }


async def test_a_full_batch_that_changes_window_at_each_use_is_one_transaction(api, owner):
    await api.new_tenant("pro", id="acme")

    answer = await api.BatchCheckAndConsume(
        requests=[use(f"k{n}", n % 2, emails=1) for n in range(128)]
    )

    told = [(each.response.allowed, each.response.quotas[0].used) for each in answer.results]
    assert told == [(n < 100, min(n // 2 + 1, 50)) for n in range(128)]
    assert await owner.fetchval("SELECT count(DISTINCT xmin::text) FROM quotum.ledger") == 1


async def test_its_windows_share_a_grant_and_their_keys_in_order(api):
    await api.new_tenant(id="acme")
    await api.grant("acme", "emails", 5)
    first = use("a", 0, emails=2)

    answer = await api.BatchCheckAndConsume(
        requests=[
            first,
            use("b", 1, emails=2),
            first,
            use("a", 2, emails=1),
            use("c", 0, emails=2),
            use("d", 2, emails=1),
        ]
    )

    assert [
        e.error.reason or (e.response.allowed, e.response.replayed) for e in answer.results
    ] == [
        (True, False),
        (True, False),
        (True, True),
        "IDEMPOTENCY_KEY_REUSED",
        (False, False),
        (True, False),
    ]
    assert await api.remaining("acme", "emails") == 0
