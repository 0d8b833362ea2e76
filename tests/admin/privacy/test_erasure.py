import asyncio

from tests.billing.gateways.mirrors import day, new_customer, parked
from tests.faults.load import under_load
from tests.support import stripe_events as stripe
from tests.support.api import fails
from tests.support.examples import example
from tests.support.processes import quotum


async def tables_with(owner, text):
    tables = await owner.fetch("SELECT tablename FROM pg_tables WHERE schemaname = 'quotum'")
    search = "SELECT true FROM quotum.{} AS stored WHERE stored::text ~ $1 LIMIT 1"
    return {table for (table,) in tables if await owner.fetchval(search.format(table), text)}


async def test_erasure_leaves_only_ids_and_touches_no_other_tenant(api, keys, owner):
    personal = "private-ana|9007199254740993"
    assert {"tenants", "ledger", "api_keys"} < await tables_with(owner, personal)
    events = await api.events("ana")
    bobs = await api.ExportTenant(tenant_id="bob")
    await api.using(keys["ana"]).GetEntitlements(tenant_id="ana")

    for _ in range(2):
        await api.EraseTenant(tenant_id="ana")
    late = stripe.update("c_ana", at=day(12))
    assert await stripe.send(api, late, stripe.update("c_ana", id="sub_new")) == ["ignored"] * 2

    assert await tables_with(owner, personal) == set()
    assert await tables_with(owner, r"\mana\M") == {"billing_events", "tombstones"}
    assert await tables_with(owner, r"\mc_ana\M") == {"tombstones"}
    assert await parked(api) == []
    log = (await api.ListBillingEvents(page_size=1000)).events
    *kept, erased = [event for event in log if event.tenant_id == "ana"]
    assert (kept, erased.type) == (events, "tenant.erased")
    assert await api.ExportTenant(tenant_id="bob") == bobs
    with fails("UNAUTHENTICATED"):
        await api.using(keys["ana"]).GetEntitlements(tenant_id="ana")
    with fails("NOT_FOUND"):
        await api.consume("ana", "private-ana", api_calls=1)
    with fails("ALREADY_EXISTS", "TENANT_ERASED"):
        await api.new_tenant(id="ana")


async def test_erasure_is_refused_while_a_gateway_could_charge_and_needs_an_admins_yes(
    deployment, api, tmp_path
):
    tenant = await new_customer(api)
    command = (
        example("docs/operating/retention.md", "tenant erase").replace("acme", tenant).split()[1:]
    )
    await stripe.send(api, stripe.update(tenant, "unpaid"))

    with fails("FAILED_PRECONDITION", "LIVE_GATEWAY_SUBSCRIPTION", f"sub_of_{tenant}"):
        await api.EraseTenant(tenant_id=tenant)
    (await quotum(*command, env=deployment.env)).refused("Stripe could still charge")

    await stripe.send(api, stripe.update(tenant, "canceled", at=day(1)))
    with fails("PERMISSION_DENIED", "MISSING_SCOPE"):
        await (await api.new_key("support", "provision")).EraseTenant(tenant_id=tenant)
    with fails("NOT_FOUND", "TENANT_NOT_FOUND"):
        await api.EraseTenant(tenant_id="nobody")
    (await quotum("tenant", "erase", tenant, env=deployment.env)).refused("for good?")
    assert await api.plan(tenant) == "free"

    assert "Erased" in (await quotum(*command, env=deployment.env)).succeeded()
    (tmp_path / "in.csv").write_text(f"tenant_id,name\n{tenant},Back again\n")
    imported = await quotum("import", tmp_path / "in.csv", env=deployment.env)
    assert "the tenant was erased" in imported.succeeded()
    with fails("NOT_FOUND"):
        await api.GetTenant(tenant_id=tenant)


async def test_decisions_that_race_an_erasure_leave_nothing_behind(api, other_api, owner):
    tenant = await api.new_tenant("enterprise")

    async with under_load([tenant], api, other_api) as load:
        await asyncio.gather(*(each.EraseTenant(tenant_id=tenant) for each in (api, other_api)))
        await load.loses_callers(32)

    assert {why.split(":")[0] for why in load.unknown.values()} == {"NOT_FOUND"}
    assert await tables_with(owner, tenant) == {"billing_events", "tombstones"}
