"""The audit expects whatever `migrate` installed, and nothing that it only found there."""

import pytest

from quotum.admin.audit import auditing
from quotum.admin.audit.model import Status
from quotum.base.schema import migrate as migrating
from quotum.base.schema.scripts import ROUTINES
from quotum.base.settings import Environment
from quotum.limits.guards import managing
from tests.admin.audit.rehearsing import CHECKS, checked, finding
from tests.releases.record import RELEASES
from tests.releases.restoring import restored

SCHEMA_CHECKS = (
    "deployment.usable",
    *(f"enforcement.{name}" for name in ("triggers", "functions", "additions", "privileges")),
)
GENERATED = """
    DO $$ BEGIN
        EXECUTE format(
            'CREATE OR REPLACE FUNCTION quotum.%I() RETURNS timestamptz SECURITY DEFINER RETURN %L'
            '::timestamptz', 'made', '2030-01-01'
        );
        REVOKE ALL ON FUNCTION quotum.made FROM PUBLIC;
        CREATE OR REPLACE VIEW quotum.shown AS SELECT id FROM quotum.plans;
        GRANT UPDATE ON quotum.shown TO quotum_runtime;
        CREATE OR REPLACE TRIGGER made BEFORE UPDATE ON quotum.plans
            FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger();
    EXCEPTION WHEN division_by_zero THEN -- Makes it a subtransaction.
    END $$
"""


async def migrate(deployment):
    await migrating.migrate(deployment.owner_url, deployment.runtime_url, Environment.DEVELOPMENT)


async def test_what_a_script_generates_is_expected_and_watched(
    deployment, owner, tmp_path, monkeypatch
):
    (script := tmp_path / "generated.sql").write_text(GENERATED)
    monkeypatch.setattr(migrating, "ROUTINES", (*ROUTINES, script))
    await migrate(deployment)
    await migrate(deployment)

    async with auditing.visiting(deployment.settings(), migrating.ROUTINES) as site:
        for name in SCHEMA_CHECKS:
            outcome = await auditing.run(site, CHECKS[name])
            assert outcome.status is Status.PASSED, outcome

    await owner.execute(
        "ALTER FUNCTION quotum.made SET jit = off; DROP TRIGGER made ON quotum.plans;"
        "CREATE OR REPLACE VIEW quotum.shown AS SELECT id FROM quotum.plans WHERE false;"
        "GRANT DELETE ON quotum.shown TO quotum_runtime"
    )
    _, triggers, functions, _, privileges = await checked(deployment, *SCHEMA_CHECKS)
    finding(triggers, "made on quotum.plans is missing")
    finding(functions, "Another release", "quotum.made differs", "view quotum.shown differs")
    finding(privileges, "has DELETE ON quotum.shown")


async def test_migrating_adopts_nothing_foreign_and_forgets_no_table(deployment, owner):
    await owner.execute("""
        CREATE FUNCTION quotum.lend() RETURNS int SECURITY DEFINER RETURN 1;
        CREATE TRIGGER skim BEFORE UPDATE ON quotum.plans
            FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger();
        CREATE TABLE quotum.notes ();
        GRANT DELETE ON quotum.billing_events TO quotum_runtime;
        INSERT INTO quotum.installed VALUES ('table', 'dropped');
    """)

    await migrate(deployment)

    await owner.execute(
        "DROP TABLE quotum.notes; GRANT DELETE ON quotum.billing_events TO quotum_runtime"
    )
    usable, _, _, additions, privileges = await checked(deployment, *SCHEMA_CHECKS)
    assert finding(usable, "quotum.dropped is missing").count == 1
    assert finding(additions, "skim ON quotum.plans", "quotum.lend()").count == 2
    finding(privileges, "DELETE ON quotum.billing_events")


async def test_a_guard_that_is_removed_after_migrating_is_not_missed(deployment, owner, api):
    await owner.execute("CREATE TABLE public.members (tenant_id text)")
    await owner.execute(
        "SELECT quotum.install_guard('public.members', 'tenant_id', 'projects', 'true')"
    )
    await migrate(deployment)

    assert await managing.remove(owner, "public.members", "projects")

    [outcome] = await checked(deployment, "enforcement.functions")
    assert outcome.status is Status.PASSED, outcome


async def test_migrating_mends_a_changed_constraint_trigger(deployment, owner):
    definition = "SELECT pg_get_triggerdef(oid) FROM pg_trigger WHERE tgname = 'count_at_commit'"
    intact = await owner.fetchval(definition)
    await owner.execute("DROP TRIGGER count_at_commit ON quotum.guard_parts")
    await owner.execute(intact.replace("EXECUTE", "WHEN (false) EXECUTE"))

    await migrate(deployment)

    assert await owner.fetchval(definition) == intact


@pytest.mark.parametrize("release", RELEASES, ids=str)
async def test_a_release_restored_under_other_roles_raises_no_alarm(postgres, release):
    async with restored(postgres, release.read("dump.sql")) as deployment:
        await migrate(deployment)

        outcomes = await checked(deployment, *SCHEMA_CHECKS)

    assert [each for each in outcomes if each.status is not Status.PASSED] == []


async def test_no_check_passes_for_want_of_a_record(rehearsal):
    await rehearsal.execute("DELETE FROM quotum.installed")

    for name in SCHEMA_CHECKS:
        outcome = await rehearsal.check(name)
        assert (outcome.status, "quotum migrate" in outcome.reason) == (Status.NOT_RUN, True)
