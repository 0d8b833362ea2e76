import asyncio

import pytest

from quotum.admin.imports import importing
from quotum.admin.imports.summary import Fate, Kind
from quotum.base.errors import Invalid

MANY = ["id,plan,usage_api_calls", *(f"t{n},pro,7" for n in range(30))]


async def totals(owner):
    return tuple(
        await owner.fetchrow(
            """
            SELECT (SELECT count(*) FROM quotum.tenants),
                (SELECT count(*) FROM quotum.subscriptions),
                (SELECT sum(used) FROM quotum.counters),
                (SELECT count(*) FROM quotum.billing_events WHERE actor = 'import')
            """
        )
    )


async def subscription_of(owner, tenant):
    found = await owner.fetchval("SELECT id FROM quotum.subscriptions WHERE tenant_id = $1", tenant)
    return {"tenant_id": tenant, "subscription_id": found}


@pytest.fixture
def ten_tenants_a_batch(monkeypatch):
    monkeypatch.setattr(importing, "RECORDS_PER_TRANSACTION", 30)


@pytest.mark.usefixtures("ten_tenants_a_batch")
async def test_an_interrupted_import_is_finished_by_a_rerun(run_import, owner):
    def interrupt(count):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        await run_import(*MANY, advance=interrupt)
    assert await totals(owner) == (10, 10, 70, 30)

    summary = await run_import(*MANY)

    assert await totals(owner) == (30, 30, 210, 90)
    assert summary.counts[Kind.TENANTS, Fate.LEFT_ALONE] == 10


@pytest.mark.usefixtures("ten_tenants_a_batch")
async def test_imports_that_run_at_once_double_nothing(run_import, owner):
    summaries = await asyncio.gather(*(run_import(*MANY) for _ in range(3)))

    assert await totals(owner) == (30, 30, 210, 90)
    assert sum(each.counts[Kind.TENANTS, Fate.MADE] for each in summaries) == 30


async def test_a_rerun_undoes_nothing_that_has_happened_since(run_import, api, owner):
    lines = [
        "id,name,plan,valid_until,usage_api_calls",
        "canceled,,pro,,",
        "deleted,,pro,,",
        "ex-member,,pro,2027-12-31,",
        "upgraded,Acme,pro,,40",
    ]
    await run_import(*lines)
    await api.CancelSubscription(**await subscription_of(owner, "canceled"))
    await api.DeleteSubscription(**await subscription_of(owner, "deleted"))
    await api.DeleteSubscription(**await subscription_of(owner, "ex-member"))
    await api.ChangePlan(**await subscription_of(owner, "upgraded"), plan="enterprise")
    renamed = {"id": "upgraded", "name": "Acme Group"}
    await api.UpdateTenant(tenant=renamed, update_mask={"paths": ["name"]})
    await api.consume("upgraded", api_calls=2)
    before = await totals(owner)

    summary = await run_import(*lines)
    assert await api.used("upgraded", "api_calls") == 42
    await api.set_clock("2027-02-15T12:00:00")
    await run_import(*lines)

    assert await totals(owner) == before
    assert await api.used("upgraded", "api_calls") == 0
    assert summary.differences == 5


async def test_a_later_file_changes_fields_and_adds_renewals_but_blanks_nothing(run_import, api):
    header = "id,name,email,plan,valid_until"
    await run_import(header, "acme,Acme,billing@example.com,pro,2026-12-31")

    summary = await run_import(header, "acme,Acme Ltd,,pro,2026-12-31", "acme,,,pro,2027-12-31")

    tenant = (await api.GetTenant(tenant_id="acme")).tenant
    assert (tenant.name, tenant.email) == ("Acme Ltd", "billing@example.com")
    assert len(await api.events("acme", "tenant.updated")) == 1
    assert await api.plan("acme") == "pro"
    assert summary.counts == {
        (Kind.TENANTS, Fate.CHANGED): 1,
        (Kind.MEMBERSHIPS, Fate.LEFT_ALONE): 1,
        (Kind.MEMBERSHIPS, Fate.MADE): 1,
    }


async def test_a_gateways_subscription_gets_no_twin_with_or_without_its_id(run_import, api, owner):
    header = "id,plan,stripe_subscription_id"
    await run_import(header, "acme,pro,sub_1", "globex,pro,")
    await owner.execute(
        "UPDATE quotum.subscriptions SET status = 'canceled', ended_at = created_at"
        " WHERE gateway IS NOT NULL"
    )

    await run_import(header, "acme,pro,sub_1")
    await run_import(header, "acme,pro,")
    with pytest.raises(Invalid, match="DeleteSubscription"):
        await run_import(header, "globex,pro,sub_2")

    assert await api.plan("acme") == "free"
    assert await owner.fetchval("SELECT count(*) FROM quotum.subscriptions") == 2


async def test_units_that_are_only_reserved_at_an_import_do_not_silence_a_warning(api, run_import):
    held = await api.reserve(await api.new_tenant(id="a"), api_calls=70)
    await run_import("id,usage_api_calls", "a,15")

    await api.settle("a", held, api_calls=70)

    assert len(await api.events("a", "quota.warning")) == 1
