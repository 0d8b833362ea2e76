import asyncio
from contextlib import AsyncExitStack

import pytest

from tests.support.deployment import connected
from tests.support.guards import NEW_PARTITION, UNKNOWN_TENANT, counts, insert, install, refused

pytestmark = pytest.mark.usefixtures("projects")

FULL = "INSERT INTO projects (id, tenant) SELECT n, CASE WHEN n <= 3 THEN 'a' ELSE 'b' END"
FULL += " FROM generate_series(1, 6) AS n"


async def test_twenty_inserts_at_once_leave_three_rows(deployment, owner):
    async with AsyncExitStack() as stack:
        url = deployment.owner_url
        sessions = [await stack.enter_async_context(connected(url)) for _ in range(20)]
        ends = await asyncio.gather(
            *(each.execute(insert("a")) for each in sessions), return_exceptions=True
        )

    assert sorted(getattr(end, "sqlstate", "") for end in ends) == [""] * 3 + ["QT010"] * 17
    assert await counts(owner) == {"a": 3}


async def test_a_copy_of_four_rows_is_refused_whole_with_what_an_upgrade_dialog_needs(app, owner):
    with refused() as detail:
        await app.copy_records_to_table("projects", columns=["tenant"], records=zip("aaaab"))

    assert detail == {
        "tenant_id": "a",
        "dimension": "projects",
        "reason": "limit_exceeded",
        "used": 0,
        "requested": 4,
        "limit": 3,
        "upgrade_plan": "pro",
        "payment_required": False,
    }
    assert await counts(owner) == {}


async def test_a_statement_with_no_net_effect_passes_at_the_limit_and_moves_nothing(app, owner):
    await app.execute(FULL)
    entries = await owner.fetchval("SELECT count(*) FROM quotum.ledger")

    for statement in (
        "INSERT INTO projects (id, tenant) VALUES (1, 'a') ON CONFLICT DO NOTHING",
        "UPDATE projects SET tenant = translate(tenant, 'ab', 'ba')",
        "UPDATE projects SET tenant = translate(tenant, 'ab', 'ba') WHERE id IN (1, 4)",
        "INSERT INTO projects (id, tenant) VALUES (1, 'a'), (7, 'a')"
        " ON CONFLICT (id) DO UPDATE SET deleted_at = now()",
        "WITH gone AS (DELETE FROM projects WHERE id = 7) " + insert("a"),
        "WITH made AS (" + insert("b") + ") DELETE FROM projects WHERE id = 2",
        "MERGE INTO projects USING (VALUES (3), (8)) AS given (n) ON id = n"
        " WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT (id, tenant) VALUES (n, 'b')",
        "INSERT INTO projects (tenant, deleted_at) VALUES (NULL, NULL), ('a', now())",
        "SET CONSTRAINTS ALL IMMEDIATE;"
        " WITH gone AS (DELETE FROM projects WHERE id = 8) " + insert("b"),
        "SET CONSTRAINTS ALL IMMEDIATE;"
        " WITH made AS (" + insert("b") + ") DELETE FROM projects WHERE id = 4",
    ):
        await app.execute(statement)

    assert await counts(owner) == {"a": 3, "b": 3}
    assert await owner.fetchval("SELECT count(*) FROM quotum.ledger") == entries


async def test_no_kind_of_statement_or_session_passes_the_limit(app, owner, superuser):
    await app.execute(FULL)
    await app.execute("UPDATE projects SET deleted_at = now() WHERE id = 1")
    await app.execute(insert("a"))
    await superuser.execute("SET session_replication_role = replica")

    for session in (app, owner, superuser):
        for statement in (
            insert("a"),
            "UPDATE projects SET deleted_at = NULL",
            "UPDATE projects SET tenant = 'a' WHERE id = 4",
            "INSERT INTO projects (id) VALUES (1) ON CONFLICT (id) DO UPDATE SET deleted_at = NULL",
            "MERGE INTO projects USING (SELECT) AS one ON false"
            " WHEN NOT MATCHED THEN INSERT (tenant) VALUES ('a')",
            "WITH gone AS (DELETE FROM projects WHERE id = 2) " + insert("a", "a"),
            "SET LOCAL quotum.open_parts = '.'; " + insert("a"),
            "SET LOCAL quotum.open_parts = '.'; " + insert("a") + "; RESET quotum.has_parts",
            'SET LOCAL quotum.guarded_changes = \'[{"tenant": "a", "change": -3}]\'; '
            + insert("a"),
        ):
            with refused():
                await session.execute(statement)
        with refused(UNKNOWN_TENANT):
            await session.execute(insert("nobody"))

    assert await counts(owner) == {"a": 3, "b": 3}


