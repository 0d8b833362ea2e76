"""The catalog, deadlines, sweeps and backlogs."""

from datetime import UTC, datetime, timedelta

import pytest

from quotum.admin.audit.model import P0, Status
from quotum.base.caller import Caller
from quotum.base.sweeps import runs
from quotum.base.sweeps.progress import Progress
from quotum.base.sweeps.schedule import Sweep
from quotum.billing.settlement.dispatching import dispatch
from tests.admin.audit.rehearsing import succeeded
from tests.billing.settlement.scenes import metered, payer
from tests.support import stripe_events
from tests.support.deployment import START
from tests.support.stripe_events import send, update

INSTALLED = "UPDATE quotum.deployment SET installed_at = clock_timestamp() - interval '{}';"
JOB = """
    INSERT INTO quotum.outbox (
        tenant_id, kind, queue, payload, status, created_at, due_at, finished_at
    )
    SELECT '', $1, 'there', '{}', $2, now, now, CASE $2 WHEN 'failed' THEN now END
    FROM quotum.business_time() AS now
"""


def named(found):
    return {each.partition(":")[0] for each in found.evidence}


async def test_what_is_observed_is_found(api, rehearsal):
    watched, enforced = await api.new_tenant(id="watched"), await api.new_tenant()
    await api.override(enforced, "OBSERVE", "emails", observe=False)
    await rehearsal.passes("enforcement.observe_mode")
    await api.override(watched, "OBSERVE", "", observe=True)
    await rehearsal.execute("UPDATE quotum.dimensions SET observe = true WHERE id = 'emails'")

    found = await rehearsal.finds("enforcement.observe_mode", "'emails' is observed", "'watched'")

    assert found.count == 2


async def test_a_database_that_is_not_set_up_for_production_is_found(rehearsal):
    await rehearsal.execute("DELETE FROM quotum.catalog")

    await rehearsal.finds("catalog.environment", "'development'", "frozen at 2027-01-15")
    await rehearsal.finds("catalog.applied", "empty")


async def test_a_test_plan_is_found_while_it_is_in_use(api, rehearsal):
    tenant = await api.new_tenant("pro", id="acme")
    await api.subscribe(tenant, "sandbox")

    assert (await rehearsal.finds("catalog.test_plans", "'acme'", "on 'sandbox'")).count == 1

    await rehearsal.execute("UPDATE quotum.subscriptions SET status = 'canceled', ended_at = now()")
    await rehearsal.passes("catalog.test_plans")


async def test_a_subscription_is_stuck_an_hour_after_its_deadline(api, rehearsal):
    await api.subscribe(await api.new_tenant(), "pro", trial=True)
    await api.set_clock(START + timedelta(days=14, hours=1))
    await rehearsal.passes("subscriptions.stuck")

    await api.set_clock(START + timedelta(days=14, hours=1, seconds=1))

    found = await rehearsal.finds("subscriptions.stuck", "still trialing", "2027-01-29 12:00")
    assert found.commands == ["quotum sweep trial-expiry --wait"]


async def test_a_sweep_that_never_ran_is_dead_only_once_it_has_missed_two_turns(rehearsal):
    await rehearsal.execute(INSTALLED.format("20 minutes"))
    await rehearsal.passes("sweeps.dead")
    assert (await rehearsal.finds("sweeps.stale", "no success yet")).count == 9

    await rehearsal.execute(INSTALLED.format("36 minutes"))
    found = await rehearsal.finds("sweeps.dead", "due every 15 min")
    assert (found.priority, named(found)) == (P0, {"trial-expiry", "downgrade", "settlement"})

    await rehearsal.execute(INSTALLED.format("49 hours"))
    assert (await rehearsal.finds("sweeps.dead")).count == 9


async def test_a_sweep_that_stopped_goes_stale_and_then_dead(rehearsal):
    await rehearsal.execute(succeeded("70 minutes"))

    assert named(await rehearsal.finds("sweeps.stale")) == {"trial-warning", "dunning", "orders"}
    assert (await rehearsal.finds("sweeps.dead", "last succeeded 1.2 h ago")).count == 3


async def test_a_test_clock_that_moves_ahead_leaves_sweeps_stale_until_they_run(
    api, owner, rehearsal
):
    await owner.execute(succeeded())
    await api.set_clock(datetime.now(UTC) + timedelta(hours=2))
    assert (await rehearsal.finds("sweeps.stale", "behind the test clock")).count == 6

    await api.set_clock(datetime.now(UTC) + timedelta(days=5))
    assert (await rehearsal.finds("sweeps.stale", "5 d behind the test clock")).count == 9

    await owner.execute("DELETE FROM quotum.sweep_runs;" + succeeded())
    await rehearsal.passes("sweeps.stale")


async def test_the_test_clock_neither_kills_a_sweep_nor_revives_one(rehearsal):
    await rehearsal.execute(succeeded() + "UPDATE quotum.deployment SET frozen_at = '2099-01-01'")
    await rehearsal.passes("sweeps.dead")

    await rehearsal.execute(
        "UPDATE quotum.deployment SET frozen_at = '2001-01-01';"
        "UPDATE quotum.sweep_runs SET ended_at = now() - interval '3 d' WHERE sweep = 'retention'"
    )
    assert named(await rehearsal.finds("sweeps.dead")) == {"retention"}


