"""Weeks and quarters, and changes between intervals."""

import pytest

from tests.admin.imports.conftest import run_import  # noqa: F401
from tests.support.deployment import catalog_data
from tests.support.subscriptions import hold


@pytest.fixture(autouse=True)
async def every_interval(deployment, api):
    await api.set_clock("2030-01-31")
    catalog = catalog_data()
    catalog["plans"]["pro"]["prices"] += [
        {"amount_minor": 700, "currency": "USD", "interval": each}
        for each in ("week", "quarter", "year")
    ]
    await deployment.apply(catalog)


def period(subscription):
    bounds = subscription.current_period_start, subscription.current_period_end
    return " ".join(f"{each.ToDatetime():%m-%d}" for each in bounds)


async def period_on(held, day):
    await held.api.set_clock(f"2030-{day}")
    return period(await held.get())


async def test_weeks_and_quarters_follow_from_the_start(api):
    weekly, quarterly = await hold(api, interval="week"), await hold(api, interval="quarter")

    assert await period_on(weekly, "02-06T23:59") == "01-31 02-07"
    assert await period_on(weekly, "02-07") == "02-07 02-14"
    assert await period_on(quarterly, "05-01") == "04-30 07-31"


@pytest.mark.parametrize(
    ("old", "new", "at_period_end", "now", "later"),
    [
        ("week", "month", False, "03-07 04-07", "05-07 06-07"),
        ("month", "week", False, "02-28 03-14", "05-09 05-16"),
        ("month", "quarter", False, "02-28 05-28", "02-28 05-28"),
        ("year", "quarter", False, "01-31 04-30", "04-30 07-31"),
        ("week", "quarter", True, "03-07 03-14", "03-14 06-14"),
        ("month", "week", True, "02-28 03-31", "05-05 05-12"),
        ("quarter", "month", True, "01-31 04-30", "04-30 05-31"),
    ],
)
async def test_a_change_of_interval(api, worker, old, new, at_period_end, now, later):
    held = await hold(api, interval=old)
    await api.set_clock("2030-03-10")
    await held.ChangePlan(plan="pro", interval=new, at_period_end=at_period_end)

    assert period(await held.get()) == now
    assert await period_on(held, "05-10") == later
    await worker.sweep("downgrade")
    assert period(await held.get()) == later


async def test_changing_back_and_forth_opens_no_new_period(api):
    held = await hold(api, interval="year")
    await api.set_clock("2030-08-10")
    for interval in "week", "quarter":
        await held.ChangePlan(plan="pro", interval=interval)

    assert period(await held.get()) == "01-31 10-31"


async def test_imports_take_weeks_and_quarters(api, run_import):  # noqa: F811
    await run_import(
        "tenant_id,plan,interval,current_period_end",
        "w,pro,Weekly,2030-02-03T00:00Z",
        "q,pro,quarterly,2030-03-15T00:00Z",
    )

    for tenant, expected in ("w", "01-27 02-03"), ("q", "12-15 03-15"):
        assert period((await api.ListSubscriptions(tenant_id=tenant)).subscriptions[0]) == expected