async def test_a_rollback_gives_the_units_back(app, owner):
    await app.execute(f"BEGIN; {insert('a')}; SAVEPOINT s; {insert('a', 'a')}; ROLLBACK TO s; END")
    await app.execute(f"BEGIN; {insert('b', 'b')}; ROLLBACK")

    assert await counts(owner) == {"a": 1}


async def test_partitions_cascades_and_truncation_are_counted(app, owner):
    await owner.execute(
        """
        CREATE TABLE boards (
            tenant text,
            kind integer DEFAULT 0,
            project integer REFERENCES projects ON DELETE CASCADE
        ) PARTITION BY LIST (kind);
        CREATE TABLE boards_0 PARTITION OF boards FOR VALUES IN (0);
        CREATE TABLE boards_1 PARTITION OF boards FOR VALUES IN (1) PARTITION BY LIST (tenant);
        CREATE TABLE boards_1a PARTITION OF boards_1 DEFAULT;
        """
    )
    await install(owner, "boards")
    await owner.execute(
        f"REVOKE ALL ON boards_1, boards_1a FROM {await app.fetchval('SELECT current_user::text')}"
    )
    await app.execute("INSERT INTO projects (id, tenant) VALUES (1, 'a')")
    await app.execute("INSERT INTO boards_0 VALUES ('a', 0, 1), ('a', 0, 1), ('b', 0, NULL)")
    with refused():
        await owner.execute("INSERT INTO boards_1a VALUES ('a', 1)")
    await app.execute("UPDATE boards SET kind = 1 WHERE tenant = 'a'")
    assert await counts(owner) == {"a": 3, "b": 1}

    await app.execute("DELETE FROM projects")
    await app.execute("INSERT INTO boards VALUES ('a', 1), ('b', 1)")
    await app.execute("TRUNCATE boards_0")
    assert await counts(owner) == {"a": 1, "b": 1}
    await app.execute("TRUNCATE boards")
    assert await counts(owner) == {}
    await owner.execute(f"{insert('a')}; {insert('b', table='boards')}; TRUNCATE projects CASCADE")
    assert await counts(owner) == {}

    await owner.execute("CREATE TABLE boards_2 PARTITION OF boards FOR VALUES IN (2)")
    await app.execute("INSERT INTO boards VALUES ('a', 2)")
    with refused(NEW_PARTITION):
        await app.execute("INSERT INTO boards_2 VALUES ('a', 2)")
    await app.execute(f"{insert('a')}; INSERT INTO boards VALUES ('a', 0); TRUNCATE boards")
    assert await counts(owner) == {"a": 1}
    await install(owner, "boards")
    await app.execute("INSERT INTO boards_2 VALUES ('a', 2)")
    await owner.execute("ALTER TABLE boards DETACH PARTITION boards_0")
    await app.execute("INSERT INTO boards_0 SELECT 'a' FROM generate_series(1, 5)")
    assert await counts(owner) == {"a": 2}


async def test_an_old_snapshot_cannot_truncate_rows_that_it_does_not_see(app, owner):
    await app.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
    await owner.execute(insert("a"))

    with refused("40001"):
        await app.execute("TRUNCATE projects")


async def test_amounts_are_summed_and_a_negative_one_makes_no_room(api, app, owner):
    await api.subscribe("a", "pro")
    await install(owner, "projects", dimension="seats", amount_column="size")

    await app.execute("INSERT INTO projects (tenant, size) VALUES ('a', 6), ('a', -9), ('a', NULL)")
    with refused() as detail:
        await app.execute("UPDATE projects SET size = 5 WHERE size IS NULL")
    await app.execute("UPDATE projects SET size = size + 4")

    assert (detail["dimension"], detail["used"], detail["requested"]) == ("seats", 6, 5)
    assert (await counts(owner, "seats"), await counts(owner)) == ({"a": 10}, {"a": 3})


async def test_a_merge_that_inserts_and_then_updates_a_partitioned_table_is_exact(api, owner):
    await owner.execute(
        """
        CREATE TABLE boards (id integer, tenant text) PARTITION BY LIST (id);
        CREATE TABLE boards_all PARTITION OF boards DEFAULT;
        INSERT INTO boards VALUES (2, 'a'), (3, 'a')
        """
    )
    await install(owner, "boards")

    await owner.execute(
        """
        SET enable_hashjoin = off; SET enable_mergejoin = off; -- So that the insert comes first.
        MERGE INTO boards USING (VALUES (1, NULL), (2, 'b'), (3, 'b')) AS given (n, who) ON id = n
        WHEN MATCHED THEN UPDATE SET tenant = who WHEN NOT MATCHED THEN INSERT VALUES (n, who)
        """
    )

    assert await counts(owner) == {"b": 2}
