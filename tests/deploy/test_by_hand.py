"""The steps of docs/operating/running.md, from a cluster that has only an administrator."""

import pytest
from sqlalchemy import make_url

from quotum.dev.postgres import running_postgres
from tests.support.deployment import connected
from tests.support.examples import example, paste

PAGE = "docs/operating/running.md"


@pytest.mark.parametrize("powers", ["SUPERUSER", "CREATEDB CREATEROLE"])
async def test_the_steps_leave_a_production_database_with_a_catalog_and_keys(
    postgres_bin, tmp_path, powers
):
    (tmp_path / "catalog.yaml").write_text(
        example("docs/reference/catalog.md", "default_plan: starter")
    )
    with running_postgres(tmp_path, postgres_bin) as cluster:
        admin = make_url(cluster.superuser_url())
        async with connected(cluster.superuser_url()) as superuser:
            await superuser.execute("DROP DATABASE quotum")
            await superuser.execute("DROP ROLE quotum_owner")
            await superuser.execute(f"CREATE ROLE admin LOGIN {powers} PASSWORD 'admin'")
        address = f"{admin.host}:{admin.port}"
        before_serving = example(PAGE, "quotum migrate").partition("quotum serve")[0]
        steps = [
            f'PATH="{postgres_bin}:$PATH"\n',
            example(PAGE, "CREATE ROLE"),
            before_serving.replace("db.example.com", address),
            example("docs/reference/api.md", "key create"),
        ]

        env = {
            "ADMIN_URL": f"postgresql://admin:admin@{address}/postgres",
            "OWNER_PASSWORD": "PASSWORD",
        }
        await paste("".join(steps), tmp_path, env)

        async with connected(f"postgresql://quotum_runtime:PASSWORD@{address}/quotum") as runtime:
            made = await runtime.fetchrow(
                "SELECT environment, (SELECT count(*) FROM quotum.plans),"
                " (SELECT count(*) FROM quotum.api_keys) FROM quotum.deployment"
            )
    assert tuple(made) == ("production", 2, 2)
