import asyncio
import json
import re
from dataclasses import astuple
from datetime import timedelta

import pytest
import yaml
from sqlalchemy.exc import DBAPIError

from quotum.admin.simulation import sandbox
from quotum.base.caller import Caller
from quotum.base.errors import Refused
from quotum.base.schema.migrate import migrate
from quotum.base.settings import Environment
from tests.releases.record import RELEASES
from tests.releases.restoring import restored
from tests.support.api import at
from tests.support.deployment import START, catalog_data
from tests.support.examples import example
from tests.support.guards import install
from tests.support.pgbouncer import pooling
from tests.support.pricing import price_list
from tests.support.processes import quotum


def with_limits(plan, catalog=None, **limits):
    catalog = catalog or catalog_data()
    catalog["plans"][plan]["limits"] |= limits
    return catalog


def denials(report):
    return {(each.tenant_id, each.dimension): each.reasons for each in report.denied}


async def test_the_command_reports_whom_a_catalog_would_hurt(deployment, api, tmp_path):
    await api.new_tenant("pro", id="acme")
    await api.new_tenant("enterprise", id="globex")
    for _ in range(5):
        await api.consume("acme", api_calls=150)
    await api.consume("acme", projects=12)
    catalog = with_limits("pro", api_calls=500, projects=10)
    catalog["plans"]["enterprise"]["features"] = {"sso": False, "support": "chat\u202e"}
    file = tmp_path / "catalog.yaml"
    file.write_text(yaml.dump(catalog, sort_keys=False))

    command = example("docs/guides/simulation.md", "quotum catalog simulate").split()[1:]
    command[2] = file
    text = (await quotum(*command, env=deployment.env)).succeeded()
    assert text.startswith(
        example("docs/guides/simulation.md", "Would have been denied").split("chat")[0]
    )
    assert "\u202e" not in text
    assert "Demand that was denied at the time" in text

    told = json.loads((await quotum(*command, "--format", "json", env=deployment.env)).succeeded())
    assert [(each["tenant_id"], each["dimension"], each["count"]) for each in told["denied"]] == [
        ("acme", "api_calls", 2),
        ("acme", "projects", 1),
    ]
    assert told["lost_features"] == [
        {"tenant_id": "globex", "feature": "sso", "before": True, "after": False}
    ]
    (await quotum(*command[:3], "--days", "0", env=deployment.env)).refused("from 1 to 400")


async def test_a_window_keeps_what_was_used_and_drawn_before_the_period(api, simulate):
    tenant = await api.new_tenant()
    await api.grant(tenant, "api_calls", 50)
    await api.consume(tenant, api_calls=110)
    await api.set_clock(START + timedelta(days=5))
    for _ in range(4):
        assert (await api.consume(tenant, api_calls=10)).allowed

    assert (await simulate(catalog_data(), days=2)).denied_in_force_too == 0
    # The 40 that were left of the grant pay for all four.
    report = await simulate(with_limits("free", api_calls=0), days=2)
    assert (report.requests, report.denied) == (4, [])

    other = await api.new_tenant()
    await api.consume(other, api_calls=60)
    await api.set_clock(START + timedelta(days=9))
    for _ in range(4):
        await api.consume(other, api_calls=10)
    report = await simulate(with_limits("free", api_calls=75), days=2)
    assert denials(report) == {(other, "api_calls"): {"limit_exceeded": 3}}


@pytest.mark.parametrize("allowed_by", ["an override", "an earlier catalog"])
async def test_what_the_catalog_in_force_denies_too_is_left_out(
    deployment, api, simulate, allowed_by
):
    tenant = await api.new_tenant()
    if allowed_by == "an override":
        await api.override(tenant, "OBSERVE", "api_calls", observe=True)
    else:
        await deployment.apply(with_limits("free", api_calls=500))
    await api.set_clock(START + timedelta(days=1))
    assert (await api.consume(tenant, api_calls=500)).allowed
    await api.set_clock(START + timedelta(days=2))
    if allowed_by == "an override":
        await api.DeleteOverride(
            tenant_id=tenant, kind="OVERRIDE_KIND_OBSERVE", name="api_calls", reason="over"
        )
    else:
        await deployment.apply(catalog_data())

    report = await simulate(with_limits("pro", api_calls=5))
    assert (report.denied, report.denied_in_force_too) == ([], 1)
    assert "1 use(s) are left out" in report.unknowns[-1]


