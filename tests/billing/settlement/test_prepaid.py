"""Prepaid units are never reported, and seats scale what is included."""

import pytest

from quotum.admin.audit.model import Status
from tests.admin.audit.rehearsing import checked
from tests.billing.settlement.scenes import PREPAID_CHECKS, payer
from tests.support.pricing import price_list
from tests.support.subscriptions import Held, hold
from tests.support.usage import SUM_USAGE


def catalog():
    listed = price_list()
    listed["dimensions"]["minutes"]["meter"] = {"event_name": "tokens_used"}
    return listed


def unmetered():
    listed = price_list()
    del listed["dimensions"]["minutes"]["meter"]
    for plan in listed["plans"].values():
        for key in ("included", "included_per_seat", "overage"):
            plan.pop(key, None)
    return listed


@pytest.fixture(autouse=True)
async def priced(deployment, api):
    await api.set_clock("2030-03-01")
    await deployment.apply(catalog())


@pytest.fixture
async def prepaid(api):
    """On Pro, which includes 100 minutes, and with 50 more that it has paid for."""
    await api.grant(await payer(api, "a"), "minutes", 50, prepaid=True)
    return "a"


@pytest.fixture
def reported(deployment, stripe, settle):
    async def after_a_sweep():
        await settle()
        for outcome in await checked(deployment, *PREPAID_CHECKS):
            assert outcome.status is Status.PASSED, outcome
        return stripe.meters.values

    return after_a_sweep


async def test_only_what_is_neither_included_nor_prepaid_is_reported(api, prepaid, reported):
    await api.consume(prepaid, "first", minutes=150)
    assert await reported() == []
    await api.consume(prepaid, minutes=30)
    assert await reported() == [30]

    await api.refund(prepaid, "first", minutes=40)
    await api.consume(prepaid, minutes=10)
    assert await reported() == [30, -30]


async def test_a_grant_that_is_not_prepaid_is_reported(api, prepaid, reported):
    await api.grant(prepaid, "minutes", 20)
    await api.consume(prepaid, minutes=570)

    assert await reported() == [420]


async def test_overage_is_taken_back_when_a_lapse_frees_prepaid_units(api, prepaid, reported):
    await api.reserve(prepaid, minutes=150)
    await api.consume(prepaid, minutes=130)
    assert await reported() == [30]

    await api.set_clock("2030-03-01T00:02")

    assert (await api.ListGrants(tenant_id=prepaid)).grants[0].remaining == 20
    assert await reported() == [30, -30]


async def test_seats_scale_what_is_included_and_it_does_not_fall_with_them(api, reported):
    held = await hold(api, "team", await payer(api, "a", None), quantity=5)
    await api.consume("a", minutes=400)
    await api.consume(await payer(api, "b", "team"), minutes=107)
    await held.ChangeQuantities(quantity=2)
    assert await reported() == [7]

    await api.consume("a", minutes=101)
    assert await reported() == [7, 1]
    await api.set_clock("2030-04-01")
    await api.consume("a", minutes=203)
    assert await reported() == [7, 1, 3]


async def test_what_was_prepaid_under_an_earlier_meter_takes_nothing_of_the_included(
    api, deployment, prepaid, reported
):
    await api.consume(prepaid, minutes=130)
    await api.reserve(prepaid, seconds=600, minutes=15)
    await api.set_clock("2030-03-01T00:01")
    await deployment.apply(unmetered())
    assert await reported() == []
    roomier = catalog()
    roomier["plans"]["pro"]["included"]["minutes"] = 200
    await deployment.apply(roomier)
    held = Held(api, prepaid, (await api.GetEntitlements(tenant_id=prepaid)).subscription_id)
    for plan in ("team", "pro"):  # Which brings it to Pro's new version.
        await held.ChangePlan(plan=plan)

    await api.consume(prepaid, minutes=106)

    assert await reported() == [1]


async def test_late_usage_is_prepaid_if_a_later_window_has_spent_its_allowance(
    api, deployment, reported
):
    rolling = catalog()
    rolling["plans"]["pro"]["rollover"]["minutes"] = {"max": 100}
    await deployment.apply(rolling)
    await api.consume(await payer(api, "a"), minutes=40)
    await api.set_clock("2030-04-02")
    await api.consume("a", minutes=160)
    await api.grant("a", "minutes", 50, prepaid=True)

    await api.consume("a", occurred_at="2030-03-30", minutes=20)

    assert await reported() == []


async def test_folding_keeps_what_was_prepaid(api, owner, prepaid, reported):
    await api.consume(prepaid, minutes=120)
    await api.set_clock("2030-03-20")
    await api.consume(prepaid, minutes=10)
    await reported()

    await owner.execute(SUM_USAGE)
    for moment in ("2030-04-10", "2030-05-10"):
        await api.set_clock(moment)
        assert await owner.fetchval("SELECT quotum.prune('ledger', 35, 0, 128)") == 1

    assert await owner.fetchval("SELECT prepaid FROM quotum.ledger") == 30
    assert await reported() == []
