"""The subscriptions of a fake Stripe account, which renew, end and make invoices as time passes."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from tests.support import stripe_events
from tests.support.deployment import START

GRACE = timedelta(hours=1)


class Item(NamedTuple):
    price: str
    interval: str = "month"
    event_name: str = ""
    """Its meter's, if it is metered."""
    quantity: int = 1


PRO = Item("price_pro_monthly")
PRO_YEARLY = Item("price_pro_yearly", "year")
TOKENS = Item("price_tokens", event_name="tokens_used")


@dataclass
class Subscription:
    id: str
    customer: str
    items: tuple[Item, ...]
    started_at: datetime
    metadata: dict
    status: str = "active"
    cancel_at: datetime | None = None
    ended_at: datetime | None = None
    renewals: Counter = field(default_factory=Counter)
    invoices: int = 1

    def period(self, item):
        step = relativedelta(**{f"{item.interval}s": 1})
        return tuple(self.started_at + step * (self.renewals[item] + n) for n in (0, 1))

    @property
    def next_invoice_at(self):
        return min(self.period(item)[1] for item in self.items)


@dataclass
class UsageLine:
    customer: str
    event_name: str
    start: datetime
    end: datetime
    finalizes_at: datetime
    events: list | None = None
    """The meter events that it bills, once its invoice is finalized."""


class FakeBilling:
    def __init__(self, stripe):
        self._stripe = stripe
        self.now = START
        self.running = {}
        self.lines = []
        self.events = []
        """Those that have yet to be delivered."""

    def subscribe(self, tenant, customer, *items, by_link=False):
        """A payment link names the tenant in its Checkout, and other purchases in metadata."""
        if by_link:
            name = self._next_name()
            session = stripe_events.checkout(customer, tenant, id=f"cs_{name}", subscription=name)
            self.events.append(stripe_events.event("checkout.session.completed", session, self.now))
        metadata = {} if by_link else {"tenant_id": tenant}
        return self.start(customer, items or (PRO, TOKENS), metadata)

    def start(self, customer, items, metadata):
        bought = Subscription(self._next_name(), customer, items, self.now, metadata)
        self.running[bought.id] = bought
        self._announce("created", bought)
        return bought

    def fail_payment(self, held):
        held.status = "past_due"
        self._announce("updated", held)

    def cancel_at_period_end(self, held):
        held.cancel_at = held.next_invoice_at
        self._announce("updated", held)

    def cancel(self, held, *, invoice_now=False):
        """At once. Without a final invoice, the period's usage is dropped."""
        if invoice_now:
            self._invoice(held, held.items, self.now + timedelta(seconds=1), self.now)
        self._end(held)
        self._finalize()

    def advance(self, moment):
        while self.running:
            held = min(self.running.values(), key=lambda each: each.next_invoice_at)
            if held.next_invoice_at > moment:
                break
            self.now = held.next_invoice_at
            is_last = held.cancel_at == self.now
            due = [item for item in held.items if is_last or held.period(item)[1] == self.now]
            self._invoice(held, due, self.now, self.now + GRACE)
            if is_last:
                self._end(held)
            else:
                held.renewals.update(due)
                self._announce("updated", held)
        self.now = moment
        self._finalize()

    def invoiced(self):
        """The units on each finalized line that has any, with its customer."""
        billed = [line for line in self.lines if line.events]
        return [(line.customer, sum(each.value for each in line.events)) for line in billed]

    def _next_name(self):
        return f"sub_{len(self._stripe.subscriptions)}"

    def _invoice(self, held, items, end, finalizes_at):
        held.invoices += 1
        self.lines += [
            UsageLine(held.customer, item.event_name, held.period(item)[0], end, finalizes_at)
            for item in items
            if item.event_name
        ]

    def _finalize(self):
        for line in self.lines:
            if line.events is None and line.finalizes_at <= self.now:
                line.events = [
                    each
                    for each in self._stripe.meters.counted
                    if (each.customer, each.event_name) == (line.customer, line.event_name)
                    and line.start <= each.at < line.end
                ]

    def _end(self, held):
        held.status, held.ended_at = "canceled", self.now
        del self.running[held.id]
        self._announce("deleted", held)

    def _announce(self, kind, held):
        body = stripe_events.subscription(
            held.customer,
            held.status,
            *(_item_body(item, *held.period(item)) for item in held.items),
            id=held.id,
            metadata=held.metadata,
            start_date=held.started_at,
            billing_cycle_anchor=held.started_at,
            cancel_at=held.cancel_at,
            ended_at=held.ended_at,
            latest_invoice=f"in_{held.id}_{held.invoices}",
        )
        self._stripe.holds(body)
        self.events.append(stripe_events.event(kind, body, self.now))


def _item_body(item, start, end):
    body = stripe_events.metered(item.price, f"mtr_{item.event_name}", item.interval, start, end)
    if not item.event_name:
        body["price"]["recurring"] |= {"usage_type": "licensed", "meter": None}
        body["quantity"] = item.quantity
    return body