async def test_an_older_version_of_a_plan_is_given_up(deployment, api, simulate):
    tenant = await api.new_tenant("pro")
    await api.consume(tenant, api_calls=900)
    await deployment.apply(lower := with_limits("pro", api_calls=500))
    report = await simulate(lower)
    assert denials(report) == {(tenant, "api_calls"): {"limit_exceeded": 1}}
    assert "1 subscription(s) hold an older version" in report.unknowns[-1]


async def test_a_catalog_that_would_be_refused_is_still_simulated(api, simulate):
    tenant = await api.new_tenant("pro")
    await api.grant(tenant, "emails", 5)
    await api.consume(tenant, emails=1)
    await api.consume(tenant, api_calls=900)
    catalog = catalog_data()
    del catalog["plans"]["pro"], catalog["dimensions"]["emails"]
    for plan in catalog["plans"].values():
        plan["limits"].pop("emails", None)

    report = await simulate(catalog)
    assert [each.split(":")[0] for each in report.obstacles] == ["plans.pro", "dimensions.emails"]
    assert denials(report) == {(tenant, "emails"): {"unknown_dimension": 1}}


async def test_overage_moves_with_prices_and_with_what_is_included(deployment, api, simulate):
    await deployment.apply(price_list())
    tenant = await api.new_tenant("pro")
    await api.consume(tenant, minutes=160)
    await api.set_clock(START + timedelta(days=35))
    await api.grant(tenant, "minutes", 30, prepaid=True)
    await api.consume(tenant, minutes=200)
    await api.reserve(tenant, minutes=9)
    catalog = price_list()
    catalog["plans"]["pro"]["included"]["minutes"] = 50
    catalog["plans"]["pro"]["overage"]["minutes"]["amount_minor"] = 12

    report = await simulate(catalog, days=40)
    assert list(map(astuple, report.overage)) == [("USD", (60 + 70) * 10, (110 + 120) * 12)]
    assert [each.tenant_id for each in report.overage_by_tenant] == [tenant]


async def test_guarded_rows_are_replayed_for_their_entities(deployment, api, owner, simulate):
    await deployment.apply(price_list())
    await api.new_tenant("team", id="a")
    add = "INSERT INTO projects SELECT 'a', unnest($1::text[])"
    await owner.execute("CREATE TABLE projects (tenant text, workspace text)")
    await owner.execute(add, list("xxxx"))
    await install(owner, "projects", entity_columns={"workspace": "workspace"})
    for workspaces in ("yy", "xy", "y"):
        await owner.execute(add, list(workspaces))

    report = await simulate(with_limits("team", price_list(), workspace_projects=3))
    assert denials(report) == {("a", "workspace_projects"): {"limit_exceeded": 1}}
    assert list(map(astuple, report.over_limit)) == [
        ("a", "workspace_projects", "x", 5, 3, False),
        ("a", "workspace_projects", "y", 4, 3, False),
    ]


async def test_the_period_is_found_in_a_ledger_on_the_real_clock(api, owner, simulate):
    await api.set_clock(at("2020-01-01"))
    tenant = await api.new_tenant()
    today = await owner.fetchval("SELECT now()")
    for days in range(20, 0, -1):
        await api.set_clock(today - timedelta(days=days, hours=-1))
        await api.consume(tenant, api_calls=1)
    await owner.execute("UPDATE quotum.deployment SET frozen_at = NULL")
    assert (await simulate(catalog_data(), days=7)).requests == 7


