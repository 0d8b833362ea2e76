"""One tenant's load leaves room for the others. These count work, and time nothing."""

import asyncio
from datetime import timedelta
from unittest.mock import patch

import pytest

from quotum.admin.privacy.exporting import export_page
from quotum.base.caller import Caller
from quotum.limits.decisions.queue import MAX_TENANT_ITEMS
from tests.limits.decisions.test_isolation import WAIT_IN_THE_LEDGER, locked, until_waiting
from tests.support.api import fails
from tests.support.deployment import START
from tests.support.noise import WIDE, add_entries, add_grants, crowded_catalog, started, uses
from tests.support.waiting import eventually

HOLD_THE_LANE = "SELECT pg_advisory_xact_lock(1)"
ENTRIES_BEFORE_THE_QUIET_ONE = """
    SELECT count(*) FROM quotum.ledger
    WHERE operation = $1 AND id < (SELECT id FROM quotum.ledger WHERE tenant_id = 'quiet')
"""


@pytest.fixture(autouse=True)
async def tenants(api):
    await api.new_tenant(id="quiet")
    await api.new_tenant(id="noisy")


def lane_of(api):
    return api.replica.backend.decider._lanes[0]


async def until_queued(api, requests):
    await eventually(lambda: asyncio.sleep(0, len(lane_of(api)) >= requests))


async def behind(api, calls, requests):
    """Queues a quiet tenant's use behind that many requests, and lets them all go at once."""
    with patch.object(lane_of(api).queue, "next_batch", return_value=[]):
        noise = started(calls)
        await until_queued(api, requests)
        quiet = asyncio.ensure_future(api.consume("quiet", api_calls=1))
        await until_queued(api, requests + 1)
    lane_of(api).add()
    assert (await quiet).allowed
    return await asyncio.gather(*noise)


@pytest.mark.parametrize(("count", "quantities"), [(1000, {"d0": 1}), (20, WIDE)], ids=["1", "100"])
async def test_a_quiet_tenant_waits_for_one_batch_of_a_flood_which_keeps_its_order(
    deployment, api, owner, count, quantities
):
    await deployment.apply(crowded_catalog())
    await api.subscribe("noisy", "pro")
    flood = api.BatchCheckAndConsume(requests=uses("noisy", count, **quantities))

    (answer,) = await behind(api, [flood], count)

    assert await owner.fetchval(ENTRIES_BEFORE_THE_QUIET_ONE, "consume") < MAX_TENANT_ITEMS + 100
    assert [each.response.quotas[0].used for each in answer.results] == [*range(1, count + 1)]


async def test_a_flood_is_refused_past_its_share_and_a_neighbour_in_its_batch_is_not(
    deployment, owner
):
    await owner.execute(WAIT_IN_THE_LEDGER.format("noisy"))
    async with deployment.server(max_calls_in_flight=200) as api:

        def batch(*requests):
            return api.BatchCheckAndConsume(requests=requests)

        async with locked(deployment, HOLD_THE_LANE):
            calls = started([batch(*uses("noisy", 128 + 200, api_calls=1))])
            await until_waiting(owner, 1)
            with fails("UNAVAILABLE", "SERVER_FULL"):
                await batch(*uses("noisy", 1, api_calls=1))
            calls += started(
                [batch(*uses("noisy", 1, api_calls=1), *uses("quiet", 99, api_calls=1))]
            )
            await until_queued(api, 299)

        _, mixed = await asyncio.gather(*calls)
    assert mixed.results[0].error.reason == "SERVER_FULL"
    assert all(each.response.allowed for each in mixed.results[1:])


async def test_a_tenants_costly_refunds_take_a_batch_each(api, owner):
    for key in "abc":
        await api.consume("noisy", key, api_calls=1)
    await owner.execute(
        """
        CREATE FUNCTION slow() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN PERFORM pg_sleep(0.06); RETURN NULL; END $$;
        CREATE TRIGGER slow AFTER INSERT ON quotum.ledger FOR EACH ROW
            WHEN (NEW.operation = 'refund') EXECUTE FUNCTION slow();
        """
    )

    await behind(api, (api.refund("noisy", key) for key in "abc"), 3)

    assert await owner.fetchval(ENTRIES_BEFORE_THE_QUIET_ONE, "refund") == 1
    assert await api.used("noisy", "api_calls") == 0


async def test_reservations_that_lapse_together_do_so_a_part_at_a_time(api, owner):
    await api.subscribe("noisy", "pro")
    await api.BatchCheckAndConsume(requests=uses("noisy", 1000, seconds=60, api_calls=1))
    await api.set_clock(START + timedelta(minutes=1))

    (answer,) = await behind(api, [api.consume("noisy", api_calls=1000)], 1)

    assert answer.allowed
    assert await owner.fetchval(ENTRIES_BEFORE_THE_QUIET_ONE, "lapse") < 500


async def test_a_batch_that_gives_up_behind_lapses_blames_no_lock(api, monkeypatch):
    monkeypatch.setattr("quotum.limits.decisions.decider.BRIEF_WAIT_SECONDS", -1)
    await api.subscribe("noisy", "pro")
    await api.BatchCheckAndConsume(requests=uses("noisy", 500, seconds=60, api_calls=1))
    await api.set_clock(START + timedelta(minutes=1))
    both = uses("noisy", 1, api_calls=1) + uses("quiet", 1, api_calls=1)

    noisy, quiet = (await api.BatchCheckAndConsume(requests=both)).results

    assert quiet.response.allowed
    assert noisy.error.reason == "LOCK_TIMEOUT"
    assert "overdue reservations" in noisy.error.message
    noisy, _ = (await api.BatchCheckAndConsume(requests=both)).results
    assert noisy.response.quotas[0].used == 1


async def test_128_denials_read_no_more_grants_or_plans_than_one(deployment, api, owner):
    await deployment.apply(crowded_catalog())
    await add_grants(owner, "noisy", "api_calls", 1000)

    async def rows_read(denials):
        read = """
            SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_xact_user_tables
            WHERE relname IN ('grants', 'plans', 'plan_limits', 'subscriptions')
        """
        async with owner.transaction():
            before = await owner.fetchval(read)
            outcomes = await owner.fetch(
                """
                SELECT outcome FROM unnest(quotum.decide(array_fill(
                    quotum.request('consume', 'noisy', 'api_calls', 5000, '', ''),
                    ARRAY[$1::integer]
                ), false))
                """,
                denials,
            )
            assert [row[0] for row in outcomes] == ["limit_exceeded"] * denials
            return await owner.fetchval(read) - before

    of_one = await rows_read(1)
    assert 0 < await rows_read(128) <= of_one


async def test_a_page_of_an_export_reads_only_its_own_entries(deployment, owner):
    await add_entries(owner, "noisy", 5000)
    read = (
        "SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relname = 'ledger'"
    )

    async with deployment.database() as database, database.reading(Caller("test")) as tx:
        token = ""
        for _ in range(2):
            before = await tx.value(read)
            token = (await export_page(tx, "noisy", 100, token)).next_token
            assert 0 < await tx.value(read) - before <= 110
