import asyncio

from quotum_client.v1 import subscription_service_pb2 as pb
from tests.support.api import at, fails, when
from tests.support.deployment import catalog_data


async def test_each_change_is_logged_with_its_actor_and_correlation_id(api):
    tenant = await api.new_tenant()
    held = await api.subscribe(tenant, "pro")
    names = {"tenant_id": tenant, "subscription_id": held.id}
    await api.ChangePlan(**names, plan="enterprise")
    await api.CancelSubscription(**names, reason="moved", metadata=[("x-correlation-id", "req-7")])

    _, created, changed, canceled = await api.events(tenant)

    assert (created.type, created.to_status) == ("subscription.created", held.status)
    assert (changed.type, changed.data["from_plan"]) == ("plan.changed", "pro")
    assert (canceled.type, canceled.reason) == ("subscription.canceled", "moved")
    assert canceled.from_status == pb.SUBSCRIPTION_STATUS_ACTIVE
    assert canceled.to_status == pb.SUBSCRIPTION_STATUS_CANCELED
    assert canceled.actor.startswith("key:key_")
    assert (canceled.correlation_id, when(canceled.occurred_at)) == ("req-7", at("2027-01-15T12"))


async def test_a_repeated_key_makes_one_subscription(api, other_api):
    tenant = await api.new_tenant()

    made = await asyncio.gather(
        *(server.subscribe(tenant, "pro", idempotency_key="k") for server in [api, other_api] * 5)
    )

    assert len({held.id for held in made}) == 1
    with fails("ALREADY_EXISTS", "IDEMPOTENCY_KEY_REUSED"):
        await api.subscribe(tenant, "enterprise", idempotency_key="k")


async def test_an_ended_subscription_cannot_change(api):
    tenant = await api.new_tenant()
    names = {"tenant_id": tenant, "subscription_id": (await api.subscribe(tenant, "pro")).id}
    await api.CancelSubscription(**names)

    with fails("FAILED_PRECONDITION", "TRANSITION_REJECTED"):
        await api.ChangePlan(**names, plan="enterprise")
    assert await api.plan(tenant) == "free"


async def test_the_interval_follows_the_plans_prices(api, deployment):
    catalog = catalog_data()
    del catalog["plans"]["pro"]["prices"][0]
    await deployment.apply(catalog)
    tenant = await api.new_tenant()

    assert (await api.subscribe(tenant, "pro")).interval == "year"
    assert (await api.subscribe(tenant, "free")).interval == "month"
    with fails("INVALID_ARGUMENT", "INTERVAL_NOT_OFFERED"):
        await api.subscribe(tenant, "enterprise", interval="year")
    with fails("INVALID_ARGUMENT", "INVALID_FIELD"):
        await api.subscribe(tenant, "pro", interval="fortnight")


async def test_production_refuses_test_only_plans(deployment):
    async with deployment.server(environment="production") as api:
        tenant = await api.new_tenant()
        held = await api.subscribe(tenant, "pro")

        with fails("FAILED_PRECONDITION", "TEST_PLAN_IN_PRODUCTION"):
            await api.subscribe(tenant, "sandbox")
        with fails("FAILED_PRECONDITION", "TEST_PLAN_IN_PRODUCTION"):
            await api.ChangePlan(tenant_id=tenant, subscription_id=held.id, plan="sandbox")


async def test_unknown_things_are_named(api):
    tenant = await api.new_tenant()
    neighbours = await api.subscribe(await api.new_tenant(), "pro")

    with fails("INVALID_ARGUMENT", "UNKNOWN_PLAN", "Did you mean 'pro'?"):
        await api.subscribe(tenant, "Pro")
    with fails("NOT_FOUND", "TENANT_NOT_FOUND"):
        await api.subscribe("nobody", "pro")
    with fails("NOT_FOUND", "SUBSCRIPTION_NOT_FOUND"):
        await api.CancelSubscription(tenant_id=tenant, subscription_id=neighbours.id)
