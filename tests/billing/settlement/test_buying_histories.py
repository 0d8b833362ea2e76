"""Random buying histories, against a fake Stripe that makes invoices.

A `History` is about who pays. Each use is of a different power of two, so that any sum tells which
uses it holds. A `PaidPeriod` is about how much: it has packs, reservations, refunds and spend caps.
A new kind of step is a method and a weight.
"""

import math
import random
from dataclasses import dataclass
from datetime import timedelta

import pytest

from quotum.admin.audit.model import Status
from tests.admin.audit.rehearsing import checked
from tests.billing.settlement.scenes import PREPAID_CHECKS, batches, state, unlimited
from tests.support.fake_billing import PRO, PRO_YEARLY, TOKENS
from tests.support.stripe_events import send

BASKETS = [(PRO, TOKENS), (PRO_YEARLY, TOKENS), (TOKENS,), (PRO,)]
STEPS = {"use": 8, "buy": 3, "cancel": 2, "wait": 3, "near_renewal": 2, "deliver": 3, "settle": 3}
STEPS_IN_A_HISTORY = 60
MOST_USES = 45  # Their sum stays within Stripe's 15 digits.

PAID_STEPS = {
    "use": 6,
    "reserve": 4,
    "settle": 3,
    "refund": 3,
    "buy_pack": 2,
    "set_cap": 1,
    "wait": 2,
    "sweep": 1,
}
STEPS_IN_A_PERIOD = 35
INCLUDED, PRICE = 60, 7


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


class PaidPeriod:
    """One billing period of a tenant, with its own account of what it was allowed."""

    def __init__(self, shop, sweep, chance, tenant):
        self.shop, self.api, self.sweep = shop, shop.api, sweep
        self.random, self.tenant = chance, tenant
        self.uses, self.reservations = {}, []
        self.most_owed = 0
        """The highest cap under which a consumption has added to the overage."""

    async def play(self):
        self.bought = await self.left_in_packs()
        await self.set_cap()
        await self.buy_pack()
        for step in self.random.choices([*PAID_STEPS], [*PAID_STEPS.values()], k=STEPS_IN_A_PERIOD):
            await getattr(self, step)()
        await self.wait(minutes=60)
        self.allowed = sum(self.uses.values())
        self.prepaid = self.bought - await self.left_in_packs()
        await self.sweep()

    async def left_in_packs(self):
        listed = await self.api.ListGrants(tenant_id=self.tenant)
        return sum(grant.remaining for grant in listed.grants)

    async def ask(self, call, **options):
        """It must be allowed exactly if the overage that it adds stays within the cap."""
        quantity, left = self.random.randint(1, 40), await self.left_in_packs()
        counted = sum(self.uses.values()) + sum(held for *_, held in self.reservations)
        unpaid = counted - (self.bought - left)
        added = quantity - max(INCLUDED - unpaid, 0) - left
        is_within_cap = added <= 0 or (max(unpaid - INCLUDED, 0) + added) * PRICE <= self.cap
        key = f"{self.random.getrandbits(64):x}"

        answer = await call(self.tenant, key, tokens=quantity, **options)

        assert answer.allowed == is_within_cap
        if answer.allowed and added > 0:
            self.most_owed = max(self.most_owed, self.cap)
        return key, answer, quantity

    async def use(self):
        key, answer, quantity = await self.ask(self.api.consume)
        if answer.allowed:
            self.uses[key] = quantity

    async def reserve(self):
        key, answer, quantity = await self.ask(self.api.reserve, seconds=600)
        if answer.allowed:
            lapses_at = self.shop.billing.now + timedelta(seconds=600)
            self.reservations.append((lapses_at, key, answer, quantity))

    async def settle(self):
        if self.reservations:
            _, key, answer, held = self.reservations.pop(
                self.random.randrange(len(self.reservations))
            )
            self.uses[key] = self.random.randint(0, held)
            await self.api.settle(self.tenant, answer, tokens=self.uses[key])

    async def refund(self):
        if keys := [key for key, quantity in self.uses.items() if quantity]:
            key = self.random.choice(keys)
            quantity = self.random.randint(1, self.uses[key])
            await self.api.refund(self.tenant, key, tokens=quantity)
            self.uses[key] -= quantity

    async def buy_pack(self):
        quantity = self.random.randint(5, 30)
        await self.api.grant(self.tenant, "tokens", quantity, prepaid=True)
        self.bought += quantity

    async def set_cap(self):
        cap = self.random.choice([None, 0, 100, 210, 400, 700])
        await self.api.SetSpendCap(tenant_id=self.tenant, amount_minor=cap)
        self.cap = math.inf if cap is None else cap

    async def wait(self, minutes=4):
        await self.shop.wait(minutes=minutes)
        self.reservations = [each for each in self.reservations if each[0] > self.shop.billing.now]


@pytest.mark.parametrize("seed", range(3))
async def test_every_unit_allowed_is_included_or_prepaid_or_invoiced_within_the_cap(
    deployment, shop, settle, seed
):
    catalog = unlimited(included=INCLUDED)
    catalog["plans"]["pro"]["overage"] = {"tokens": {"amount_minor": PRICE, "currency": "BRL"}}
    await deployment.apply(catalog)
    tenant, chance = await shop.api.new_tenant(), random.Random(seed)
    held = await shop.buy(tenant, "cus_a")
    paid = []

    for _ in range(3):
        period = PaidPeriod(shop, settle, chance, tenant)
        await period.play()
        for outcome in await checked(deployment, *PREPAID_CHECKS):
            assert outcome.status is Status.PASSED, outcome
        await shop.move_to(held.next_invoice_at + timedelta(hours=2))
        await shop.deliver()

        invoiced = sum(each.value for each in shop.billing.lines[-1].events)
        assert period.allowed == min(period.allowed, INCLUDED) + period.prepaid + invoiced
        assert 0 <= invoiced * PRICE <= period.most_owed
        paid.append((period.prepaid, invoiced))

    assert all(map(any, zip(*paid, strict=True))), "The seed must reach packs and invoices."
