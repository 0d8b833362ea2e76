"""This release against the databases of others, and a made-up next release against this one's."""

import asyncio
import shutil
from contextlib import contextmanager

import pytest
from alembic.script import ScriptDirectory

from quotum.base.db import revision
from quotum.base.db.revision import SCHEMA_REVISION, require_schema, wait_while_served
from quotum.base.errors import Refused
from quotum.base.schema import migrate as migrating
from quotum.base.schema.migrate import MIGRATIONS, migrate
from quotum.base.settings import Environment
from tests.support.deployment import CATALOG
from tests.support.processes import quotum, running

THIS, NEXT = SCHEMA_REVISION, f"{int(SCHEMA_REVISION) + 1:04}"
NEXT_MIGRATION = f"""
from alembic import op
revision, down_revision = "{NEXT}", "{THIS}"
def upgrade():
    op.execute("ALTER TABLE quotum.tenants ADD COLUMN nickname text")
"""
NEXT_ROUTINE = """
    CREATE OR REPLACE FUNCTION quotum.batch_identifier(window_reference text, reissues integer)
    RETURNS text LANGUAGE sql IMMUTABLE RETURN 'of the next release'
"""


@contextmanager
def next_release(folder, serves):
    """Within it, this process is a release with one more column and one changed function."""
    migrations = shutil.copytree(MIGRATIONS, folder / "migrations")
    (migrations / f"versions/{NEXT}_nicknames.py").write_text(NEXT_MIGRATION)
    (folder / "routine.sql").write_text(NEXT_ROUTINE)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(revision, "SCHEMA_REVISION", NEXT)
        patch.setattr(revision, "OLDEST_SERVED_REVISION", serves)
        patch.setattr(migrating, "MIGRATIONS", migrations)
        patch.setattr(migrating, "ROUTINES", (*migrating.ROUTINES, folder / "routine.sql"))
        yield


async def record(owner, tables, routines, oldest_served):
    await owner.execute(
        f"UPDATE quotum.alembic_version SET version_num = '{tables}'; UPDATE quotum.deployment"
        f" SET routines_revision = '{routines}', oldest_served_revision = '{oldest_served}'"
    )


async def verdict(attempt):
    try:
        await attempt
    except Refused as error:
        return error.reason
    return "served"


def test_the_code_names_its_newest_migration():
    assert ScriptDirectory(str(MIGRATIONS)).get_current_head() == THIS
    assert revision.OLDEST_SERVED_REVISION <= THIS


@pytest.mark.parametrize(
    ("tables", "routines", "oldest_served", "expected"),
    [
        (THIS, THIS, THIS, "served"),
        (NEXT, NEXT, THIS, "served"),
        (NEXT, NEXT, NEXT, "SCHEMA_TOO_NEW"),
        (NEXT, THIS, THIS, "SCHEMA_TOO_NEW"),
        (THIS, NEXT, THIS, "SCHEMA_TOO_NEW"),
        (THIS, "0000", "0000", "SCHEMA_TOO_OLD"),
        ("0000", "0000", "0000", "SCHEMA_TOO_OLD"),
    ],
)
async def test_a_release_works_only_on_a_schema_that_serves_it(
    deployment, owner, tables, routines, oldest_served, expected
):
    await record(owner, tables, routines, oldest_served)

    assert await verdict(require_schema(deployment.runtime_url)) == expected


@pytest.mark.parametrize(
    "command",
    [
        ["serve", "--grpc-port", "0", "--http-port", "0"],
        ["worker"],
        ["migrate"],
        ["guard", "list"],
        ["catalog", "apply", CATALOG],
    ],
    ids=lambda command: command[0],
)
async def test_each_way_in_refuses_a_schema_that_is_too_new(deployment, owner, redis_url, command):
    await record(owner, NEXT, NEXT, NEXT)

    finished = await quotum(*command, env=deployment.env | {"QUOTUM_REDIS_URL": redis_url})

    finished.refused("too new", f"revision {NEXT}", "Upgrade Quotum")


async def test_running_replicas_end_when_the_schema_stops_serving_them(
    deployment, owner, redis_url
):
    env = deployment.env | {"QUOTUM_REDIS_URL": redis_url}
    async with (
        running("serve", "--grpc-port", "0", "--http-port", "0", env=env, forked=True) as server,
        running("worker", env=env, forked=True) as worker,
    ):
        await server.until(lambda: "serving" in server.stderr)
        await worker.until(lambda: "working" in worker.stderr)

        await record(owner, NEXT, NEXT, NEXT)

        for process in (server, worker):
            (await process.finished(60)).refused("too new")


async def test_a_rolling_upgrade_and_its_rollback(deployment, api, owner, tmp_path, monkeypatch):
    def migration(environment=Environment.DEVELOPMENT):
        return migrate(deployment.owner_url, deployment.runtime_url, environment)

    tenant = await api.new_tenant()
    await api.consume(tenant, api_calls=1)
    with next_release(tmp_path, serves=THIS):
        assert await verdict(require_schema(deployment.runtime_url)) == "SCHEMA_TOO_OLD"
        await migration()
        assert await verdict(require_schema(deployment.runtime_url)) == "served"

    monkeypatch.setattr(revision, "CHECK_EVERY_SECONDS", 0)
    waiting = asyncio.create_task(
        wait_while_served(deployment.runtime_url, stop := asyncio.Event())
    )
    assert (await api.consume(tenant, api_calls=1)).quotas[0].used == 2
    async with deployment.server() as restarted:
        assert (await restarted.consume(tenant, api_calls=1)).quotas[0].used == 3
    assert await verdict(migration()) == "served"
    assert await verdict(migration(Environment.PRODUCTION)) == "SCHEMA_TOO_NEW"
    assert await owner.fetchval("SELECT quotum.batch_identifier('', 0)") == "of the next release"
    assert not waiting.done()
    stop.set()
    await waiting
