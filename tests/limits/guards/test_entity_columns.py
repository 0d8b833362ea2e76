"""Caps for each workspace or member, held on the application's own table."""

import asyncio
from collections import Counter
from random import Random

import asyncpg
import pytest

from quotum.base.errors import Invalid, QuotumError
from quotum.limits.guards import managing
from quotum.limits.rights.entities import MAX_ID_LENGTH
from tests.support.api import fails
from tests.support.deployment import connected
from tests.support.examples import ROOT, example, paste
from tests.support.guards import BAD_ENTITY, UNKNOWN_TENANT, counts, install, refused
from tests.support.pricing import metered_price_list, price_list
from tests.support.processes import quotum

CAP = "workspace_projects"
WORKSPACE = {"workspace": "kind"}
PER_MEMBER = {"caps": "projects", "per": "member", "optional": True}


@pytest.fixture
async def table(deployment, api, owner):
    """The tenants "a" and "b" may have 25 projects, ten in a workspace, and "free" three in all."""
    await deployment.apply(metered_price_list())
    await api.new_tenant(id="free")
    for tenant in "ab":
        await api.subscribe(await api.new_tenant(id=tenant), "team", quantity=2)
    await owner.execute(
        """
        CREATE TABLE projects (id serial, tenant text, kind text, "Made by" integer)
            PARTITION BY HASH (id);
        CREATE TABLE even PARTITION OF projects FOR VALUES WITH (MODULUS 2, REMAINDER 0);
        CREATE TABLE odd PARTITION OF projects FOR VALUES WITH (MODULUS 2, REMAINDER 1);
        GRANT USAGE ON SEQUENCE projects_id_seq TO PUBLIC;
        """
    )


@pytest.fixture
async def guarded(table, owner):
    await install(owner, "projects", entity_columns=WORKSPACE)


async def add(session, tenant, *workspaces):
    rows = [(tenant, each) for each in workspaces]
    await session.copy_records_to_table("projects", columns=["tenant", "kind"], records=rows)


async def held(owner, tenant, cap=CAP):
    """What each entity has, once every counter is checked against the rows and the ledger."""
    await counts(owner)
    rows = await owner.fetch(
        "SELECT entity, used FROM quotum.counters WHERE (tenant_id, dimension) = ($1, $2)",
        tenant,
        cap,
    )
    return {entity: used for entity, used in rows if used}


async def test_an_entity_is_erased_only_once_its_rows_are_gone(guarded, api, app, owner):
    await add(app, "a", "d")
    entity = {"tenant_id": "a", "kind": "workspace", "entity": "d"}

    with fails("FAILED_PRECONDITION", "ENTITY_HAS_GUARDED_ROWS"):
        await api.EraseEntity(**entity)
    await app.execute("DELETE FROM projects")
    await api.EraseEntity(**entity)

    assert not await owner.fetchval("SELECT count(*) FROM quotum.counters WHERE entity = 'd'")


async def test_a_workspace_holds_ten_and_the_refusal_names_it(guarded, api, app, owner):
    await add(app, "a", *"d" * 10, *"e" * 10)
    await api.override("a", "OBSERVE", CAP, observe=True, entity="d")

    with refused() as detail:
        await add(app, "a", "c", "d", "e", "e")

    told = [detail[name] for name in ("dimension", "entity", "used", "requested", "limit")]
    assert told == [CAP, "e", 10, 2, 10]
    with refused() as detail:
        await add(app, "a", *"fghijk")
    assert (detail["dimension"], detail["limit"], "entity" in detail) == ("projects", 25, False)
    await add(app, "b", "e")
    assert (await api.quota("a", CAP, {"workspace": "e"})).used == 10
    await app.execute("DELETE FROM projects WHERE id IN (1, 11)")
    assert await held(owner, "a") == {"d": 9, "e": 9}
    await app.execute("TRUNCATE odd")
    assert sum((await held(owner, "a")).values()) < 18
    await app.execute("TRUNCATE projects")
    assert await held(owner, "a") == {}


async def test_a_budget_refuses_as_a_budget(guarded, api, app):
    await api.SetBudget(tenant_id="a", dimension=CAP, entity="d", limit=1)
    await api.SetBudget(tenant_id="b", dimension="projects", limit=1)

    for tenant, dimension in (("a", CAP), ("b", "projects")):
        with refused() as detail:
            await add(app, tenant, "d", "d")
        told = [detail[name] for name in ("dimension", "reason", "limit", "upgrade_plan")]
        assert told == [dimension, "budget_exceeded", 1, None]


