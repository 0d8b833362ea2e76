"""Turns what a tenant asks to buy into the prices, and the trial, of a Checkout Session."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from math import ceil
from typing import Any, TypeVar

from quotum.base import fields
from quotum.base.db.transactions import Transaction
from quotum.base.errors import Invalid, Refused
from quotum.plans.catalog.model import MAX_QUANTITY, Catalog, Interval, OneOffPrice, Plan
from quotum.plans.subscriptions import store
from quotum.plans.subscriptions.model import Status, Subscription

MAX_UNITS = 999_999
MAX_TRIAL_DAYS = 730
# Stripe asks for 48 hours, by its own clock.
NEAREST_TRIAL_END = timedelta(hours=49)

AnyPrice = TypeVar("AnyPrice", bound=OneOffPrice)


@dataclass(frozen=True, slots=True)
class Cart:
    tenant_id: str
    plan: str
    pack: str
    interval: str
    currency: str
    quantity: int | None
    success_url: str
    cancel_url: str
    idempotency_key: str

    def check(self) -> None:
        if not (self.plan or self.pack):
            raise Invalid("MISSING_FIELD", "plan or pack is required.")
        if self.plan and self.pack:
            raise Invalid("INVALID_FIELD", "Set plan or pack, not both.")
        if self.pack and self.interval:
            raise Invalid("INVALID_FIELD", "A pack is paid once. Leave interval out.")
        if self.quantity is not None and not 1 <= self.quantity <= MAX_UNITS:
            raise Invalid("INVALID_QUANTITY", f"quantity must lie between 1 and {MAX_UNITS}.")
        fields.line("currency", self.currency)
        fields.identifier("success_url", self.success_url, fields.MAX_URL_LENGTH)


def for_pack(cart: Cart, catalog: Catalog, customer: str) -> dict[str, Any]:
    pack = catalog.packs.get(fields.identifier("pack", cart.pack))
    if pack is None:
        hint = fields.suggestion(cart.pack, catalog.packs)
        raise Invalid("UNKNOWN_PACK", f"The catalog has no pack {cart.pack!r}.{hint}")
    quantity = cart.quantity or 1
    if quantity * max(pack.grants.values()) > MAX_QUANTITY:
        raise Invalid("QUANTITY_OVERFLOW", "So many packs are more than a grant can hold.")
    price = _on_sale(pack.prices, cart.currency, f"The pack {cart.pack!r}")
    return _for_tenant(cart, customer, pack=cart.pack, pack_quantity=str(quantity)) | {
        "mode": "payment",
        "line_items": [{"price": price.stripe_price_id, "quantity": quantity}],
        # A guest would have no portal, and a dispute finds its tenant through the charge.
        "customer_creation": None if customer else "always",
        "payment_intent_data": {"metadata": {"tenant_id": cart.tenant_id}},
    }


def for_plan(
    cart: Cart, customer: str, items: list[dict[str, Any]], trial: dict[str, int]
) -> dict[str, Any]:
    return _for_tenant(cart, customer) | {
        "mode": "subscription",
        "line_items": items,
        "subscription_data": {"metadata": {"tenant_id": cart.tenant_id}, **trial},
    }


def plan_items(cart: Cart, catalog: Catalog, interval: Interval) -> list[dict[str, Any]]:
    """The plan's own price, then its metered ones. Those take no quantity."""
    plan = catalog.plans[cart.plan]
    prices = [each for each in plan.prices if each.interval is interval]
    own = _on_sale(prices, cart.currency, f"The plan {cart.plan!r}, by the {interval},")
    overage = [each.stripe_price_id for each in plan.overage.values() if each.stripe_price_id]
    meters = [each.meter for each in catalog.dimensions.values() if each.meter]
    metered = {*overage, *(price for meter in meters for price in meter.stripe_price_ids)}
    return [
        {"price": price} if price in metered else {"price": price, "quantity": cart.quantity or 1}
        for price in dict.fromkeys([own.stripe_price_id, *overage])
    ]


async def trial_due(
    tx: Transaction, cart: Cart, plan: Plan, held: Sequence[Subscription]
) -> dict[str, int]:
    """The whole of a first trial, or the rest of one of this plan that is running."""
    for each in held:
        if (each.status, each.plan, each.gateway) == (Status.TRIALING, cart.plan, None):
            assert each.trial_ends_at
            left = each.trial_ends_at - tx.now
            if NEAREST_TRIAL_END <= left <= timedelta(days=MAX_TRIAL_DAYS):
                return {"trial_end": int(each.trial_ends_at.timestamp())}
            return _trial_of(ceil(left / timedelta(days=1)))
    return {} if await store.has_had_trial(tx, cart.tenant_id) else _trial_of(plan.trial_days)


def _trial_of(days: int) -> dict[str, int]:
    return {"trial_period_days": min(days, MAX_TRIAL_DAYS)} if days > 0 else {}


def _on_sale(prices: Sequence[AnyPrice], currency: str, subject: str) -> AnyPrice:
    for each in prices:
        if each.stripe_price_id and currency.upper() in ("", each.currency):
            return each
    which = f"price in {currency.upper()}" if currency else "price"
    raise Refused(
        "NOT_SOLD_AT_STRIPE",
        f"{subject} has no {which} with a stripe_price_id. Give it one in the catalog.",
    )


def _for_tenant(cart: Cart, customer: str, **metadata: str) -> dict[str, Any]:
    return {
        "customer": customer,
        "client_reference_id": cart.tenant_id,
        "metadata": {"tenant_id": cart.tenant_id, **metadata},
        "success_url": cart.success_url,
        "cancel_url": cart.cancel_url,
    }
