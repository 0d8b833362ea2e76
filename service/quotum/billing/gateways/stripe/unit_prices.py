"""Compares the prices of overage and of packs with Stripe's."""

from decimal import Decimal
from fractions import Fraction
from typing import Any

from quotum.base.db.transactions import Transaction
from quotum.billing.gateways import payloads
from quotum.billing.gateways.stripe import objects
from quotum.billing.gateways.stripe.api import StripeApi
from quotum.plans.catalog.model import Overage

# Spend caps go by the version that a subscription holds, so old versions count while they are held.
_ON_SALE = """
    SELECT price FROM (
        SELECT price FROM quotum.plan_versions AS terms, jsonb_each(overage) AS each (key, price)
        WHERE (plan, version) IN (
            SELECT id, version FROM quotum.plans WHERE NOT (retired OR test_only AND :production)
            UNION SELECT plan, plan_version FROM quotum.subscriptions
            WHERE gateway = 'stripe' AND ended_at IS NULL
        )
        UNION SELECT jsonb_array_elements(prices) FROM quotum.packs WHERE NOT retired
    ) AS prices
    WHERE price ->> 'stripe_price_id' IS NOT NULL ORDER BY price ->> 'stripe_price_id'
"""


async def load_unit_prices(tx: Transaction, production: bool) -> list[Overage]:
    """A pack's is the price of one unit."""
    return [Overage(**each) for each in await tx.values(_ON_SALE, production=production)]


async def unit_price_differences(stripe: StripeApi, prices: list[Overage]) -> list[str]:
    found = []
    for ours in prices:
        price_id = ours.stripe_price_id or ""
        body = await stripe.price(price_id)
        if body is None:
            found.append(f"Stripe has no price {price_id!r}.")
        elif theirs := _unless_equal(body, ours):
            words = _in_words(ours.amount_minor, ours.currency, ours.per)
            found.append(f"{price_id} is {theirs} at Stripe, and {words} in the catalog.")
    return found


def _unless_equal(body: Any, ours: Overage) -> str | None:
    price = payloads.checked(objects.UnitPrice, body, "price")
    amount = price.unit_amount if price.unit_amount_decimal is None else price.unit_amount_decimal
    if amount is None:
        return "tiered" if price.billing_scheme == "tiered" else "of no fixed amount"
    currency = price.currency.upper()
    rate = Fraction(amount) / price.divide_by
    is_equal = (rate, currency) == (Fraction(ours.amount_minor, ours.per), ours.currency)
    return None if is_equal else _in_words(amount, currency, price.divide_by)


def _in_words(amount_minor: Decimal | int, currency: str, per: int) -> str:
    return f"{Decimal(amount_minor).normalize():f} {currency} for {per}"