async def test_each_counter_is_judged_by_its_net_change(table, deployment, api, app, owner):
    await deployment.apply(metered_price_list(member_projects=PER_MEMBER))
    await install(owner, "projects", entity_columns=WORKSPACE | {"member": "Made by"})
    await add(app, "a", *"d" * 10, *"e" * 10, *"f" * 5)
    await api.override("a", "LIMIT", "projects", limit=1)
    await api.override("a", "LIMIT", CAP, limit=1, entity="d")
    announced = len(await api.events("a", "quota.exhausted"))

    await app.execute('UPDATE projects SET "Made by" = id % 2')
    await app.execute("UPDATE projects SET kind = translate(kind, 'de', 'ed')")
    await app.execute(
        "WITH gone AS (DELETE FROM projects WHERE id = 11 RETURNING tenant)"
        " INSERT INTO projects (tenant, kind) SELECT tenant, 'f' FROM gone"
    )
    with refused():
        await app.execute("UPDATE projects SET kind = 'e' WHERE kind = 'f'")
    assert len(await api.events("a", "quota.exhausted")) == announced
    await app.execute("UPDATE projects SET tenant = 'b' WHERE kind = 'e'")

    assert (await held(owner, "a"), await held(owner, "b")) == ({"d": 9, "f": 6}, {"e": 10})
    assert await held(owner, "b", "member_projects") == {"0": 5, "1": 5}


async def test_one_statement_can_name_hundreds_of_workspaces(guarded, api, app, owner):
    await api.override("a", "LIMIT", "projects", unlimited=True)
    workspaces = [f"w{number:03}" for number in range(600)]

    with refused() as detail:
        await add(app, "a", *workspaces, *["w599"] * 10)
    await add(app, "a", *workspaces)

    assert detail["entity"] == "w599"
    assert await held(owner, "a") == dict.fromkeys(workspaces, 1)


async def test_a_row_needs_a_workspace_only_where_each_is_limited(guarded, api, app, owner):
    await add(app, "free", None, "", None)
    await api.subscribe("free", "team", quantity=2)

    for nothing in (None, ""):
        with refused(BAD_ENTITY) as detail:
            await add(app, "free", nothing)
        assert (detail["reason"], detail["kind"]) == ("missing_entity", "workspace")
    await app.execute("DELETE FROM projects WHERE id = 1")
    await app.execute("UPDATE projects SET kind = 'd' WHERE id = 2")
    with refused(BAD_ENTITY):
        await app.execute("UPDATE projects SET kind = NULL")

    assert await held(owner, "free") == {"": 1, "d": 1}


async def test_an_id_is_any_text_that_a_call_could_name(table, app, owner):
    odd = ['o\'b "%s" \\ {a,b}', "NULL", "null", " ", "D", "d", "😀" * MAX_ID_LENGTH]
    bad = ["x" * (MAX_ID_LENGTH + 1), "two\nlines", "\x7f", Random(1).randbytes(9000).hex()]
    await add(app, "a", *bad)
    await install(owner, "projects", entity_columns=WORKSPACE)

    await add(app, "a", *odd)
    for each in bad:
        with refused(BAD_ENTITY) as detail:
            await add(app, "free", each)
        assert detail["reason"] == "invalid_entity"
    await app.execute("UPDATE projects SET id = id + 100; DELETE FROM projects WHERE id = 104")

    assert await held(owner, "a") == dict.fromkeys(odd, 1) | {"": 3}


async def test_workspaces_of_an_unknown_id_count_once_it_is_a_tenant(table, api, app, owner):
    await add(app, "later", *"ddde")
    await install(owner, "projects", entity_columns=WORKSPACE)

    await app.execute("DELETE FROM projects WHERE id = 1")
    await app.execute("UPDATE projects SET kind = 'f' WHERE kind = 'e'")
    with refused(UNKNOWN_TENANT):
        await add(app, "later", "d")
    assert await counts(owner) == {}
    await api.new_tenant(id="later")

    assert await held(owner, "later") == {"d": 2, "f": 1}


async def test_verify_finds_and_repairs_rows_that_moved_unseen(guarded, deployment, owner):
    await add(owner, "a", *"d" * 6, *"e" * 6)
    await owner.execute("ALTER TABLE projects DISABLE TRIGGER USER; UPDATE projects SET kind = 'd'")

    printed = (await quotum("guard", "verify", "--repair", env=deployment.env)).refused("is off")

    assert f"'a' ({CAP} of 'e'): counted 6, has 0" in printed
    assert f"'a' ({CAP} of 'd') has 12, limit 10" in printed
    assert await held(owner, "a") == {"d": 12}


