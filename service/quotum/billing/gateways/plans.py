"""The plans that a gateway's subscription can stand for."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from sqlalchemy import RowMapping

from quotum.base.db.transactions import Transaction
from quotum.billing.gateways.reports import StripeItem
from quotum.plans.catalog.model import Interval


class Sold(NamedTuple):
    """A plan at one of its prices, or with none."""

    plan: str
    rank: int
    version: int
    trial_days: int
    interval: Interval | None
    amount_minor: int | None
    currency: str | None
    stripe_price_id: str | None


@dataclass(frozen=True, slots=True)
class PriceList:
    entries: Sequence[Sold]
    add_ons: Mapping[str, Sold]
    """By Stripe price. Each names its add-on as the `plan`."""
    metered_prices: Collection[str] = ()
    """The Stripe prices that the catalog's meters and its plans' `overage` name."""
    serve_while_collection_paused: bool = False
    foreign_meters: Collection[str] = ()
    """The ids of Stripe's meters that count something other than Quotum's usage."""

    @classmethod
    async def load(cls, tx: Transaction, production: bool) -> Self:
        rows = await tx.rows(
            """
            SELECT plans.id AS plan, rank, version, trial_days, billing_interval AS interval,
                amount_minor, currency, stripe_price_id, position
            FROM quotum.plans LEFT JOIN quotum.prices ON prices.plan = plans.id
            WHERE NOT plans.retired AND NOT (test_only AND :production)
            UNION ALL
            SELECT add_on, -1, 0, 0, billing_interval, amount_minor, currency, stripe_price_id,
                position
            FROM quotum.prices WHERE add_on IS NOT NULL AND stripe_price_id IS NOT NULL
            ORDER BY rank DESC, position
            """,
            production=production,
        )
        sold = [_sold(row) for row in rows if row["rank"] >= 0]
        add_ons = {row["stripe_price_id"]: _sold(row) for row in rows if row["rank"] < 0}
        metered, serves, foreign = await tx.value(
            """
            SELECT (
                ARRAY(SELECT price_id FROM quotum.meter_prices()),
                (SELECT serve_while_collection_paused FROM quotum.catalog),
                ARRAY(
                    SELECT id FROM quotum.stripe_meters WHERE event_name IS NOT NULL
                        AND event_name NOT IN (SELECT event_name FROM quotum.meters)
                )
            )
            """
        )
        return cls(sold, add_ons, frozenset(metered), bool(serves), frozenset(foreign))

    def has_price(self, price_id: str) -> bool:
        """Whether the catalog names this Stripe price, for a plan, an add-on or a meter."""
        is_extra = price_id in self.add_ons or price_id in self.metered_prices
        return is_extra or self.by_stripe_price(price_id) is not None

    def is_metered(self, item: StripeItem) -> bool:
        return bool(item.is_metered) or item.price_id in self.metered_prices

    def by_stripe_price(self, price_id: str) -> Sold | None:
        return next((each for each in self.entries if each.stripe_price_id == price_id), None)

    def by_name(self, plan: str) -> Sold | None:
        alike = [each for each in self.entries if each.plan.lower() == plan.lower()]
        return min(alike, key=lambda each: each.plan != plan, default=None)

    def by_amount(self, amount_minor: int, currency: str, interval: Interval | None) -> Sold | None:
        """Only if one plan alone has that price."""
        found = [
            each
            for each in self.entries
            if (each.amount_minor, each.currency) == (amount_minor, currency)
            and interval in (None, each.interval)
        ]
        return found[0] if len({each.plan for each in found}) == 1 else None


def _sold(row: RowMapping) -> Sold:
    sold = Sold(*(row[name] for name in Sold._fields))
    return sold._replace(interval=Interval(sold.interval)) if sold.interval else sold
