"""Sets up tenants whom a gateway bills, and reads what was mirrored for them."""

import uuid
from datetime import timedelta

from quotum_client.v1.subscription_service_pb2 import SubscriptionStatus
from tests.support.api import window
from tests.support.deployment import START


def day(number, **more):
    return START + timedelta(days=number, **more)


async def new_customer(api):
    """A tenant whose id is also its customer id at both gateways."""
    name = f"cus_{uuid.uuid4().hex[:12]}"
    return await api.new_tenant(id=name, stripe_customer_id=name, asaas_customer_id=name)


async def subscriptions(api, tenant):
    return list((await api.ListSubscriptions(tenant_id=tenant)).subscriptions)


async def mirrored(api, tenant):
    [held] = await subscriptions(api, tenant)
    return held


async def status(api, tenant):
    name = SubscriptionStatus.Name((await mirrored(api, tenant)).status)
    return name.removeprefix("SUBSCRIPTION_STATUS_").lower()


async def logged(api, tenant):
    """The types of the billing events about its subscriptions."""
    return [e.type for e in await api.events(tenant) if not e.type.startswith(("tenant", "quota"))]


async def parked(api):
    return [event.parked_for for event in (await api.ListParkedEvents()).events]


async def assert_pro_ends(api, tenant, moment):
    await api.set_clock(moment - timedelta(seconds=1))
    assert await api.plan(tenant) == "pro"
    await api.set_clock(moment)
    assert await api.plan(tenant) == "free"


async def as_if_imported(api, owner, tenant, gateway):
    """An active Pro subscription from START, with the gateway's id and none of its events."""
    held = await api.subscribe(tenant, "pro")
    await owner.execute(
        "UPDATE quotum.subscriptions SET gateway = $1, gateway_subscription_id = $2 WHERE id = $3",
        gateway,
        f"sub_of_{tenant}",
        held.id,
    )
    return held


async def imported(run_import, gateway, **columns):
    """A new customer, whose Pro subscription comes from a file with these columns."""
    name = f"cus_{uuid.uuid4().hex[:12]}"
    row = {
        "id": name,
        "plan": "pro",
        f"{gateway}_customer_id": name,
        f"{gateway}_subscription_id": f"sub_of_{name}",
        **columns,
    }
    await run_import(",".join(row), ",".join(map(str, row.values())))
    return name


async def owes(api, tenant):
    return (await api.GetEntitlements(tenant_id=tenant)).payment_required


async def tokens(api, tenant):
    """How many are used, and the window's bounds, such as `(30, "01-05 00:00", "02-05 14:32")`."""
    quota = await api.quota(tenant, "tokens")
    return quota.used, *(f"{bound:%m-%d %H:%M}" for bound in window(quota))
