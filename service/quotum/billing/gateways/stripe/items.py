"""What the items of a Stripe subscription buy."""

from collections.abc import Sequence
from typing import NamedTuple

from quotum.billing.gateways.plans import PriceList, Sold
from quotum.billing.gateways.reports import Period, StripeItem
from quotum.plans.catalog.model import Interval


class Purchase(NamedTuple):
    plan: str
    """Empty if there are only add-ons or metered prices."""
    rank: int
    interval: Interval | None
    seats: int
    add_ons: dict[str, int]


def read_items(
    items: Sequence[StripeItem], price_list: PriceList
) -> tuple[Purchase | None, Period | None]:
    """The item with the highest plan gives the plan and the period. There is no purchase if an
    unknown price may stand for the plan."""
    # A fee's period comes before that of the usage beside it.
    items = sorted(items, key=lambda item: not _is_counted(item, price_list))
    plans = [(sold, item) for item in items if (sold := price_list.by_stripe_price(item.price_id))]
    extras = [(sold, item) for item in items if (sold := price_list.add_ons.get(item.price_id))]
    best = max(
        plans or extras,
        key=lambda pair: (pair[0].rank, _is_counted(pair[1], price_list), pair[1].price_id),
        default=None,
    )
    period = next(
        (item.period for item in ([best[1], *items] if best else items) if item.period), None
    )

    def units(name: str, among: Sequence[tuple[Sold, StripeItem]]) -> int:
        counted = [
            i.quantity for sold, i in among if sold.plan == name and _is_counted(i, price_list)
        ]
        return sum(counted) if counted else 1

    add_ons = {sold.plan: count for sold, _ in extras if (count := units(sold.plan, extras))}
    if plans and best:
        sold = best[0]
        return Purchase(
            sold.plan, sold.rank, sold.interval, units(sold.plan, plans), add_ons
        ), period
    if items and all(
        price_list.has_price(item.price_id) or price_list.is_metered(item) for item in items
    ):
        return Purchase("", -1, best[0].interval if best else None, 1, add_ons), period
    return None, period


def _is_counted(item: StripeItem, price_list: PriceList) -> bool:
    """Stripe gives a metered item no quantity, or in old versions of its API a meaningless one."""
    return item.has_quantity and not price_list.is_metered(item)
