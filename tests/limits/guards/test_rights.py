import asyncio

import pytest

from quotum.base.errors import Refused
from tests.support.api import fails, items
from tests.support.deployment import catalog_data, connected
from tests.support.guards import counts, insert, install, refused
from tests.support.processes import quotum
from tests.support.subscriptions import hold

pytestmark = pytest.mark.usefixtures("projects")


async def test_grants_overrides_observe_mode_and_the_clock_set_the_limit(api, app, owner):
    await api.grant("a", "projects", 7, "2027-02-01")
    for _ in range(4):
        await app.execute(insert("a"))
    await api.set_clock("2027-02-01")
    with refused():
        await app.execute(insert("a"))
    await app.execute("DELETE FROM projects WHERE id = 1000")

    await api.override("a", "LIMIT", "projects", limit=4)
    await app.execute(insert("a"))
    with refused() as detail:
        await app.execute(insert("a"))
    await api.override("a", "OBSERVE", "projects", observe=True)
    await app.execute(insert("a"))

    assert (detail["limit"], detail["upgrade_plan"]) == (4, None)
    assert await api.used("a", "projects") == (await counts(owner))["a"] == 5


async def test_levels_are_announced_as_they_are_for_calls(api, app):
    await api.subscribe("a", "pro")
    for change in [1] * 20 + [-1, 1, -5] + [1] * 2:
        await app.execute(
            insert("a")
            if change > 0
            else f"DELETE FROM projects WHERE id IN (SELECT id FROM projects LIMIT {-change})"
        )

    events = await api.events("a", "quota.warning", "quota.exhausted")
    assert [(each.type.removeprefix("quota."), each.data["used"]) for each in events] == [
        ("warning", "16"),
        ("exhausted", "20"),
        ("exhausted", "20"),
        ("warning", "16"),
    ]


@pytest.mark.parametrize("isolation", ["repeatable_read", "serializable"])
async def test_an_old_snapshot_cannot_use_a_limit_lowered_since(deployment, api, app, isolation):
    held = await hold(api, tenant="a")
    await app.execute(insert("a", "a", "a", "b"))
    lower = catalog_data()
    lower["plans"]["free"]["limits"]["projects"] = 1

    for tenant, change in (("a", held.CancelSubscription), ("b", lambda: deployment.apply(lower))):
        with refused("40001"):
            async with app.transaction(isolation=isolation):
                await app.execute("SELECT FROM projects")
                await change()
                await app.execute(insert(tenant))


async def test_an_open_transaction_holds_up_no_decision_and_no_change_of_plan(api, owner):
    async with owner.transaction(isolation="repeatable_read"):
        await owner.execute(insert("a"))

        assert (await api.consume("a", api_calls=1)).allowed
        assert (await api.consume("a", dry_run=True, projects=3)).allowed
        await api.subscribe("a", "pro")


async def test_calls_that_would_count_twice_are_refused_and_say_why(
    deployment, api, app, owner, tmp_path
):
    await api.subscribe("a", "pro")
    await api.consume("a", "before", seats=2)
    await install(owner, "projects", dimension="seats")
    await app.execute(insert("a", "a"))
    (tmp_path / "usage.csv").write_text("tenant_id,usage_projects\nc,1\n")
    without = catalog_data()
    without["dimensions"]["projects"] = {"kind": "flow", "window": "day"}

    for call in (
        api.consume("a", projects=1),
        api.consume("a", api_calls=1, projects=100),
        api.reserve("a", projects=1),
        api.release("a", projects=1),
        api.refund("a", "before"),
        api.RecordUsage(tenant_id="a", idempotency_key="k", items=items(projects=1)),
        api.SetUsage(tenant_id="a", dimension="projects", used=0, reason="x"),
    ):
        with fails("FAILED_PRECONDITION", "DIMENSION_GUARDED", "twice"):
            await call
    (await quotum("import", tmp_path / "usage.csv", env=deployment.env)).refused("guard")
    with pytest.raises(Refused, match="has a guard"):
        await deployment.apply(without)

    assert not (await api.consume("a", dry_run=True, projects=19)).allowed
    assert await counts(owner) == {"a": 2}


async def test_the_application_reaches_nothing_of_quotums_and_runs_no_code_as_it(
    app, owner, runtime
):
    await owner.execute(
        """
        CREATE FUNCTION is_app(integer) RETURNS boolean IMMUTABLE LANGUAGE plpgsql AS $$
        BEGIN ASSERT current_user = session_user; RETURN true; END $$
        """
    )
    await install(owner, "projects", condition="is_app(id)")
    await app.execute(
        """
        CREATE TEMP TABLE guards (id integer); CREATE TEMP TABLE own (tenant text);
        SET search_path = pg_temp, public
        """
    )
    await app.execute(insert("a"))

    attach = "CREATE TRIGGER t AFTER INSERT ON own EXECUTE FUNCTION quotum.guard_closes(1)"
    for statement in ("TABLE quotum.counters", "SELECT quotum.count_parts()", attach):
        with refused("42501"):
            await app.execute(statement)
    await runtime.execute(
        f"CREATE TEMP TABLE own (tenant text); {attach};"
        'SET quotum.guarded_changes = \'[{"tenant": "a", "change": -1}]\';'
        " INSERT INTO own VALUES ('a')"
    )

    assert await counts(owner) == {"a": 1}
    assert not await owner.fetch(
        """
        SELECT proname FROM pg_proc WHERE pronamespace = 'quotum'::regnamespace AND prosecdef
            AND 'search_path=pg_catalog, pg_temp' <> ALL (coalesce(proconfig, '{}'))
        """
    )


async def test_statements_over_many_tenants_do_not_deadlock(deployment, api, owner):
    await owner.execute(
        "INSERT INTO quotum.tenants SELECT n, '', '', 'UTC', 'en', NULL, '', '', now()"
        " FROM generate_series(1, 30) AS n"
    )
    unlimited = catalog_data()
    unlimited["plans"]["free"]["limits"] |= {"projects": "unlimited", "seats": "unlimited"}
    await deployment.apply(unlimited)
    await install(owner, "projects", dimension="seats", amount_column="size")

    async def writer(number):
        async with connected(deployment.owner_url) as session:
            for turn in range(10):
                # Half of its rows exist from the turn before, and move to other tenants.
                await session.execute(
                    """
                    INSERT INTO projects (id, tenant, size)
                    SELECT $1 + n, 1 + floor(random() * 30), floor(random() * 2)
                    FROM generate_series(1, 10) AS n
                    ON CONFLICT (id) DO UPDATE SET tenant = excluded.tenant
                    """,
                    number * 1000 + turn * 5,
                )

    await asyncio.gather(*map(writer, range(6)))

    assert sum((await counts(owner)).values()) == 6 * 55
