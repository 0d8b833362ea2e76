"""Random buying histories, against a fake Stripe that makes invoices.

Each use is of a different power of two, so that any sum tells which uses it holds. A new kind of
step is a method of `History` and a weight in STEPS. One that changes what is owed amends `uses`.
"""

import random
from dataclasses import dataclass
from datetime import timedelta

import pytest

from tests.billing.settlement.scenes import batches, state
from tests.support.fake_billing import PRO, PRO_YEARLY, TOKENS
from tests.support.stripe_events import send

BASKETS = [(PRO, TOKENS), (PRO_YEARLY, TOKENS), (TOKENS,), (PRO,)]
STEPS = {"use": 8, "buy": 3, "cancel": 2, "wait": 3, "near_renewal": 2, "deliver": 3, "settle": 3}
STEPS_IN_A_HISTORY = 60
MOST_USES = 45  # Their sum stays within Stripe's 15 digits.


@dataclass
class Use:
    quantity: int
    payers: set[str]
    """The customers whose subscriptions billed its tenant's usage at the time."""

    def is_in(self, total):
        return bool(int(total) & self.quantity)


class History:
    """In a tidy one, events and sweeps come on time and no usage is dropped at a cancellation."""

    def __init__(self, shop, settle, seed, is_tidy):
        self.shop, self.billing, self._sweep = shop, shop.billing, settle
        self.random, self.is_tidy = random.Random(seed), is_tidy
        self.tenants, self.bought, self.uses = ["one", "two"], [], []
        self.has_unsettled_usage = False

    async def play(self):
        for tenant in self.tenants:
            await self.shop.api.new_tenant(id=tenant)
            await self.buy(tenant)
        for step in self.random.choices(list(STEPS), list(STEPS.values()), k=STEPS_IN_A_HISTORY):
            if self.is_tidy:
                await self.shop.deliver()
                if step in ("wait", "near_renewal", "cancel"):
                    await self.settle()
            await getattr(self, step)(self.random.choice(self.tenants))
            await self.shop.wait(minutes=1)
        await self.shop.deliver()
        await self._sweep()
        self.billing.advance(self.billing.now + timedelta(days=32))

    def running(self, tenant):
        return [held for owner, held in self.bought if owner == tenant and not held.ended_at]

    def is_invoiced(self, use):
        """Exactly once, and to one of its payers."""
        billed_to = [customer for customer, units in self.billing.invoiced() if use.is_in(units)]
        return len(billed_to) == 1 and billed_to[0] in use.payers

    async def use(self, tenant):
        if len(self.uses) < MOST_USES:
            payers = {held.customer for held in self.running(tenant) if TOKENS in held.items}
            self.uses.append(use := Use(2 ** len(self.uses), payers))
            assert (await self.shop.api.consume(tenant, tokens=use.quantity)).allowed
            self.has_unsettled_usage = True

    async def buy(self, tenant):
        """A link makes a new customer. Otherwise a former one may come back."""
        busy = {held.customer for held in self.running(tenant)}
        former = sorted({held.customer for owner, held in self.bought if owner == tenant} - busy)
        by_link = not former or self.random.random() < 0.5
        customer = f"cus_{len(self.bought)}" if by_link else self.random.choice(former)
        items = self.random.choice(BASKETS)
        self.bought.append(
            (tenant, self.billing.subscribe(tenant, customer, *items, by_link=by_link))
        )

    async def cancel(self, tenant):
        if running := self.running(tenant):
            held = self.random.choice(running)
            if self.random.random() < 0.4:
                self.billing.cancel_at_period_end(held)
            else:
                self.billing.cancel(held, invoice_now=self.is_tidy or self.random.random() < 0.5)

    async def wait(self, tenant):
        await self.shop.wait(hours=self.random.choice([1, 30, 200]))

    async def near_renewal(self, tenant):
        if running := self.running(tenant):
            renewal = min(held.next_invoice_at for held in running)
            await self.shop.move_to(max(self.billing.now, renewal - timedelta(minutes=3)))

    async def deliver(self, tenant):
        """Some of what is outstanding, in any order."""
        events = self.billing.events
        self.random.shuffle(events)
        await send(
            self.shop.api, *(events.pop() for _ in range(self.random.randint(0, len(events))))
        )
        await self.shop.worker.idle()

    async def settle(self, tenant=None):
        if self.has_unsettled_usage:
            await self._sweep()
        self.has_unsettled_usage = False


@pytest.mark.parametrize("seed", [0, 1, 2, 3, 4, 20])
async def test_every_billable_unit_is_on_one_invoice_of_its_payer_or_is_flagged(
    api, shop, settle, seed
):
    history = History(shop, settle, seed, is_tidy=seed % 3 == 0)

    await history.play()

    made, findings = await batches(api), " ".join(await shop.findings())
    assert any(use.payers for use in history.uses)
    assert sum(int(batch.usage) for batch in made) == sum(use.quantity for use in history.uses)
    for batch in made:
        astray = [u for u in history.uses if u.is_in(batch.usage) and not history.is_invoiced(u)]
        is_flagged = batch.late or batch.id in findings or state(batch).startswith("waiting")
        if any(use.payers for use in astray):
            assert is_flagged, (astray, batch)
            assert not history.is_tidy, (astray, batch)
        elif not astray:
            assert not is_flagged, (batch, findings)
