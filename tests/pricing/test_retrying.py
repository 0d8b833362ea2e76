"""When a denial says to retry, where grants, reservations and spend caps meet."""

import pytest

from tests.support.api import at, items, when

INT64_MAX = 2**63 - 1


async def test_a_denial_does_not_wait_for_grants_that_its_own_batch_has_spent(api, pro):
    await api.grant(pro, "minutes", 5, "2030-03-02")
    await api.grant(pro, "minutes", 5)

    answer = await api.BatchCheckAndConsume(
        requests=[
            {"tenant_id": pro, "idempotency_key": str(units), "items": items(minutes=units)}
            for units in (510, 1)
        ]
    )

    assert when(answer.results[1].response.retry_at) == at("2030-04-01")


@pytest.mark.parametrize("is_reserved_first", [True, False])
async def test_a_lapse_frees_nothing_that_goes_back_to_a_grant_that_will_have_expired(
    api, pro, is_reserved_first
):
    await api.grant(pro, "minutes", 5, "2030-03-01T02:00", prepaid=True)
    uses = [api.reserve(pro, seconds=3600, minutes=100), api.consume(pro, minutes=3)]
    for use in uses if is_reserved_first else reversed(uses):
        assert (await use).allowed
    await api.consume(pro, credits=400)  # No more until the session ends, at 05:00.

    denied = await api.consume(pro, credits=1, minutes=498)

    assert when(denied.retry_at) == at("2030-04-01")
    await api.set_clock("2030-03-01T05:00")
    assert not (await api.consume(pro, minutes=498)).allowed


@pytest.mark.parametrize(("cap", "due"), [(300, "2030-04-01"), (310, "2030-03-01T00:01")])
async def test_a_lapse_first_makes_up_for_what_is_past_a_lowered_spend_cap(api, pro, cap, due):
    await api.consume(pro, minutes=130)
    await api.reserve(pro, minutes=10)
    await api.SetSpendCap(tenant_id=pro, amount_minor=cap)

    assert when((await api.consume(pro, minutes=1)).retry_at) == at(due)
    await api.set_clock(due)
    assert (await api.consume(pro, minutes=1)).allowed


async def test_a_lapse_makes_room_in_a_counter_that_is_full(api, pro):
    await api.override(pro, "LIMIT", "minutes", limit=INT64_MAX)
    await api.grant(pro, "minutes", 100)
    await api.reserve(pro, minutes=2)
    await api.consume(pro, minutes=INT64_MAX - 5)

    assert when((await api.consume(pro, minutes=4)).retry_at) == at("2030-03-01T00:01")


async def test_a_lapse_frees_overage_though_the_prepaid_units_before_it_have_expired(api, pro):
    await api.grant(pro, "minutes", 5, "2030-03-01T00:00:30", prepaid=True)
    await api.consume(pro, minutes=504)
    await api.reserve(pro, minutes=1)

    assert when((await api.consume(pro, minutes=1)).retry_at) == at("2030-03-01T00:01")
