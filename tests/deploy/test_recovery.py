"""Servers and workers follow the primary, unaided."""

import asyncio
import shutil
import subprocess
from contextlib import asynccontextmanager

import pytest

from quotum.dev.postgres import running_postgres
from tests.deploy.installation import installed
from tests.support.api import fails
from tests.support.deployment import Deployment, connected
from tests.support.pgbouncer import pooling
from tests.support.processes import frozen, quotum
from tests.support.proxy import proxying
from tests.support.waiting import eventually, within


@pytest.fixture(scope="module")
async def pair(tmp_path_factory, postgres_bin):
    """A deployment, and a standby that was copied from it and hears nothing more."""
    here, there = tmp_path_factory.mktemp("primary"), tmp_path_factory.mktemp("standby")
    with running_postgres(here, postgres_bin) as primary:
        deployment = await Deployment.create(primary)
        (there / "postgres").mkdir(mode=0o700)
        shutil.copy(here / "postgres/passwords.json", there / "postgres")
        data = there / "postgres/data"
        copy = ["-d", primary.superuser_url(), "-D", data, "--checkpoint=fast", "--no-sync"]
        subprocess.run([postgres_bin / "pg_basebackup", *copy], check=True)
        (data / "standby.signal").touch()
        with running_postgres(there, postgres_bin) as standby:
            yield deployment, f"127.0.0.1:{primary.port}", f"127.0.0.1:{standby.port}"


def joining(deployment, url, redis_url):
    return deployment.env | {"QUOTUM_DATABASE_URL": url, "QUOTUM_REDIS_URL": redis_url}


@asynccontextmanager
async def read_only(deployment, scope):
    async with connected(deployment.postgres.superuser_url()) as superuser:
        target = "SYSTEM" if scope == "cluster" else f"DATABASE {deployment.name}"
        await superuser.execute(f"ALTER {target} SET default_transaction_read_only = on")
        await superuser.execute("SELECT pg_reload_conf()")
        if scope == "new sessions":
            await superuser.execute(
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = $1",
                deployment.name,
            )
        try:
            yield
        finally:
            await superuser.execute(f"ALTER {target} RESET default_transaction_read_only")
            await superuser.execute("SELECT pg_reload_conf()")


async def is_refused_throughout(quotum):
    await within(5, lambda: quotum.reports(is_up=False))
    for _ in range(4):
        with fails("UNAVAILABLE"):
            await quotum.api.GetEntitlements(tenant_id="acme")
        await asyncio.sleep(0.3)
    assert await quotum.reports(is_up=False)


@pytest.mark.parametrize("options", ["", "?target_session_attrs=read-write"])
async def test_a_read_only_spell_or_a_standby_is_reported_and_passes(pair, redis_url, options):
    deployment, primary, standby = pair
    async with proxying(primary) as address:
        url = deployment.runtime_url.replace(primary, address.address) + options
        async with installed(joining(deployment, url, redis_url), deployment.admin_key) as quotum:
            await quotum.works()
            for scope in ("cluster", "new sessions"):
                async with read_only(deployment, scope):
                    await is_refused_throughout(quotum)
                await quotum.works()

            address.target = standby
            address.cut()
            await is_refused_throughout(quotum)
            address.target = primary
            await quotum.works()


async def test_a_pooler_keeps_no_session_from_a_read_only_spell(pair, redis_url):
    deployment, _, _ = pair
    async with pooling(deployment.runtime_url) as pooler:
        env = joining(deployment, pooler.url(deployment.runtime_url), redis_url)
        env["QUOTUM_PREPARED_STATEMENTS"] = "false"
        async with installed(env, deployment.admin_key) as quotum:
            async with read_only(deployment, "new sessions"):
                await is_refused_throughout(quotum)
            await quotum.works()


async def test_of_several_hosts_the_one_that_can_write_is_used(pair, redis_url):
    deployment, primary, standby = pair
    async with proxying(standby) as first, proxying(primary) as second, proxying(primary) as silent:
        hosts = f"{silent.address},{first.address},{second.address}"
        url = deployment.runtime_url.replace(primary, hosts) + "?connect_timeout=2"
        with silent.holding_answers():
            env = joining(deployment, url, redis_url)
            async with installed(env, deployment.admin_key) as quotum:
                await quotum.works()
                first.target = primary
                second.go_away()
                await quotum.works()


async def test_on_a_standby_a_command_reads_and_all_else_says_why_not(pair, redis_url):
    deployment, primary, standby = pair
    env = {name: value.replace(primary, standby) for name, value in deployment.env.items()}
    env["QUOTUM_REDIS_URL"] = redis_url

    assert "admin" in (await quotum("key", "list", env=env)).succeeded()
    for command in ("serve", "worker", "migrate", "key create --scope read"):
        output = (await quotum(*command.split(), env=env)).refused("standby", "Name the primary")
        assert output.count("\n") == 1


async def test_one_failed_check_drops_no_other_connection(pair, monkeypatch):
    monkeypatch.setattr("quotum.base.db.watchdog.CHECK_TIMEOUT_SECONDS", 2)
    deployment, _, _ = pair
    sessions = "SELECT array_agg(pid) FROM pg_stat_activity WHERE usename = 'quotum_runtime'"
    async with deployment.server() as api, connected(deployment.superuser_url) as superuser:
        await api.consume(await api.new_tenant("pro"), api_calls=1)
        reports = asyncio.Queue()
        api.replica.backend.watchdog.listeners.append(reports.put)
        checker = await eventually(
            lambda: superuser.fetchval(f"{sessions} AND query LIKE '%pg_terminate_backend%'")
        )
        others = set(await superuser.fetchval(sessions)) - {checker[0]}
        since = await superuser.fetchval("SELECT now()")

        with frozen(checker[0]):
            # Its check times out, and then it connects anew.
            await eventually(
                lambda: superuser.fetchval(f"{sessions} AND backend_start > $1", since)
            )

        assert others <= set(await superuser.fetchval(sessions))
        assert reports.empty()
