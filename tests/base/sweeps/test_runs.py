import redis

from quotum.base.sweeps import runs
from quotum.base.sweeps.schedule import Sweep
from quotum_jobs.dispatch import hand_over
from tests.base.sweeps.scenes import downgrades, numbered, seed_overdue, stalled
from tests.support.metrics import scraped
from tests.support.workers import reaching_workers, working

EXPIRE_LEASES = "UPDATE quotum.sweep_runs SET leased_until = now()"


async def test_one_failing_item_stops_no_other_and_is_done_by_a_later_run(worker, owner):
    await seed_overdue(owner, 120)
    # One cannot be written. The other cannot even be judged, as when Postgres forgets a zone.
    await owner.execute(
        f"""
        ALTER TABLE quotum.billing_events ADD CONSTRAINT jam CHECK (tenant_id <> '{numbered(7)}');
        ALTER TABLE quotum.tenants DROP CONSTRAINT tenants_time_zone_check;
        UPDATE quotum.tenants SET time_zone = 'Gone/Away' WHERE id = '{numbered(110)}';
        UPDATE quotum.subscriptions SET valid_until = '2030-01-01'
        WHERE tenant_id = '{numbered(110)}';
        UPDATE quotum.subscriptions SET status = 'active' WHERE tenant_id = '{numbered(60)}';
        """
    )

    run = await worker.sweep("downgrade")

    assert (run.status, run.selected, run.changed, run.failed) == ("succeeded", 119, 117, 2)
    assert run.queued_at < run.started_at < run.ended_at
    assert [finding.split("'")[1] for finding in run.findings] == [numbered(7), numbered(110)]
    await owner.execute(
        "ALTER TABLE quotum.billing_events DROP CONSTRAINT jam;"
        " UPDATE quotum.tenants SET time_zone = 'UTC'"
    )
    run = await worker.sweep("downgrade")
    assert (run.selected, run.changed, run.failed, run.findings) == (2, 2, 0, [])
    assert await downgrades(owner) == (119, 119, 119)


async def test_any_replica_reports_the_last_success_and_a_failed_run_does_not_count_as_one(
    deployment, redis_url, api, other_api, owner
):
    await seed_overdue(owner, 3)
    async with working(deployment, redis_url) as worker:
        good = await worker.sweep("downgrade")
        await worker.idle()
        await owner.execute("REVOKE SELECT ON quotum.subscriptions FROM quotum_runtime")
        bad = await worker.sweep("dunning")
    await api.new_tenant()
    await owner.execute("UPDATE quotum.deployment SET frozen_at = frozen_at + interval '90 s'")

    assert (bad.status, bad.error) == ("failed", "Quotum failed. The worker's log has the cause.")
    expected = {
        ("sweep_last_success_timestamp_seconds", "downgrade"): good.ended_at.timestamp(),
        ("sweep_last_success_timestamp_seconds", "dunning"): 0,
        ("sweep_last_success_timestamp_seconds", "retention"): 0,
        ("sweep_last_run_failed", "downgrade"): 0,
        ("sweep_last_run_failed", "dunning"): 1,
        ("sweep_last_run_items", "changed", "downgrade"): 3,
        ("outbox_depth", "replay"): 1,
        ("outbox_age_seconds", "replay"): 90,
        ("outbox_depth", "webhook"): 0,
    }
    for replica in (api, other_api):
        found = await scraped(replica)
        assert {name: found[name] for name in expected} == expected


async def test_a_run_outlives_a_wiped_redis_and_one_that_keeps_killing_workers_is_given_up(
    deployment, redis_url, owner
):
    await seed_overdue(owner, 3)
    async with reaching_workers(deployment, redis_url) as away:
        lost, again, deadly = [
            await hand_over(away.database, away.broker, sweep)
            for sweep in (Sweep.DOWNGRADE, Sweep.DOWNGRADE, Sweep.DUNNING)
        ]
    assert again == lost, "runs must not pile up while no worker runs"
    await owner.execute(
        "UPDATE quotum.sweep_runs SET status = 'running', starts = $2 WHERE id = $1",
        deadly,
        runs.MAX_STARTS,
    )
    with redis.Redis.from_url(redis_url) as client:
        assert client.dbsize()
        client.flushall()
    await owner.execute(EXPIRE_LEASES)

    async with working(deployment, redis_url) as worker:
        assert (await worker.ended(lost)).changed == 3
        assert "workers stopped while running it" in (await worker.ended(deadly)).error


async def test_a_worker_that_is_stopped_hands_its_run_to_the_next(deployment, redis_url, owner):
    await seed_overdue(owner, 150)
    async with stalled(deployment, numbered(120)) as held_up, working(deployment, redis_url) as w:
        run_id = await hand_over(w.database, w.broker, Sweep.DOWNGRADE)
        await held_up()
    assert await owner.fetchval("SELECT status FROM quotum.sweep_runs") == "queued"

    async with working(deployment, redis_url) as worker:
        run = await worker.ended(run_id)

    assert (run.status, run.starts, run.changed) == ("succeeded", 2, 150)
    assert await downgrades(owner) == (150, 150, 150)
