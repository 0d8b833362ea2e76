"""A subscription that Quotum runs, with its calls: `await held.PauseSubscription()`."""

from functools import partial

from quotum_client.v1 import subscription_service_pb2 as pb


def status_of(subscription):
    return (
        pb.SubscriptionStatus.Name(subscription.status).removeprefix("SUBSCRIPTION_STATUS_").lower()
    )


class Held:
    def __init__(self, api, tenant, id):
        self.api, self.tenant, self.id = api, tenant, id

    def __getattr__(self, name):
        return partial(getattr(self.api, name), tenant_id=self.tenant, subscription_id=self.id)

    async def get(self):
        return (await self.GetSubscription()).subscription

    async def pay(self, succeeded=True, key=""):
        return (await self.RecordPayment(succeeded=succeeded, idempotency_key=key)).subscription

    async def status_and_plan(self, moment=None):
        """Its status and the tenant's plan, after moving the clock."""
        if moment:
            await self.api.set_clock(moment)
        return status_of(await self.get()), await self.api.plan(self.tenant)

    async def logged(self):
        events = await self.api.events(self.tenant)
        return [event.type for event in events if event.subscription_id == self.id]


async def hold(api, plan="pro", tenant=None, **fields):
    tenant = tenant or await api.new_tenant()
    return Held(api, tenant, (await api.subscribe(tenant, plan, **fields)).id)