async def test_nothing_changes_and_no_lock_is_in_a_decisions_way(api, owner, superuser, simulate):
    tenant = await api.new_tenant("pro")
    await api.grant(tenant, "api_calls", 5)
    await api.settle(tenant, await api.reserve(tenant, api_calls=900), api_calls=800)
    tables = await owner.fetchval(
        "SELECT array_agg('quotum.' || tablename) FROM pg_tables WHERE schemaname = 'quotum'"
    )

    async def contents():
        dump = "SELECT array_agg(each::text ORDER BY each::text) FROM {} AS each"
        return [await owner.fetchval(dump.format(table)) for table in tables]

    before = await contents()
    # Anything but a plain read would wait for this, and fail.
    async with superuser.transaction():
        await superuser.execute(f"LOCK {', '.join(tables)} IN EXCLUSIVE MODE")
        await superuser.execute("SELECT pg_advisory_xact_lock(hashtext('quotum.catalog'))")
        assert (await simulate(with_limits("pro", api_calls=10))).denied
    assert await contents() == before

    simulation = asyncio.create_task(simulate(with_limits("pro", api_calls=10)))
    while not simulation.done():
        assert (await api.consume(tenant, tokens=1)).allowed
        await asyncio.wait([simulation], timeout=0.02)
    assert (await simulation).denied


async def test_a_statement_that_escapes_the_renaming_cannot_write(deployment, monkeypatch):
    async def careless(tx, catalog):
        await tx.execute('UPDATE "quotum".tenants SET name = name')

    monkeypatch.setattr(sandbox, "apply_catalog", careless)
    async with sandbox.open_sandbox(deployment.runtime_url) as opened:
        with pytest.raises(DBAPIError, match="read-only transaction"):
            await opened.apply(None, Caller("test"), START)


async def test_a_refund_makes_room_among_calls_of_one_instant(api, simulate):
    """They are replayed in batches, of which only some keep their answers."""
    tenant = await api.new_tenant()
    for key in "abc":
        await api.consume(tenant, key, api_calls=10)
    await api.refund(tenant, "b", "undo")
    reservation = await api.reserve(tenant, api_calls=10)
    await api.settle(tenant, reservation, api_calls=4)
    for _ in range(5):
        await api.consume(tenant, api_calls=2)

    report = await simulate(with_limits("free", api_calls=30))
    assert denials(report) == {(tenant, "api_calls"): {"limit_exceeded": 2}}


def test_the_sandboxs_rules_cannot_reach_the_real_schema():
    for script in sandbox.scripts():
        code = re.sub("--.*", "", script)
        assert not re.search(r"\bquotum\b|pg_notify|NOTIFY", code)


async def test_a_session_that_cannot_keep_tables_is_told_what_to_do(deployment, superuser):
    async def refusal(url):
        with pytest.raises(Refused) as caught:
            async with sandbox.open_sandbox(url):
                pass
        return caught.value.message

    url = deployment.runtime_url
    async with pooling(url) as pooler:
        assert "Postgres's own address" in await refusal(f"{pooler.url(url)}?pgbouncer=true")
    assert "standby" in await refusal(f"{url}?default_transaction_read_only=on")
    await superuser.execute(f"REVOKE TEMP ON DATABASE {deployment.name} FROM PUBLIC")
    try:
        assert "GRANT TEMP ON DATABASE" in await refusal(url)
    finally:
        await superuser.execute(f"GRANT TEMP ON DATABASE {deployment.name} TO PUBLIC")


@pytest.mark.parametrize("release", RELEASES, ids=str)
async def test_the_usage_of_an_earlier_release_is_replayed(postgres, release):
    async with restored(postgres, (release.folder / "dump.sql").read_text()) as old:
        await migrate(old.owner_url, old.runtime_url, Environment.DEVELOPMENT)
        arguments = (release.folder / "catalog.yaml", "--days", "400", "--format", "json")
        finished = await quotum("catalog", "simulate", *arguments, env=old.env)
    told = json.loads(finished.succeeded())
    assert told["requests"] > 0
    assert told["denied"] == [], told
