"""Guards while the tables, the tenants and the database around them change."""

import asyncio
import subprocess

import pytest

from quotum.limits.guards import managing
from tests.support.deployment import connected
from tests.support.guards import UNKNOWN_TENANT, counts, insert, install, refused
from tests.support.waiting import eventually

pytestmark = pytest.mark.usefixtures("projects")

BOARDS = """
    CREATE TABLE boards (tenant text, kind integer DEFAULT 0) PARTITION BY LIST (kind);
    CREATE TABLE boards_0 PARTITION OF boards FOR VALUES IN (0);
"""


async def test_a_snapshot_older_than_the_guard_is_told_to_retry(app, owner):
    await owner.execute(BOARDS)
    new_partition = "CREATE TABLE boards_1 PARTITION OF boards FOR VALUES IN (1)"

    for change, write in (
        ("SELECT", "INSERT INTO boards VALUES ('a', 0)"),
        (new_partition, "INSERT INTO boards_1 VALUES ('a', 1)"),
    ):
        with refused("40001"):
            async with app.transaction(isolation="repeatable_read"):
                await app.execute("SELECT")
                await owner.execute(change)
                await install(owner, "boards")
                await app.execute(write)
        await app.execute(write)

    await owner.execute("ALTER TABLE boards DETACH PARTITION boards_0")
    await app.execute(f"BEGIN ISOLATION LEVEL SERIALIZABLE; {insert('a', table='boards_0')}; END")
    await install(owner, "boards")
    assert await counts(owner) == {"a": 1}


async def test_a_guarded_table_that_becomes_a_partition_is_reported_then_counted_once(owner):
    await owner.execute(
        f"""
        {insert("a")};
        CREATE TABLE every (LIKE projects) PARTITION BY RANGE (id);
        ALTER TABLE projects ALTER id DROP IDENTITY;
        ALTER TABLE every ATTACH PARTITION projects DEFAULT
        """
    )
    [guard] = await managing.list_guards(owner)
    assert "parent" in (guard.trouble or "")

    await install(owner, "every")
    await owner.execute("INSERT INTO projects (id, tenant) VALUES (1, 'a')")

    assert await counts(owner) == {"a": 2}
    assert [each.trouble for each in await managing.list_guards(owner)] == [None]


async def test_ids_that_a_collation_holds_equal_are_counted_apart(api, owner):
    if not await owner.fetchval("SELECT true FROM pg_collation WHERE collprovider = 'i'"):
        pytest.skip("this Postgres was built without ICU, so it has no such collation")
    await api.new_tenant(id="A")
    await owner.execute(
        """
        CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = off);
        CREATE TABLE boards (tenant text COLLATE caseless)
        """
    )
    await install(owner, "boards")

    await owner.execute(insert("a", "A", table="boards"))
    assert await counts(owner) == {"a": 1, "A": 1}
    await owner.execute("UPDATE boards SET tenant = 'A'")
    assert await counts(owner) == {"A": 2}


async def test_rows_of_unknown_ids_are_given_back_in_order_of_id(deployment, owner, superuser):
    await owner.execute("CREATE TABLE old AS SELECT generate_series(10, 40) AS tenant")
    await install(owner, "old")

    async with connected(deployment.owner_url) as first, first.transaction():
        await first.execute("SELECT FROM quotum.unclaimed_usage WHERE tenant_id = '10' FOR UPDATE")
        deleting = asyncio.create_task(owner.execute("DELETE FROM old"))
        await eventually(lambda: first.fetchval("SELECT true FROM pg_locks WHERE NOT granted"))
        free = await superuser.fetch("SELECT FROM quotum.unclaimed_usage FOR UPDATE SKIP LOCKED")
    await deleting

    assert len(free) == 30
    assert await counts(owner) == {}


async def test_an_erased_tenants_rows_are_no_fault_and_can_only_go(app, owner):
    await app.execute(insert("a", "a", "b"))
    await owner.execute("SELECT quotum.erase_tenant('a')")

    assert await counts(owner) == {"b": 1}
    await managing.repair(owner, "projects")
    assert await managing.excesses(owner, "projects") == []
    with refused(UNKNOWN_TENANT):
        await app.execute(insert("a"))
    await app.execute("DELETE FROM projects")
    assert await counts(owner) == {}


async def test_a_restored_dump_is_guarded_as_before(deployment, owner, superuser, postgres_bin):
    await owner.execute(BOARDS)
    await install(owner, "boards")
    await owner.execute(f"{insert('a', 'a')}; {insert('a', table='boards')}")
    await superuser.execute("CREATE DATABASE restored_guards TEMPLATE template0")
    url = deployment.superuser_url.rpartition("/")[0] + "/restored_guards"

    dump = subprocess.check_output([postgres_bin / "pg_dump", "-Fc", deployment.superuser_url])
    subprocess.run([postgres_bin / "pg_restore", "-1", "-d", url], input=dump, check=True)

    async with connected(url) as restored:
        assert await managing.list_guards(restored) == await managing.list_guards(owner)
        with refused():
            await restored.execute(insert("a", table="boards_0"))
        await restored.execute("DELETE FROM projects")
        assert await counts(restored) == {"a": 1}
