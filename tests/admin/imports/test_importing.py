import asyncpg
import pytest

from tests.support.api import at, window
from tests.support.deployment import START
from tests.support.examples import example, paste
from tests.support.processes import quotum


async def test_the_example_prints_what_the_docs_show(deployment, api, tmp_path):
    printed = await paste(example("docs/guides/import.md", "cat >"), tmp_path, deployment.env)

    summary = example("docs/guides/import.md", "Imported.")
    dry_run = summary.replace("Imported.", "This was a dry run: nothing was written.")
    assert printed == dry_run + summary
    assert [await api.plan(each) for each in ("acme", "globex", "initech")] == [
        "pro",
        "pro",
        "free",
    ]
    assert await api.used("acme", "api_calls") == 640


async def test_the_command_refuses_a_doubtful_file_until_flags_settle_it(
    deployment, owner, tmp_path
):
    path = tmp_path / "in.csv"
    path.write_text("id,plan,valid_until,usage_seats\nacme,pro,01/02/2028,1.000\n")

    refused = await quotum("import", path, env=deployment.env)
    flags = ("--date-order", "dmy", "--thousands-separator", ".")
    (await quotum("import", path, *flags, env=deployment.env)).succeeded()

    refused.refused("row 2, column C", "row 2, column D", "Nothing was imported.")
    assert str(await owner.fetchval("SELECT valid_until FROM quotum.subscriptions")) == "2028-02-01"
    assert await owner.fetchval("SELECT used FROM quotum.counters") == 1000


async def test_a_tenant_arrives_exactly_and_its_events_hold_no_name(run_import, api, owner):
    name = "Acme'); DROP TABLE :x --"
    await run_import(
        "id,name,email,time_zone,locale,register_number,plan",
        f"acme,{name},billing@example.com,,,9007199254740993,pro",
        "acme,,,america/sao_paulo,PT_br,,pro",
    )

    tenant = (await api.GetTenant(tenant_id="acme")).tenant
    assert (tenant.name, tenant.register_number) == (name, 9007199254740993)
    assert (tenant.time_zone, tenant.locale) == ("America/Sao_Paulo", "pt-BR")
    events = await api.events("acme")
    assert [(each.type, each.actor) for each in events] == [
        ("tenant.created", "import"),
        ("subscription.created", "import"),
    ]
    assert "Acme" not in str(events)
    assert "example.com" not in str(events)


async def test_what_has_run_out_arrives_ended_with_one_event_each(run_import, api, owner):
    await run_import(
        "id,time_zone,plan,status,valid_until,trial_end,past_due_since,stripe_subscription_id",
        "lapsed,America/Sao_Paulo,pro,,2026-06-30,,,",
        "last-day,,pro,,2027-01-15,,,",
        "trying,,pro,trialing,,2027-01-20,,",
        "tried,,pro,trialing,,2027-01-10,,",
        "in-grace,,pro,past_due,,,2027-01-10,sub_1",
        "owing,,pro,past_due,,,2027-01-01,sub_2",
    )

    held = {row["tenant_id"]: row for row in await owner.fetch("TABLE quotum.subscriptions")}
    assert {name: (row["status"], await api.plan(name)) for name, row in held.items()} == {
        "lapsed": ("expired", "free"),
        "last-day": ("active", "pro"),
        "trying": ("trialing", "pro"),
        "tried": ("expired", "free"),
        "in-grace": ("past_due", "pro"),
        "owing": ("unpaid", "free"),
    }
    assert held["lapsed"]["ended_at"] == at("2026-07-01T03:00:00")
    assert {name for name, row in held.items() if not row["activated_at"]} == {"trying", "tried"}
    assert {row["imported_at"] for row in held.values()} == {START}
    assert (held["owing"]["gateway_status"], held["owing"]["cancel_is_final"]) == (None, False)
    assert [len(await api.events(name)) for name in held] == [2] * 6


async def test_usage_counts_in_the_billing_period_that_the_file_gives(run_import, api):
    await run_import(
        "id,time_zone,plan,period_start,period_end,usage_tokens",
        "both,America/Sao_Paulo,pro,2027-01-05,2027-02-05,30",
        "start,,pro,2026-11-05 03:00,,30",
        "end,,pro,,2027-02-05T03:00:00Z,30",
    )

    for tenant in ("both", "start", "end"):
        quota = await api.quota(tenant, "tokens")
        assert quota.used == 30
        assert window(quota) == (at("2027-01-05T03:00:00"), at("2027-02-05T03:00:00"))


async def test_usage_may_pass_the_limit_and_is_never_announced(run_import, api, owner):
    await api.new_tenant(id="acme")
    await api.consume("acme", api_calls=5)

    await run_import("id,usage_api_calls,usage_projects", "acme,85,10")

    assert (await api.consume("acme", api_calls=1)).quotas[0].used == 91
    assert not (await api.consume("acme", projects=1)).allowed
    assert await api.events("acme", "quota.warning", "quota.exhausted") == []
    ledger = await owner.fetch(
        "SELECT dimension, sum(quantity), count(*) FILTER (WHERE operation = 'import')"
        " FROM quotum.ledger GROUP BY 1 ORDER BY 1"
    )
    assert list(map(tuple, ledger)) == [("api_calls", 91, 1), ("projects", 10, 1)]


async def test_the_usage_function_keeps_to_the_bound_tenant_and_counts_once(run_import, runtime):
    await run_import("id", "acme", "globex")
    call = "SELECT quotum.import_usage(ARRAY[$1], '{seats}', '{5}', '')"
    await runtime.execute("SET quotum.bound_tenant = 'acme'")

    with pytest.raises(asyncpg.InsufficientPrivilegeError):
        await runtime.execute(call, "globex")
    await runtime.execute(call, "acme")
    await runtime.execute(call, "acme")

    assert await runtime.fetchval("SELECT used FROM quotum.counters") == 5
