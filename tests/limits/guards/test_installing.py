import asyncio
import uuid

import pytest

from quotum.base.errors import Invalid
from quotum.base.schema.migrate import migrate
from quotum.base.settings import Environment
from quotum.limits.guards import managing
from tests.support.deployment import connected
from tests.support.examples import example, paste
from tests.support.guards import UNKNOWN_TENANT, counts, insert, install, refused
from tests.support.processes import quotum
from tests.support.waiting import eventually

BINDING = ("--table", "projects", "--tenant-column", "tenant", "--dimension", "projects")


@pytest.fixture
def guard(deployment):
    return lambda *arguments: quotum("guard", *arguments, env=deployment.env)


async def test_existing_rows_are_counted_reported_and_kept(api, owner, guard):
    await api.consume(await api.new_tenant(id="a"), projects=2)
    await owner.execute(f"CREATE TABLE projects (tenant text); {insert(*'a' * 10, *'zz')}")

    first, again = [(await guard("install", *BINDING)).succeeded() for _ in range(2)]

    assert first == again
    assert "'a' has 10, limit 3" in first
    assert "'z' has 2" in first
    assert len(await api.events("", "guard.installed", "quota.usage_set")) == 2
    with refused():
        await owner.execute(insert("a"))
    with refused(UNKNOWN_TENANT):
        await owner.execute(insert("z"))
    await owner.execute(
        "DELETE FROM projects WHERE ctid IN (SELECT min(ctid) FROM projects GROUP BY tenant)"
    )
    await api.new_tenant(id="z")
    assert await counts(owner) == {"a": 9, "z": 1}


async def test_a_write_under_way_during_the_installation_is_counted(deployment, api, owner):
    await api.new_tenant(id="a")
    await owner.execute("CREATE TABLE projects (tenant text)")
    async with connected(deployment.owner_url) as writer, writer.transaction():
        await writer.execute(insert("a", "a"))
        installing = asyncio.create_task(install(owner, "projects"))
        await eventually(lambda: writer.fetchval("SELECT true FROM pg_locks WHERE NOT granted"))

    await installing

    assert await counts(owner) == {"a": 2}


async def test_odd_names_and_every_kind_of_tenant_column_work(deployment, api, owner, guard):
    ids = {"uuid": str(uuid.uuid4()), "bigint": "42", "varchar(9)": "o'b"}
    await owner.execute('CREATE SCHEMA "My App"')
    for number, (kind, tenant) in enumerate(ids.items()):
        await api.new_tenant(id=tenant)
        table, quoted = f"""My App.It's "{number}" %s""", f'''"My App"."It's ""{number}"" %s"'''
        await owner.execute(f'CREATE TABLE {quoted} ("Tenant $$ Id" {kind}, found text, tg_op int)')
        binding = ("--table", quoted if number else table, "--tenant-column", "Tenant $$ Id")
        where = ("--where", r"found IS DISTINCT FROM '%s\' AND tg_op IS NULL -- not gone")
        printed = await guard("install", *binding, *where, "--dimension", "seats", "--print-sql")
        await owner.execute(printed.succeeded())
        await migrate(deployment.owner_url, deployment.runtime_url, Environment.DEVELOPMENT)

        add = f"INSERT INTO {quoted} VALUES ($tenant${tenant}$tenant$)"
        await owner.execute(f"{add}; TRUNCATE {quoted}; {add}")
        with refused():
            await owner.execute(add)

    assert await counts(owner, "seats") == dict.fromkeys(ids.values(), 1)


async def test_a_bad_binding_is_refused_and_installs_nothing(deployment, api, owner, superuser):
    await owner.execute(
        """
        CREATE TABLE projects (tenant text, price numeric, at timestamptz)
            PARTITION BY LIST (tenant);
        CREATE TABLE part PARTITION OF projects DEFAULT;
        CREATE VIEW seen AS TABLE projects;
        """
    )
    await superuser.execute("CREATE TABLE theirs (tenant text)")
    await api.reserve(await api.new_tenant(), seats=1)
    conditions = (
        *("at > now()", "price", "nope", "", "tenant IN (SELECT 'a')", "count(*) > 0"),
        *("true) OR (false", "true; DROP VIEW seen", "true ORDER BY 1", "projects IS NULL"),
    )

    for changes, saying in (
        ({"table": "nothing"}, "does not exist"),
        ({"table": 'a."b'}, "does not exist"),
        ({"table": "seen"}, "ordinary"),
        ({"table": "quotum.ledger"}, "ordinary"),
        ({"table": "part"}, "Guard the parent"),
        ({"table": "theirs"}, "another role"),
        ({"tenant_column": "owner"}, "It has: tenant, price, at"),
        ({"tenant_column": "at"}, "of type"),
        ({"amount_column": "price"}, "of type"),
        ({"dimension": "api_calls"}, "a flow dimension"),
        ({"dimension": "chairs"}, "not a dimension"),
        ({"dimension": "seats"}, "open reservations"),
        *(({"condition": each}, "immutable boolean") for each in conditions),
    ):
        with pytest.raises(Invalid, match=saying):
            async with managing.as_owner(deployment.owner_url) as session:
                await install(session, **{"table": "projects", **changes})

    assert await managing.list_guards(owner) == []
    assert not await owner.fetch("SELECT FROM pg_trigger, seen WHERE tgname ^@ 'quotum_guard'")


async def test_verify_finds_and_repairs_what_a_disabled_guard_missed(projects, owner, guard):
    assert "exact" in (await guard("verify")).succeeded()
    await owner.execute(f"ALTER TABLE projects DISABLE TRIGGER USER; {insert(*'aaaa')}")

    printed = (await guard("verify")).refused("is off", "--repair")
    assert "'a': counted 0, has 4" in printed
    (await guard("verify", "--repair")).refused("is off")
    assert await counts(owner) == {"a": 4}
    await install(owner, "projects")
    assert (await guard("list")).succeeded().endswith("projects\ttenant\tprojects\t\t\ton\n")


async def test_removing_guards_recounts_and_then_hands_back_to_calls(projects, api, owner, guard):
    await owner.execute("CREATE TABLE drafts (tenant text); CREATE TABLE old (tenant text)")
    for table in ("drafts", "old"):
        await install(owner, table)
    await owner.execute(";".join(insert("a", table=t) for t in ("projects", "drafts", "old")))
    await owner.execute("DROP TABLE old")
    assert "its table is gone" in (await guard("list")).succeeded()

    for table in ("old", "drafts"):
        (await guard("remove", "--table", table)).succeeded()
    await owner.execute(insert(*"aaaa", table="drafts"))
    assert await counts(owner) == {"a": 1}
    (await guard("remove", "--dimension", "projects")).succeeded()

    assert (await api.consume("a", projects=1)).quotas[0].used == 2
    (await guard("remove", "--dimension", "projects")).refused("no such guard")


async def test_the_docs_example_refuses_the_fourth_project(deployment, api, owner):
    await api.new_tenant(id="demo")
    await owner.execute(example("docs/guides/guards.md", "CREATE TABLE"))
    await paste(example("docs/guides/guards.md", "--where"), env=deployment.env)

    with pytest.raises(Exception, match="quota exceeded") as caught:
        await owner.execute(example("docs/guides/guards.md", "generate_series"))

    assert f"ERROR:  {caught.value}" in example("docs/guides/guards.md", "ERROR:").replace(
        "\n   ", ""
    )