@pytest.mark.parametrize(
    ("started", "lease", "is_dead"),
    [("1 hour", "1 hour", False), ("1 hour", "-1 second", True), ("25 hours", "1 hour", True)],
)
async def test_a_long_run_keeps_a_sweep_alive_while_a_worker_has_it(
    rehearsal, started, lease, is_dead
):
    await rehearsal.execute(
        f"""{succeeded("1 hour")}
        INSERT INTO quotum.sweep_runs (id, sweep, status, started_at, leased_until) VALUES (
            'long', 'settlement', 'running',
            now() - interval '{started}', now() + interval '{lease}'
        )"""
    )

    assert ("settlement" in named(await rehearsal.finds("sweeps.dead"))) is is_dead


async def test_a_run_that_failed_or_left_failed_items_is_found(rehearsal):
    await rehearsal.execute(
        f"""{succeeded()}
        UPDATE quotum.sweep_runs SET status = 'failed', error = 'No answer.'
        WHERE sweep = 'reconcile';
        UPDATE quotum.sweep_runs SET failed = 3, findings = '{{Locked.}}' WHERE sweep = 'dunning'"""
    )

    found = await rehearsal.finds("sweeps.failing", "failed. No answer.", "left 3 failed. Locked.")

    assert named(found) == {"reconcile", "dunning"}


async def test_parked_events_are_found(api, rehearsal):
    await send(api, update("cus_stranger"), update("cus_other"))

    found = await rehearsal.finds("backlog.parked_events", "from Stripe parked for unknown_tenant")

    assert found.count == 2


async def test_old_and_failed_jobs_are_found(rehearsal):
    await rehearsal.execute("DELETE FROM quotum.outbox")
    await rehearsal.execute(JOB, "webhook", "pending")
    await rehearsal.passes("backlog.outbox")
    await rehearsal.execute("UPDATE quotum.outbox SET due_at = due_at - interval '16 minutes'")
    await rehearsal.finds("backlog.outbox", "webhook: 1 pending", "16 min")

    await rehearsal.execute(JOB, "mail", "failed")
    await rehearsal.finds("backlog.failed_deliveries", "mail: 1 failed")
    await rehearsal.passes("backlog.failed_jobs")

    await rehearsal.execute(JOB, "void", "failed")
    assert named(await rehearsal.finds("backlog.failed_jobs")) == {"void"}


async def test_usage_sent_to_a_customer_with_no_metered_subscription_is_found(
    api, deployment, rehearsal
):
    await deployment.apply(metered())
    await api.new_tenant(id="acme", stripe_customer_id="cus_a")
    bought = stripe_events.update("cus_a", "active", "price_pro_monthly", stripe_events.metered())
    await stripe_events.send(api, bought)
    await api.consume("acme", tokens=300)
    await rehearsal.execute("SELECT quotum.has_unsettled_usage('acme')")
    await rehearsal.execute(
        "UPDATE quotum.cost_batches SET state = 'settled', first_sent_at = created_at"
    )
    await rehearsal.passes("backlog.uninvoiced_usage")

    await rehearsal.execute("UPDATE quotum.cost_batches SET customer_id = 'cus_old'")
    await rehearsal.finds("backlog.uninvoiced_usage", "300 for tokens_used went to 'cus_old'")


async def gather(deployment):
    async with deployment.database() as database:
        async with database.writing(Caller("test")) as tx:
            run = await runs.take_up(tx, await runs.request(tx, Sweep.SETTLEMENT))
        await dispatch(Progress(database, run))


async def test_prepaid_units_that_were_reported_are_found(api, deployment, rehearsal):
    await deployment.apply(metered())
    await api.grant(await payer(api, "acme"), "tokens", 50, prepaid=True)
    await api.consume("acme", tokens=60)
    await gather(deployment)
    await rehearsal.passes("backlog.prepaid_usage")

    for breakage in ("value = 30", "prepaid = 30"):
        await rehearsal.execute(f"UPDATE quotum.cost_batches SET {breakage}")
        await rehearsal.finds("backlog.prepaid_usage", "50 was prepaid", "batches leave out 30")


async def test_usage_that_is_unsettled_or_wrongly_batched_is_found(api, deployment, rehearsal):
    assert (await rehearsal.check("backlog.batches")).status is Status.NOT_APPLICABLE
    await deployment.apply(metered())
    await api.consume(await payer(api, "acme"), tokens=300)
    await rehearsal.passes("backlog.unsettled_usage")

    await api.set_clock(START + timedelta(hours=2))
    await rehearsal.finds("backlog.unsettled_usage", "up to 2 h old")

    await gather(deployment)
    await rehearsal.passes("backlog.batches")
    await rehearsal.execute("UPDATE quotum.cost_batches SET usage = 30, state = 'failed'")
    await rehearsal.finds("backlog.unsettled_usage", "that are failed: 1")
    await rehearsal.finds("backlog.batches", "the ledger has 300", "batches hold 30")
