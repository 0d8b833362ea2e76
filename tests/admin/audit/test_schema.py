"""Each way of weakening the database itself is found, and the finding's SQL mends it."""

import pytest

from quotum.admin.audit import release
from quotum.admin.audit.model import P0, P1, P2
from quotum.base.schema.scripts import ROUTINES
from tests.admin.audit.rehearsing import checked, disk_safety, finding

pytestmark = pytest.mark.usefixtures("safe_disk")

DOES_NOTHING = "RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'"

MENDED_BY_SQL = {
    "enforcement.barrier": [
        ("ALTER TABLE quotum.counters DISABLE TRIGGER barrier", "is disabled"),
        ("ALTER TABLE quotum.counters ENABLE REPLICA TRIGGER barrier", "only on a replica"),
        ("ALTER TABLE quotum.counters ENABLE TRIGGER barrier", "skipped in replica mode"),
        ("ALTER ROLE quotum_owner SET quotum.is_guarding = on", "on for ROLE quotum_owner"),
    ],
    "enforcement.triggers": [
        ("ALTER TABLE quotum.plan_limits DISABLE TRIGGER revision", "revision on quotum.plan_lim"),
        ("ALTER TABLE quotum.billing_events DISABLE TRIGGER queue_work", "queue_work"),
        ("ALTER TABLE quotum.attempts DISABLE TRIGGER ALL", "attempts_job_id_fkey is not checked"),
    ],
    "enforcement.additions": [
        (
            "CREATE TRIGGER skim BEFORE UPDATE ON quotum.counters"
            " FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger()",
            "skim ON quotum.counters",
        ),
        ("CREATE RULE mute AS ON INSERT TO quotum.billing_events DO INSTEAD NOTHING", "mute"),
        (
            "CREATE FUNCTION quotum.lend(n int) RETURNS int SECURITY DEFINER RETURN n",
            "lend(integer)",
        ),
        ("CREATE FUNCTION quotum.prune() RETURNS int SECURITY DEFINER RETURN 1", "prune()"),
    ],
    "enforcement.privileges": [
        ("GRANT EXECUTE ON FUNCTION quotum.set_usage TO PUBLIC", "PUBLIC can run quotum.set_usage"),
        (
            "CREATE ROLE crew ROLE quotum_runtime; GRANT TRUNCATE ON quotum.outbox TO crew",
            "crew has TRUNCATE",
        ),
    ],
    "isolation.policies": [
        ("ALTER TABLE quotum.ledger DISABLE ROW LEVEL SECURITY", "off on quotum.ledger"),
        ("DROP POLICY bound_tenant ON quotum.tenants", "quotum.tenants is missing"),
        ("ALTER POLICY bound_tenant ON quotum.orders USING (true)", "quotum.orders was changed"),
        ("ALTER POLICY bound_tenant ON quotum.orders WITH CHECK (true)", "was changed"),
        ('CREATE POLICY "for all" ON quotum.grants USING (true)', '"for all" was added'),
    ],
    "event_log.append_only": [
        ("ALTER TABLE quotum.billing_events DISABLE TRIGGER append_only", "is disabled"),
        ("ALTER ROLE ALL SET quotum.is_pruning = on", "is_pruning is on for ROLE ALL"),
    ],
    "durability.disk": [("ALTER TABLE quotum.draws SET UNLOGGED", "quotum.draws is unlogged")],
}
MENDED_BY_MIGRATING = {
    "deployment.usable": [("REVOKE ALL ON quotum.ledger FROM quotum_runtime", "not read")],
    "enforcement.privileges": [
        ("GRANT UPDATE ON quotum.counters TO quotum_runtime", "UPDATE ON quotum.counters"),
        ("GRANT UPDATE (remaining) ON quotum.grants TO quotum_runtime", "UPDATE (remaining)"),
        ("GRANT UPDATE ON quotum.deployment TO quotum_runtime", "UPDATE ON quotum.deployment"),
        ("GRANT DELETE ON quotum.billing_events TO quotum_runtime", "DELETE"),
        ("GRANT SELECT ON quotum.tenants TO PUBLIC", "PUBLIC has SELECT"),
        ("GRANT ALL ON ALL TABLES IN SCHEMA quotum TO quotum_runtime", "TRIGGER, TRUNCATE"),
    ],
    "enforcement.barrier": [
        ("DROP TRIGGER barrier ON quotum.counters", "is missing"),
        (
            "CREATE OR REPLACE TRIGGER barrier AFTER INSERT OR UPDATE ON quotum.counters"
            " FOR EACH ROW WHEN (false) EXECUTE FUNCTION quotum.refuse_usage_past_limit();"
            "ALTER TABLE quotum.counters ENABLE ALWAYS TRIGGER barrier",
            "WHEN (false)",
        ),
        (f"CREATE OR REPLACE FUNCTION quotum.refuse_usage_past_limit() {DOES_NOTHING}", "differs"),
    ],
    "enforcement.functions": [
        ("DROP FUNCTION quotum.denial", "quotum.denial is missing"),
        ("DROP PROCEDURE quotum.decide_in_lane", "quotum.decide_in_lane is missing"),
        ("ALTER FUNCTION quotum.post SECURITY DEFINER", "quotum.post differs"),
        ("ALTER FUNCTION quotum.decide RESET search_path", "quotum.decide differs"),
    ],
    "isolation.policies": [
        (
            "CREATE OR REPLACE FUNCTION quotum.may_reach(tenant text) RETURNS boolean RETURN true",
            "quotum.may_reach differs",
        )
    ],
    "event_log.append_only": [
        (
            "DROP FUNCTION quotum.refuse_event_change CASCADE",
            "append_only on quotum.billing_events",
        ),
        (f"CREATE OR REPLACE FUNCTION quotum.refuse_event_change() {DOES_NOTHING}", "differs"),
    ],
}


