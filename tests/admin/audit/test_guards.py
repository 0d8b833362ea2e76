import shlex

import pytest

from quotum.admin.audit.model import P0, Status
from tests.support.pricing import price_list

INSTALL = """
    SELECT quotum.install_guard('public."My projects"', 'tenant', 'projects', 'size > 0')
"""


@pytest.fixture
async def guarded(api, rehearsal):
    await api.new_tenant(id="acme")
    await rehearsal.execute(
        f"""
        SET LOCAL ROLE quotum_owner;
        CREATE TABLE "My projects" (tenant text, size integer) PARTITION BY RANGE (size);
        CREATE TABLE small PARTITION OF "My projects" FOR VALUES FROM (0) TO (10);
        CREATE TABLE large PARTITION OF "My projects" FOR VALUES FROM (10) TO (99);
        {INSTALL};
        INSERT INTO "My projects" VALUES ('acme', 1), ('acme', 50), ('acme', 0);
        RESET ROLE
        """
    )
    return await rehearsal.fetchval("SELECT 'quotum_guard_' || id FROM quotum.guards")


async def test_without_guards_their_checks_do_not_apply(rehearsal):
    for check in ("enforcement.guards", "enforcement.guarded_rows"):
        assert (await rehearsal.check(check)).status is Status.NOT_APPLICABLE


async def test_a_guard_that_is_off_in_any_way_is_found(rehearsal, guarded):
    number = guarded.rpartition("_")[2]
    await rehearsal.passes("enforcement.guards", has_owner=False)
    for breakage, words in [
        (f"ALTER TABLE large DISABLE TRIGGER {guarded}_2_insert", "on public.large is missing"),
        (f"ALTER TABLE small ENABLE REPLICA TRIGGER {guarded}_3_close", "on public.small"),
        (f"ALTER TABLE small DISABLE TRIGGER {guarded}_partition", "on public.small"),
        (
            f"CREATE OR REPLACE TRIGGER {guarded}_3_close AFTER DELETE ON large"
            f" EXECUTE FUNCTION quotum.guard_closes({number});"
            f"ALTER TABLE large ENABLE ALWAYS TRIGGER {guarded}_3_close",
            "on public.large was changed",
        ),
        (
            f"CREATE OR REPLACE FUNCTION quotum.sum_for_guard_{number}() RETURNS trigger"
            " LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'",
            "function that sums",
        ),
        ('CREATE TABLE rest PARTITION OF "My projects" DEFAULT', "on public.rest"),
        ('ALTER TABLE "My projects" RENAME tenant TO owner', "column tenant was renamed"),
        ("UPDATE quotum.dimensions SET is_guarded = false", "is not marked"),
        ("DELETE FROM quotum.guards", "has no guard"),
    ]:
        await rehearsal.execute(f"SAVEPOINT whole; {breakage}")
        found = await rehearsal.finds("enforcement.guards", words, has_owner=False)
        assert (found.priority, found.count) == (P0, 1), breakage
        await rehearsal.execute("ROLLBACK TO whole")


async def test_a_guard_whose_table_was_dropped_is_found_and_the_command_given_removes_it(
    rehearsal, guarded
):
    await rehearsal.execute('DROP TABLE "My projects"')

    [command] = (await rehearsal.finds("enforcement.guards", "its table is gone")).commands

    assert command.startswith("quotum guard remove --table")
    await rehearsal.execute("SELECT quotum.remove_guard($1, $2)", *shlex.split(command)[4::2])
    assert (await rehearsal.check("enforcement.guards")).status is Status.NOT_APPLICABLE


async def test_rows_written_past_a_guard_are_found_and_the_command_given_counts_them(
    rehearsal, guarded
):
    await rehearsal.passes("enforcement.guarded_rows")
    await rehearsal.execute(
        "ALTER TABLE small DISABLE TRIGGER USER; INSERT INTO small VALUES ('acme', 2), ('acme', 3)"
    )

    await rehearsal.finds("enforcement.guarded_rows", "the counter is 2, and the rows make 4")
    unprivileged = await rehearsal.check("enforcement.guarded_rows", has_owner=False)
    assert unprivileged.status is Status.NOT_RUN
    assert "QUOTUM_OWNER_DATABASE_URL" in unprivileged.reason

    [command] = (await rehearsal.finds("enforcement.guards")).commands
    install = "SELECT quotum.install_guard($1, $3, $2, $4)"
    await rehearsal.execute(install, *shlex.split(command)[4::2])
    for check in ("enforcement.guards", "enforcement.guarded_rows", "enforcement.counters"):
        await rehearsal.passes(check)


async def test_a_guard_with_an_entity_column_is_audited_for_each_entity(deployment, api, rehearsal):
    await deployment.apply(price_list())
    await api.new_tenant(id="acme")
    await rehearsal.execute(
        """
        SET LOCAL ROLE quotum_owner;
        CREATE TABLE boards (tenant text, place text);
        SELECT quotum.install_guard(
            'boards', 'tenant', 'projects', entity_columns => '{"workspace": "place"}'
        );
        INSERT INTO boards VALUES ('acme', 'design'), ('acme', NULL);
        RESET ROLE
        """
    )
    for check in ("enforcement.guards", "enforcement.guarded_rows", "enforcement.counters"):
        await rehearsal.passes(check)

    await rehearsal.execute(
        "ALTER TABLE boards DISABLE TRIGGER USER; UPDATE boards SET place = 'x'"
    )
    await rehearsal.finds("enforcement.guarded_rows", "(workspace_projects of 'x')")
    [command] = (await rehearsal.finds("enforcement.guards")).commands
    assert command.endswith("--entity-column workspace=place")
