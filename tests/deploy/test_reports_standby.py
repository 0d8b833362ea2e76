"""Usage queries and the feed, on a real streaming standby."""

import shutil
import subprocess
from contextlib import ExitStack
from datetime import UTC, datetime

from quotum.dev.postgres import running_postgres
from quotum.limits.reports.summing import sum_usage
from tests.support.api import fails, when
from tests.support.deployment import Deployment, connected
from tests.support.usage import read_on, sums
from tests.support.waiting import eventually


async def test_reports_come_from_the_standby_and_say_how_fresh_they_are(tmp_path, postgres_bin):
    here, there = tmp_path / "primary", tmp_path / "standby/postgres"
    here.mkdir()
    there.mkdir(mode=0o700, parents=True)
    with running_postgres(here, postgres_bin) as primary:
        deployment = await Deployment.create(primary, frozen_at=None)
        shutil.copy(here / "postgres/passwords.json", there)
        copy = ["-d", primary.superuser_url(), "-D", there / "data", "--checkpoint=fast", "-R"]
        subprocess.run([postgres_bin / "pg_basebackup", *copy, "--no-sync"], check=True)
        with ExitStack() as standing_by:
            standby = standing_by.enter_context(running_postgres(there.parent, postgres_bin))
            url = deployment.runtime_url.replace(f":{primary.port}/", f":{standby.port}/")
            async with deployment.server(reports_database_url=url) as api:
                tenant = await api.new_tenant()
                await read_while_it_lags(api, deployment, standby, tenant)

                standing_by.close()
                with fails("UNAVAILABLE"):
                    await sums(api, tenant, "api_calls")
                assert (await api.consume(tenant, api_calls=1)).allowed


async def read_while_it_lags(api, deployment, standby, tenant):
    async def is_replayed():
        primary = deployment.postgres.superuser_url()
        async with connected(primary) as writer, connected(standby.superuser_url()) as reader:
            written = await writer.fetchval("SELECT pg_current_wal_flush_lsn()")
            return await reader.fetchval("SELECT pg_last_wal_replay_lsn() >= $1", written)

    async def replay(action):
        async with connected(standby.superuser_url()) as superuser:
            await superuser.execute(f"SELECT pg_wal_replay_{action}()")
            state = "SELECT pg_get_wal_replay_pause_state() <> 'pause requested'"
            await eventually(lambda: superuser.fetchval(state))

    async def add_up():
        async with deployment.database() as database:
            await sum_usage(database)
        await eventually(is_replayed)

    await api.consume(tenant, "first", api_calls=1)
    await add_up()
    await replay("pause")
    paused_at = datetime.now(UTC)
    await api.consume(tenant, "second", api_calls=10)

    answer = await api.QueryUsage(tenant_id=tenant, dimension="api_calls")
    assert (answer.rows[0].quantity, when(answer.as_of) < paused_at) == ("1", True)
    (first,), cursor = await read_on(api)
    assert first.idempotency_key == "first"
    assert when((await api.ReadLedger(cursor=cursor)).as_of) < paused_at

    await replay("resume")
    await add_up()
    answer = await api.QueryUsage(tenant_id=tenant, dimension="api_calls")
    assert (answer.rows[0].quantity, when(answer.as_of) > paused_at) == ("11", True)
    assert [entry.idempotency_key for entry in (await read_on(api, cursor))[0]] == ["second"]