@pytest.mark.parametrize("check", MENDED_BY_SQL)
async def test_a_weakened_schema_is_found_and_the_sql_given_mends_it(rehearsal, check):
    for breakage, words in MENDED_BY_SQL[check]:
        await rehearsal.execute(breakage)

        found = await rehearsal.finds(check, words, has_owner=False)

        assert (found.priority, found.count) == (P1 if "additions" in check else P0, 1), breakage
        await rehearsal.mend(found)


@pytest.mark.parametrize("check", MENDED_BY_MIGRATING)
async def test_a_dropped_or_replaced_definition_is_found(rehearsal, check):
    for breakage, words in MENDED_BY_MIGRATING[check]:
        await rehearsal.execute(f"SAVEPOINT whole; {breakage}")

        found = await rehearsal.finds(check, words, has_owner=False)

        assert (found.priority, found.commands) == (P0, ["quotum migrate"]), breakage
        await rehearsal.execute("ROLLBACK TO whole")


async def test_migrating_mends_every_definition(rehearsal):
    for cases in MENDED_BY_MIGRATING.values():
        for breakage, _ in reversed(cases):
            await rehearsal.execute(breakage)
    for breakage, _ in MENDED_BY_SQL["isolation.policies"][:-1]:  # An added one is the user's own.
        await rehearsal.execute(breakage)

    await rehearsal.execute("SET LOCAL quotum.runtime_role = quotum_runtime")
    await rehearsal.execute("SET LOCAL ROLE quotum_owner")
    for script in ROUTINES:
        await rehearsal.execute(script.read_text())

    for check in MENDED_BY_MIGRATING:
        await rehearsal.passes(check)


async def test_every_table_that_is_dropped_is_found(rehearsal):
    tables = await rehearsal.fetchval(
        "SELECT array_agg(tablename) FROM pg_tables"
        " WHERE schemaname = 'quotum' AND tablename <> 'alembic_version'"
    )
    assert {row["name"] for row in await release.recorded(rehearsal.site(), "table")} == set(tables)
    await rehearsal.execute("DROP TABLE quotum.ledger CASCADE")

    assert (await rehearsal.finds("deployment.usable", "quotum.ledger is missing")).priority is P0


async def test_the_owners_url_as_the_runtime_url_is_found(deployment):
    role, leak = await checked(
        deployment, "enforcement.runtime_role", "isolation.leak", database_url=deployment.owner_url
    )

    finding(role, "quotum_owner owns objects")
    finding(leak, "rows of quotum.api_keys")


async def test_sessions_that_skip_triggers_are_found(rehearsal):
    await rehearsal.execute("SET LOCAL session_replication_role = replica")

    await rehearsal.finds("enforcement.triggers", "session_replication_role is replica")


@pytest.mark.parametrize(
    ("breakage", "words"),
    [
        ("ALTER ROLE quotum_runtime SUPERUSER", "is a superuser"),
        ("ALTER ROLE quotum_runtime BYPASSRLS", "exempt from row security"),
        # From Postgres 16, the owner is a member of a role that it made.
        (
            "DELETE FROM pg_auth_members WHERE roleid = 'quotum_runtime'::regrole;"
            "GRANT quotum_owner TO quotum_runtime",
            "member of quotum_owner",
        ),
    ],
)
async def test_a_runtime_role_that_is_too_strong_is_found_and_so_is_its_leak(
    rehearsal, breakage, words
):
    await rehearsal.passes("isolation.leak")
    # A kept plan may remember whether row security applied. An audit has a new session.
    await rehearsal.execute(f"{breakage}; DISCARD PLANS")

    assert (await rehearsal.finds("enforcement.runtime_role", words)).priority is P0
    assert (await rehearsal.finds("isolation.leak", "rows of quotum.api_keys")).priority is P0


async def test_another_login_that_can_write_usage_is_found(rehearsal):
    await rehearsal.execute(
        "CREATE ROLE analyst LOGIN; GRANT SELECT ON quotum.counters TO analyst;"
        "CREATE ROLE fixer LOGIN; GRANT UPDATE ON quotum.counters TO fixer"
    )

    found = await rehearsal.finds("enforcement.other_roles", "fixer has UPDATE on quotum.counters")

    assert found.priority is P2
    assert "analyst" not in str(found.evidence)


async def test_a_policy_for_another_role_is_no_finding(rehearsal):
    await rehearsal.execute(
        "CREATE ROLE analyst; CREATE POLICY reports ON quotum.ledger TO analyst USING (true)"
    )

    await rehearsal.passes("isolation.policies")


async def test_commits_that_do_not_wait_are_found(rehearsal):
    await rehearsal.execute("SET LOCAL synchronous_commit = off")

    await rehearsal.finds("durability.commits", "synchronous_commit is off")
    await rehearsal.finds("durability.standby", "synchronous_standby_names is empty")


async def test_a_postgres_that_does_not_write_safely_is_found(postgres, deployment):
    async with disk_safety(postgres, "off"):
        [outcome] = await checked(deployment, "durability.disk")

    assert finding(outcome, "fsync is off", "full_page_writes is off").priority is P0