async def test_only_the_guard_writes_its_caps_and_takes_no_gate(
    guarded, deployment, api, app, owner
):
    await deployment.apply(metered_price_list(all_projects={"caps": "projects"}))
    async with owner.transaction():
        await owner.execute("SELECT FROM quotum.tenants FOR NO KEY UPDATE")
        await app.execute("SET lock_timeout = '2s'")
        await add(app, "a", *"d" * 10)

    with fails("FAILED_PRECONDITION", "DIMENSION_GUARDED"):
        await api.SetUsage(tenant_id="a", dimension="all_projects", used=5, reason="wrong")
    with refused("QT001"):
        await owner.execute("UPDATE quotum.counters SET used = 11 WHERE entity = 'd'")
    await managing.remove(owner, "projects", None)
    assert (await api.consume("a", by={"workspace": "d"}, projects=1)).denied_dimension == CAP


async def test_a_cap_and_its_guard_must_agree_on_the_kinds(table, deployment, app, owner):
    for options, saying in (
        ({}, "Add --entity-column workspace=COLUMN"),
        ({"entity_columns": {"workspce": "kind"}}, "Its caps count per: workspace"),
        ({"entity_columns": {"workspace": "nope"}}, "no stored column"),
        ({"dimension": CAP}, "a cap of projects"),
    ):
        with pytest.raises(Invalid, match=saying):
            async with managing.as_owner(deployment.owner_url) as session:
                await install(session, "projects", **options)
    await install(owner, "projects", entity_columns=WORKSPACE)
    await app.execute("INSERT INTO projects VALUES (1, 'a', 'd', 7)")
    required = metered_price_list(member_projects=PER_MEMBER | {"optional": False})

    with pytest.raises(QuotumError, match="no column for the member"):
        await deployment.apply(required)

    await deployment.apply(metered_price_list(member_projects=PER_MEMBER))
    await install(owner, "projects", entity_columns=WORKSPACE | {"member": "Made by"})
    await deployment.apply(required)
    assert await held(owner, "a", "member_projects") == {"7": 1}


async def test_writers_of_different_rows_neither_deadlock_nor_pass_a_cap(
    guarded, deployment, owner
):
    ends = Counter()

    async def write(writer):
        random, own = Random(writer), f'"Made by" = {writer}'
        async with connected(deployment.owner_url) as session:
            for _ in range(25):
                rows = ", ".join(
                    f"('{random.choice('ab')}', '{random.choice('dde')}', {writer})"
                    for _ in range(4)
                )
                adding = f'INSERT INTO projects (tenant, kind, "Made by") VALUES {rows}'
                some = f"WHERE {own} AND id % 3 = {random.randrange(3)}"
                statements = (
                    adding,
                    f"WITH gone AS (DELETE FROM projects {some}) {adding}",
                    f"UPDATE projects SET kind = translate(kind, 'de', 'ed') {some}",
                    f"UPDATE projects SET tenant = translate(tenant, 'ab', 'ba') {some}",
                )
                isolation = random.choice(("read_committed", "read_committed", "repeatable_read"))
                try:
                    async with session.transaction(isolation=isolation):
                        await session.execute(random.choice(statements))
                except asyncpg.PostgresError as error:
                    ends[error.sqlstate] += 1
                fullest = "SELECT count(*) FROM projects GROUP BY tenant, kind ORDER BY 1 DESC"
                assert (await session.fetchval(fullest) or 0) <= 10

    await asyncio.gather(*map(write, range(4)))

    assert ends.keys() - {"40001"} == {"QT010"}
    rows = await owner.fetch("SELECT kind, count(*) FROM projects WHERE tenant = 'a' GROUP BY 1")
    assert await held(owner, "a") == dict(map(tuple, rows))


async def test_the_docs_example_refuses_the_eleventh_in_a_workspace(deployment, api, owner):
    await deployment.apply(price_list())
    await api.subscribe(await api.new_tenant(id="demo"), "team", quantity=2)
    await owner.execute("CREATE TABLE projects (tenant_id text, workspace_id text)")
    await paste(example("docs/guides/guards.md", "workspace=workspace_id"), env=deployment.env)

    with pytest.raises(asyncpg.PostgresError) as caught:
        await owner.execute(
            "INSERT INTO projects SELECT 'demo', 'design' FROM generate_series(1, 11)"
        )

    assert f"`{caught.value.message}`" in (ROOT / "docs/guides/guards.md").read_text()
    [guard] = await managing.list_guards(owner)
    assert guard.binding.entity_options() == ["workspace=workspace_id"]
