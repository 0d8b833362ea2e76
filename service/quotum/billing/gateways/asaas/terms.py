"""The plan and the cycle for which a charge was made.

A charge names neither for certain. Asaas makes it up to 40 days ahead, and leaves it as it is when
the subscription changes, unless asked to update it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from dateutil.relativedelta import relativedelta

from quotum.billing.gateways.asaas.charges import Account
from quotum.billing.gateways.plans import PriceList, Sold
from quotum.billing.gateways.reports import AsaasSnapshot, Charge, GatewayEvent
from quotum.plans.catalog.model import Interval

CURRENCY = "BRL"
CYCLES = {
    "WEEKLY": relativedelta(weeks=1),
    "BIWEEKLY": relativedelta(weeks=2),
    "MONTHLY": relativedelta(months=1),
    "BIMONTHLY": relativedelta(months=2),
    "QUARTERLY": relativedelta(months=3),
    "SEMIANNUALLY": relativedelta(months=6),
    "YEARLY": relativedelta(years=1),
}
INTERVALS = {f"{each.upper()}LY": each for each in Interval}

Told = Sequence[tuple[GatewayEvent, AsaasSnapshot]]


@dataclass(frozen=True, slots=True)
class Terms:
    sold: Sold | None = None
    length: relativedelta | None = None


def terms_of(account: Account, told: Told, price_list: PriceList) -> Terms:
    """Those of the subscription when it had the charge's amount, or else when that was made."""
    before = [each for event, each in told if event.as_of <= account.made_by]
    after = [each for event, each in told if event.as_of > account.made_by]
    likeliest_first = [*reversed(before), *after]
    for amount in reversed(account.amounts):
        if alike := [each for each in likeliest_first if each.amount_minor == amount]:
            return _terms(alike, price_list)
    # The charge may date from before all that Quotum has heard. Otherwise it is a discounted one.
    if not any(event.type == "SUBSCRIPTION_CREATED" for event, _ in told):
        sold = plan_named(account.charge, "", price_list)
        if sold and sold.interval and sold.amount_minor == account.charge.amount_minor:
            return Terms(sold, sold.interval.length)
    return _terms(likeliest_first, price_list)


def plan_named(report: AsaasSnapshot | Charge, cycle: str, price_list: PriceList) -> Sold | None:
    named, priced = price_list.by_name(report.external_reference), None
    if report.amount_minor is not None and (not cycle or cycle in INTERVALS):
        priced = price_list.by_amount(report.amount_minor, CURRENCY, INTERVALS.get(cycle))
    return priced if priced and (not named or named.plan == priced.plan) else named


def _terms(snapshots: Sequence[AsaasSnapshot], price_list: PriceList) -> Terms:
    return Terms(
        plan_named(snapshots[0], snapshots[0].cycle, price_list) if snapshots else None,
        next((CYCLES[each.cycle] for each in snapshots if each.cycle in CYCLES), None),
    )
