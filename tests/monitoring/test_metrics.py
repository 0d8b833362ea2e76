import time

from prometheus_client import REGISTRY

from quotum.base.caller import Caller
from quotum.base.db.long_transactions import _OPEN_TRANSACTIONS, TransactionTimer
from quotum.base.sweeps.schedule import SCHEDULE, Sweep, period
from quotum.web.backlog import read_backlog
from tests.base.sweeps.scenes import seed_overdue
from tests.support.api import METHODS
from tests.support.deployment import connected
from tests.support.metrics import scraped
from tests.support.waiting import eventually

AGE = "SELECT date_part('epoch', clock_timestamp() - now())"


async def oldest(database, timer):
    async with database.reading(Caller("test")) as tx:
        return await timer.oldest_seconds(tx)


async def test_each_sweep_reports_the_period_of_its_schedule(api):
    found = await scraped(api)

    periods = {sweep: found["sweep_period_seconds", sweep] for sweep in Sweep}
    assert (periods["settlement"], periods["dunning"], periods["reconcile"]) == (900, 3600, 86400)


def test_an_uneven_schedule_has_its_longest_wait_as_its_period(monkeypatch):
    monkeypatch.setitem(SCHEDULE, Sweep.ORDERS, "0 8 * * 1-5")

    assert period.__wrapped__(Sweep.ORDERS).days == 3


async def test_every_method_has_a_series_for_faults_before_its_first(api):
    found = await scraped(api)

    for code in ("INTERNAL", "UNAVAILABLE"):
        assert {("rpc_calls_total", *sorted([code, name])) for name in METHODS} <= found.keys()


async def test_a_worker_counts_its_attempts(api, worker):
    def replays(status):
        labels = {"kind": "replay", "status": status}
        return REGISTRY.get_sample_value("quotum_outbox_attempts_total", labels)

    async def has_counted():
        return replays("delivered") > before

    before = replays("delivered")
    await api.new_tenant()

    await eventually(has_counted)
    assert replays("failed") is not None


async def test_a_transaction_whose_start_is_hidden_is_timed_from_when_it_was_first_seen(
    api, owner, runtime
):
    async with owner.transaction(isolation="serializable", readonly=True):
        pid = await owner.fetchval("SELECT pg_backend_pid()")
        start = "SELECT xact_start FROM pg_stat_activity WHERE pid = $1"
        assert await runtime.fetchval(start, pid) is None
        await scraped(api)
        seen = time.monotonic()
        await owner.execute("SELECT pg_sleep(0.1)")

        at_least = time.monotonic() - seen
        assert (await scraped(api))["database_oldest_transaction_seconds",] >= at_least


async def test_a_sessions_next_transaction_starts_from_zero(deployment, owner):
    timer = TransactionTimer()
    async with deployment.database() as database:
        async with owner.transaction():
            await oldest(database, timer)
            await owner.execute("SELECT pg_sleep(0.1)")
        async with owner.transaction():

            async def is_younger():  # A warm server's own transactions come and go.
                return await oldest(database, timer) < await owner.fetchval(AGE)

            await eventually(is_younger)


async def test_a_start_that_postgres_shows_counts_at_the_first_look(deployment, runtime):
    async with deployment.database() as database, runtime.transaction():
        await runtime.execute("SELECT pg_sleep(0.1)")

        assert await oldest(database, TransactionTimer()) >= 0.1


async def test_a_writer_in_another_database_counts(deployment, postgres):
    timer = TransactionTimer()
    async with deployment.database() as database, connected(postgres.superuser_url()) as other:
        await other.execute("BEGIN; SELECT pg_current_xact_id()")
        await oldest(database, timer)
        await other.execute("SELECT pg_sleep(0.1)")

        assert await oldest(database, timer) >= 0.1


async def test_a_serializable_reader_in_another_database_counts(deployment, postgres):
    """The whole cluster shares the memory for predicate locks, which it keeps from being freed."""
    async with (
        deployment.database() as database,
        connected(postgres.superuser_url()) as other,
        other.transaction(isolation="serializable"),
    ):
        await other.execute("SELECT FROM information_schema.sql_parts")
        pid = await other.fetchval("SELECT pg_backend_pid()")

        async with database.reading(Caller("test")) as tx:
            seen = [row["id"].split()[0] for row in await tx.rows(_OPEN_TRANSACTIONS)]

    assert str(pid) in seen


async def test_a_scrape_reads_neither_tenants_nor_finished_work(deployment, owner):
    await seed_overdue(owner, 300)
    await owner.execute(
        """
        INSERT INTO quotum.outbox (
            tenant_id, kind, queue, payload, status, created_at, due_at, finished_at
        )
        SELECT '', 'mail', 'mail', '{}', 'delivered', now(), now(), now()
        FROM generate_series(1, 1000);
        INSERT INTO quotum.sweep_runs (id, sweep, status, ended_at, leased_until)
        SELECT n, 'settlement', 'succeeded', now(), now() FROM generate_series(1, 1000) AS n;
        """
    )
    rows_read = "SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_xact_user_tables"

    async with deployment.database() as database, database.reading(Caller("test")) as tx:
        await read_backlog(tx)
        assert 0 < await tx.value(rows_read) < 100
