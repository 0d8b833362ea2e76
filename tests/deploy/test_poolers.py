"""Quotum behind PgBouncer in transaction mode."""

import asyncio
import uuid

import pytest

from tests.deploy.installation import installed
from tests.support.deployment import CATALOG, Deployment, connected
from tests.support.guards import insert, refused
from tests.support.pgbouncer import pooling
from tests.support.processes import quotum

GUARD = ("--table", "projects", "--tenant-column", "tenant", "--dimension", "projects")


async def test_everything_works_without_prepared_statements(postgres, redis_url):
    empty = await Deployment.empty(postgres)
    async with pooling(empty.owner_url, empty.runtime_url) as pooler:
        env = empty.env | {
            "QUOTUM_DATABASE_URL": pooler.url(empty.runtime_url),
            "QUOTUM_OWNER_DATABASE_URL": pooler.url(empty.owner_url),
            "QUOTUM_REDIS_URL": redis_url,
            "QUOTUM_PREPARED_STATEMENTS": "false",
        }

        async def run(*command):
            return (await quotum(*command, env=env)).succeeded()

        await run("migrate")
        await run("catalog", "apply", CATALOG)
        key = (await run("key", "create", "--scope", "admin")).strip()
        async with installed(env, key) as running, connected(empty.owner_url) as owner:
            await running.works()
            tenant = await running.api.new_tenant()
            await running.api.WatchEntitlements()
            asked = [running.api.consume(tenant, api_calls=1) for _ in range(120)]
            assert sum(answer.allowed for answer in await asyncio.gather(*asked)) == 100

            await run("migrate")
            await owner.execute("CREATE TABLE projects (tenant text NOT NULL)")
            await run("guard", "install", *GUARD)
            await owner.execute(insert(*[tenant] * 3))
            with refused():
                await owner.execute(insert(tenant))
            await run("guard", "verify")
            assert "api_calls" in await run("explain", tenant)
            assert tenant in await run("tenant", "export", tenant)

            pooler.stop()
            await pooler.start()
            await running.works()


@pytest.mark.parametrize("command", ["serve", "worker", "migrate", "key list", "guard list"])
async def test_a_pooler_that_mixes_up_statements_is_named_with_the_setting(
    deployment, redis_url, command
):
    async with pooling(deployment.owner_url, deployment.runtime_url) as pooler:
        env = deployment.env | {
            "QUOTUM_DATABASE_URL": pooler.url(deployment.runtime_url),
            "QUOTUM_OWNER_DATABASE_URL": pooler.url(deployment.owner_url),
            "QUOTUM_REDIS_URL": redis_url,
        }
        finished = await quotum(*command.split(), env=env)

    assert finished.refused("QUOTUM_PREPARED_STATEMENTS=false").count("\n") == 1


@pytest.mark.parametrize("owner_is_pooled", [True, False])
async def test_a_login_that_names_the_project_makes_the_role_alone(postgres, owner_is_pooled):
    empty, role = await Deployment.empty(postgres), f"app_{uuid.uuid4().hex}"
    runtime_url = empty.runtime_url.replace("quotum_runtime", role)
    async with pooling(empty.owner_url, runtime_url, project="abcdef") as pooler:
        env = empty.env | {"QUOTUM_PREPARED_STATEMENTS": "false"}
        env["QUOTUM_DATABASE_URL"] = pooler.project_url(runtime_url, "abcdef")
        if owner_is_pooled:
            env["QUOTUM_OWNER_DATABASE_URL"] = pooler.project_url(empty.owner_url, "abcdef")

        for command in ("migrate", "migrate", "key create --scope read"):
            (await quotum(*command.split(), env=env)).succeeded()

    async with connected(empty.owner_url) as owner:
        made = await owner.fetch("SELECT rolname FROM pg_roles WHERE rolname ^@ $1", role)
    assert [row[0] for row in made] == [role]


async def test_a_dot_in_a_roles_own_name_is_kept(postgres):
    empty = await Deployment.empty(postgres)
    url = empty.runtime_url.replace("quotum_runtime", f"app.{uuid.uuid4().hex}")

    for command in ("migrate", "migrate", "key list"):
        (await quotum(*command.split(), env=empty.env | {"QUOTUM_DATABASE_URL": url})).succeeded()
