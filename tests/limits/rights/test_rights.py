from quotum_client.v1 import subscription_service_pb2 as pb
from tests.support.api import at, fails, when


async def test_a_tenant_without_a_subscription_has_the_default_plan(api):
    rights = await api.GetEntitlements(tenant_id=await api.new_tenant())

    assert (rights.plan, rights.status) == ("free", pb.SUBSCRIPTION_STATUS_UNSPECIFIED)
    assert dict(rights.features) == {"sso": False, "support": "community"}
    limits = [(quota.dimension, quota.limit) for quota in rights.quotas]
    assert limits == [("api_calls", 100), ("emails", 0), ("projects", 3), ("seats", 1)]
    assert [quota.dimension for quota in rights.not_in_plan] == ["tokens"]
    assert not rights.HasField("valid_until")


async def test_the_highest_granting_subscription_wins(api):
    tenant = await api.new_tenant()
    highest = await api.subscribe(tenant, "enterprise")
    await api.subscribe(tenant, "pro")
    assert await api.plan(tenant) == "enterprise"

    await api.CancelSubscription(tenant_id=tenant, subscription_id=highest.id)

    assert await api.plan(tenant) == "pro"


async def test_the_clock_alone_ends_a_subscription_cancelled_at_period_end(api):
    tenant = await api.new_tenant()
    held = await api.subscribe(tenant, "pro")
    await api.CancelSubscription(tenant_id=tenant, subscription_id=held.id, at_period_end=True)

    await api.set_clock("2027-02-15T11:59:59.999999")
    rights = await api.GetEntitlements(tenant_id=tenant)
    assert (rights.plan, when(rights.valid_until)) == ("pro", at("2027-02-15T12:00"))

    await api.set_clock("2027-02-15T12:00")
    rights = await api.GetEntitlements(tenant_id=tenant)
    assert (rights.plan, rights.status) == ("free", pb.SUBSCRIPTION_STATUS_CANCELED)
    assert not (await api.consume(tenant, tokens=1)).allowed


async def test_an_unknown_tenant_has_no_rights(api):
    with fails("NOT_FOUND", "TENANT_NOT_FOUND"):
        await api.GetEntitlements(tenant_id="nobody")
