import pytest

from quotum.base.caller import Caller
from quotum.base.errors import Refused
from quotum.plans.subscriptions.versions import move_outdated
from tests.support.api import fails
from tests.support.deployment import catalog_data


async def limit(api, tenant):
    return (await api.quota(tenant, "api_calls")).limit


async def versions(api):
    return {plan.id: plan.version for plan in (await api.GetCatalog(include_hidden=True)).plans}


async def test_subscriptions_keep_their_limits_until_they_are_migrated(api, deployment):
    old, on_default = await api.new_tenant("pro"), await api.new_tenant()
    catalog = catalog_data()
    catalog["plans"]["pro"]["limits"]["api_calls"] = 500
    catalog["plans"]["free"]["limits"]["api_calls"] = 50
    await deployment.apply(catalog)
    new = await api.new_tenant("pro")
    assert [await limit(api, tenant) for tenant in (old, new, on_default)] == [1000, 500, 50]

    async with deployment.database() as database:
        assert sum([moved async for moved in move_outdated(database, Caller("cli"))]) == 1

    assert await limit(api, old) == 500
    (event,) = await api.events(old, "plan.changed")
    assert (event.actor, event.data["plan_version"]) == ("cli", 2)


async def test_applying_the_same_catalog_changes_nothing(api, deployment):
    assert await deployment.apply(catalog_data()) == []
    assert len(await api.events("", "catalog.applied")) == 1


async def test_only_limits_and_features_make_a_new_version(api, deployment):
    catalog = catalog_data()
    catalog["plans"]["free"]["name"] = "Grátis"
    catalog["plans"]["pro"]["prices"].reverse()
    catalog["plans"]["enterprise"]["features"]["sso"] = 1
    await deployment.apply(catalog)

    assert await versions(api) == {"free": 1, "sandbox": 1, "pro": 1, "enterprise": 2}
    assert await deployment.apply(catalog) == []


@pytest.mark.parametrize(
    ("dimension", "saying"),
    [
        (None, "cannot be removed"),
        ({"kind": "stock"}, "kind and window cannot change"),
        ({"kind": "flow", "window": "year"}, "kind and window cannot change"),
    ],
)
async def test_a_dimension_can_change_only_until_it_is_promised_or_used(
    api, deployment, dimension, saying
):
    catalog = catalog_data()
    catalog["dimensions"]["emails"] = dimension
    if dimension is None:
        for entries in (catalog["dimensions"], *(p["limits"] for p in catalog["plans"].values())):
            entries.pop("emails", None)
    assert await deployment.apply(catalog)
    assert await deployment.apply(catalog_data())
    tenant = await api.new_tenant("pro")
    before = await api.GetCatalog()

    with pytest.raises(Refused, match=f"dimensions.emails: is in a plan version .*{saying}"):
        await deployment.apply(catalog)
    await api.consume(tenant, emails=1)
    with pytest.raises(Refused, match=f"dimensions.emails: has usage.*{saying}"):
        await deployment.apply(catalog)

    assert await api.GetCatalog() == before


async def test_a_plan_can_be_removed_once_nobody_holds_it(api, deployment):
    tenant = await api.new_tenant()
    held = await api.subscribe(tenant, "pro")
    catalog = catalog_data()
    del catalog["plans"]["pro"]
    with pytest.raises(Refused, match=r"plans\.pro: cannot be removed while 1 "):
        await deployment.apply(catalog)

    await api.CancelSubscription(tenant_id=tenant, subscription_id=held.id)
    await deployment.apply(catalog)

    with fails("INVALID_ARGUMENT", "UNKNOWN_PLAN"):
        await api.subscribe(tenant, "pro")
    assert (await api.consume(tenant, api_calls=101)).upgrade_plan == "enterprise"
    ended = await api.GetSubscription(tenant_id=tenant, subscription_id=held.id)
    assert ended.subscription.plan == "pro"


async def test_a_pricing_page_gets_the_visible_plans_in_order(api):
    reader = await api.new_key("read")

    catalog = await reader.GetCatalog()

    assert [plan.id for plan in catalog.plans] == ["free", "pro", "enterprise"]
    _, pro, enterprise = catalog.plans
    assert [(p.amount_minor, p.interval) for p in pro.prices] == [(4900, "month"), (49000, "year")]
    assert enterprise.limits[0].unlimited
    assert not enterprise.limits[0].HasField("limit")
    with fails("PERMISSION_DENIED"):
        await reader.GetCatalog(include_hidden=True)
