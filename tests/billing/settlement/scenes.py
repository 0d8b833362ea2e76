from datetime import timedelta

from quotum.base.caller import Caller
from quotum.billing.settlement.verifying import Verification
from quotum_client.v1.settlement_service_pb2 import CostBatchState
from tests.support.api import at
from tests.support.deployment import START, catalog_data
from tests.support.stripe_events import send

RENEWAL = at("2027-02-15T12:00")
SECOND = timedelta(seconds=1)
PREPAID_CHECKS = (
    "enforcement.counters",
    "enforcement.credit",
    "backlog.batches",
    "backlog.prepaid_usage",
)


def metered(dimension="tokens", **meter):
    catalog = catalog_data()
    catalog["dimensions"][dimension]["meter"] = {"event_name": "tokens_used", **meter}
    return catalog


def unlimited(**meter):
    catalog = metered(**meter)
    for plan in catalog["plans"].values():
        plan["limits"]["tokens"] = "unlimited"
    return catalog


class Shop:
    """Keeps Quotum's clock and the fake Stripe's together, and carries events between them."""

    def __init__(self, api, billing, worker):
        self.api, self.billing, self.worker = api, billing, worker

    async def deliver(self):
        events, self.billing.events = self.billing.events, []
        outcomes = await send(self.api, *events)
        await self.worker.idle()
        return outcomes

    async def move_to(self, moment):
        self.billing.advance(moment)
        await self.api.set_clock(moment)

    async def wait(self, **duration):
        await self.move_to(self.billing.now + timedelta(**duration))

    async def buy(self, tenant, customer, *items, **options):
        bought = self.billing.subscribe(tenant, customer, *items, **options)
        await self.deliver()
        return bought

    async def findings(self):
        """What `verify` and the audit say of payers."""
        check = Verification(self.worker.database, Caller("test"), START, self.billing.now)
        return [words async for words in check.payers()]


async def payer(api, name, plan="pro"):
    return await api.new_tenant(plan, id=name, stripe_customer_id=f"cus_{name}")


async def batches(api, tenant=""):
    """Oldest first."""
    return (await api.ListCostBatches(tenant_id=tenant, page_size=1000)).cost_batches[::-1]


def state(batch):
    name = CostBatchState.Name(batch.state).removeprefix("COST_BATCH_STATE_").lower()
    return f"{name} {batch.reason}".strip()


async def states(api, tenant=""):
    return [state(batch) for batch in await batches(api, tenant)]
