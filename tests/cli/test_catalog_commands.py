import json

import pytest
import yaml

from quotum.plans.catalog.schema import json_schema
from tests.support.deployment import CATALOG, catalog_data
from tests.support.processes import quotum


def written(folder, data):
    file = folder / "catalog.yaml"
    file.write_text(yaml.safe_dump(data, sort_keys=False))
    return file


@pytest.fixture
def more_seats(tmp_path):
    catalog = catalog_data()
    catalog["plans"]["pro"]["limits"]["seats"] = 77
    return written(tmp_path, catalog)


async def test_check_and_schema_need_no_database():
    assert "4 plans, 5 dimensions" in (await quotum("catalog", "check", CATALOG)).succeeded()
    assert json.loads((await quotum("catalog", "schema")).succeeded()) == json_schema()


@pytest.mark.parametrize("command", ["check", "diff", "apply"])
async def test_a_bad_file_exits_1_and_names_the_place(tmp_path, command):
    catalog = catalog_data()
    catalog["plans"]["pro"]["limits"]["seats"] = -1
    file = written(tmp_path, catalog)

    (await quotum("catalog", command, file)).refused(str(file), "seats")


@pytest.mark.parametrize("name", ["missing.yaml", "."])
async def test_what_is_not_a_file_exits_1(tmp_path, name):
    (await quotum("catalog", "check", tmp_path / name)).refused(str(tmp_path / name))


async def test_diff_shows_what_apply_then_does_once(deployment, more_seats):
    async def run(command):
        return (await quotum("catalog", command, more_seats, env=deployment.env)).succeeded()

    preview = await run("diff")

    assert "77" in preview
    assert await run("apply") == f"{preview}Applied.\n"
    assert await run("apply") == "No changes.\n"


async def test_removing_a_plan_in_use_fails_both_diff_and_apply(deployment, api, tmp_path):
    tenant = await api.new_tenant("pro")
    catalog = catalog_data()
    del catalog["plans"]["pro"]

    for command in ("diff", "apply"):
        finished = await quotum("catalog", command, written(tmp_path, catalog), env=deployment.env)
        finished.refused("pro")
    assert await api.plan(tenant) == "pro"


async def test_subscriptions_move_only_when_migrate_is_asked_to(deployment, api, more_seats):
    tenant = await api.new_tenant("pro")

    async def run(*arguments):
        output = (await quotum("catalog", *arguments, env=deployment.env)).succeeded()
        return output.splitlines()[-1], (await api.quota(tenant, "seats")).limit

    newest = "Every subscription is on its plan's newest version."
    assert await run("apply", more_seats) == (
        "`quotum catalog migrate` moves them to the newest.",
        10,
    )
    assert await run("migrate", "--dry-run") == (
        "1 subscription(s) hold an older version of pro.",
        10,
    )
    assert await run("migrate", "--plan", "enterprise") == (newest, 10)
    assert await run("migrate") == ("Moved 1.", 77)
    assert await run("migrate") == (newest, 77)


async def test_migrate_refuses_a_plan_that_does_not_exist(deployment):
    (await quotum("catalog", "migrate", "--plan", "prro", env=deployment.env)).refused("prro")
