"""How an entity's id leaves: by erasure, or by retention once it is idle."""

import asyncpg
import pytest

from tests.pricing.test_upkeep import assert_audit_passes, prune, stored  # noqa: F401
from tests.support.api import fails

ID = "ana@example.com"
ANA = {"member": ID}


async def tables_that_hold(owner, text):
    tables = await owner.fetch("SELECT tablename FROM pg_tables WHERE schemaname = 'quotum'")
    query = "SELECT true FROM quotum.{} AS stored WHERE strpos(stored::text, $1) > 0"
    return {name for (name,) in tables if await owner.fetchval(query.format(name), text)}


async def erase(api, tenant, kind="member"):
    await api.EraseEntity(tenant_id=tenant, kind=kind, entity=ID)


async def test_an_erased_id_is_nowhere_and_the_totals_stay(api, deployment, owner, team, prune):  # noqa: F811
    await api.CreateEndpoint(endpoint={"url": "http://127.0.0.1:9/hooks"})
    await api.consume(team, by=ANA, credits=7)
    await prune("2030-04-10", ledger_days=35)
    await api.SetBudget(tenant_id=team, dimension="member_credits", entity=ID, limit=100)
    await api.override(team, "LIMIT", "member_credits", limit=200, entity=ID)
    await api.consume(team, "k", by=ANA, images=20)
    held = await api.reserve(team, by=ANA, images=5)
    holders = {
        "counters",
        "ledger",
        "decisions",
        "overrides",
        "usage_totals",
        "billing_events",
        "outbox",
    }
    assert await tables_that_hold(owner, ID) == holders
    assert ID in str(await api.ExportTenant(tenant_id=team, page_size=1000))

    await erase(api, team)
    await erase(api, team)

    assert await tables_that_hold(owner, ID) == set()
    assert await api.used(team, "credits") == 100
    await assert_audit_passes(deployment)
    assert (await api.consume(team, "k", by=ANA, images=20)).replayed
    await api.settle(team, held, images=1)
    await api.refund(team, "k", images=10)
    assert await api.used(team, "credits") == 44
    assert await tables_that_hold(owner, ID) == set()
    await assert_audit_passes(deployment)


async def test_erasure_spares_other_kinds_and_tenants(api, deployment, team, pro):
    for tenant in team, pro:
        await api.consume(tenant, by={"member": ID, "workspace": ID}, credits=1, projects=2)

    await erase(api, team, "workspace")

    assert (await api.quota(team, "member_credits", ANA)).used == 1
    theirs = await api.ListEntities(tenant_id=pro, dimension="workspace_projects")
    assert [each.used for each in theirs.quotas] == [2]
    assert (await api.release(team, projects=2)).quotas[0].used == 0
    await assert_audit_passes(deployment)
    with fails("INVALID_ARGUMENT", "UNKNOWN_ENTITY_KIND", "'member'"):
        await erase(api, team, "membre")
    with fails("NOT_FOUND", "TENANT_NOT_FOUND"):
        await erase(api, "nobody")


async def test_erasing_a_tenant_changes_only_the_entities_in_its_events(api, owner, team):
    await api.consume(team, by=ANA, credits=1500)

    await api.EraseTenant(tenant_id=team)

    assert await tables_that_hold(owner, ID) == set()
    assert (await api.events(team, "quota.exhausted"))[0].data["used"] == "1500"
    with pytest.raises(asyncpg.PostgresError, match="cannot be changed"):
        await owner.execute(
            "SET LOCAL quotum.is_erasing = on; UPDATE quotum.billing_events SET data = '{}'"
        )


async def test_idle_entities_are_pruned(api, deployment, owner, team, prune):  # noqa: F811
    await api.consume(team, by={"member": "ana", "workspace": "design"}, credits=1, projects=2)
    await api.consume(team, by={"workspace": "sales"}, projects=1)
    await api.set_clock("2030-04-20")
    await api.release(team, by={"workspace": "design"}, projects=2)

    for moment, left in (
        ("04-21", {"ana", "sales"}),
        ("04-22", {"ana", "sales"}),
        ("06-01", {"sales"}),
    ):
        await prune(f"2030-{moment}", ledger_days=35)
        assert set(await stored(owner, "counters", "entity")) == {"", *left}
        await assert_audit_passes(deployment)
    await prune("2030-06-02", ledger_days=35)
    assert set(await stored(owner, "ledger", "entity")) == {"", "sales"}
