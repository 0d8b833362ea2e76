"""What the courier promises, whatever else goes wrong."""

import redis

from quotum.base.caller import Caller
from quotum.base.outbox import leases
from quotum.base.outbox.courier import Courier
from quotum.base.outbox.model import DONE
from quotum_jobs.worker import WEBHOOKS_AT_ONCE
from tests.delivery.webhooks.deliveries import deliveries, queue_events, state
from tests.support.waiting import eventually
from tests.support.workers import working

OUTCOMES = "SELECT array_agg(DISTINCT (status, attempts)) FROM quotum.outbox"


async def test_an_endpoint_that_hangs_delays_no_other(
    api, worker, partner, own_partner, owner, monkeypatch
):
    monkeypatch.setattr("quotum.delivery.webhooks.posting.TIMEOUT_SECONDS", 600)
    async with own_partner() as stuck:
        released = stuck.hang()
        await stuck.subscribe(api)
        await queue_events(owner, 20)
        await stuck.has_received(WEBHOOKS_AT_ONCE)

        await partner.subscribe(api)
        await queue_events(owner, 20)
        await partner.has_received(20)

        assert len(stuck.received) == WEBHOOKS_AT_ONCE
        released.set()
        await worker.idle()
    assert await owner.fetchval(OUTCOMES) == [("delivered", 1)]


async def test_deliveries_that_wait_survive_a_wiped_redis(api, worker, partner, owner, redis_url):
    await partner.subscribe(api)
    partner.status = 503
    await queue_events(owner, 5)
    await worker.idle()

    with redis.Redis.from_url(redis_url) as client:
        client.flushall()
    partner.status = 200
    await api.set_clock("2027-01-15T12:01:00")
    await worker.idle()

    assert await owner.fetchval(OUTCOMES) == [("delivered", 2)]
    assert sorted(partner.ids[5:]) == sorted(partner.ids[:5])


async def test_two_workers_never_deliver_one_job_twice(
    deployment, redis_url, api, worker, partner, owner
):
    await partner.subscribe(api)
    released = partner.hang()
    async with working(deployment, redis_url):
        await queue_events(owner, 100)
        await partner.has_received(2 * WEBHOOKS_AT_ONCE)  # More than one worker takes.
        released.set()
        await worker.idle()

    assert len(partner.ids) == len(set(partner.ids)) == 100
    assert await owner.fetchval(OUTCOMES) == [("delivered", 1)]


async def test_leases_are_renewed_even_while_attempts_hold_every_connection(
    deployment, redis_url, api, partner, owner, superuser, monkeypatch
):
    monkeypatch.setattr(leases, "LEASE_SECONDS", 0.4)
    await partner.subscribe(api)
    await queue_events(owner, WEBHOOKS_AT_ONCE)
    await owner.execute("BEGIN; LOCK quotum.webhook_endpoints")
    lease = "SELECT min(leased_until) FROM quotum.outbox"

    async with working(deployment, redis_url) as worker:
        first = await eventually(lambda: superuser.fetchval(lease))
        await eventually(lambda: superuser.fetchval(f"SELECT ({lease}) > $1", first))
        await owner.execute("COMMIT")
        await worker.idle()

    assert await owner.fetchval(OUTCOMES) == [("delivered", 1)]


async def test_a_worker_that_lost_its_lease_records_nothing(deployment, api, partner, owner):
    queue = (await partner.subscribe(api)).id
    await queue_events(owner, 1)

    async with deployment.database() as database:
        async with database.writing(Caller("test")) as tx:
            [job] = await leases.claim(tx, "slow", queue, 1, [])
            assert await leases.claim(tx, "next", queue, 1, []) == []
        await owner.execute("UPDATE quotum.outbox SET leased_until = now()")
        async with database.writing(Caller("test")) as tx:
            assert await leases.claim(tx, "next", queue, 1, []) == [job]
            await leases.record(tx, "slow", [leases.Finished(job, DONE, tx.now, 1)])

    assert await owner.fetchval(OUTCOMES) == [("pending", 0)]


async def test_a_worker_that_is_stopping_finishes_the_attempts_under_way(
    deployment, redis_url, api, partner, owner, monkeypatch
):
    await partner.subscribe(api)
    released, finish = partner.hang(), Courier.finish

    def answer_once_it_is_stopping(courier, timeout_seconds):
        released.set()
        assert timeout_seconds > 0
        return finish(courier, 60)

    monkeypatch.setattr(Courier, "finish", answer_once_it_is_stopping)
    await queue_events(owner, 1)

    async with working(deployment, redis_url):
        await partner.has_received(1)

    assert [state(each) for each in await deliveries(api)] == ["delivered"]
