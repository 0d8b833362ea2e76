"""Starts a subscription that Quotum runs itself. The caller holds the tenant's gate."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date, timedelta

from quotum.base import fields
from quotum.base.db import clock
from quotum.base.db.idempotency import earlier_result
from quotum.base.db.transactions import Transaction
from quotum.base.errors import Invalid, Refused
from quotum.base.ids import new_id
from quotum.plans.catalog.model import Interval
from quotum.plans.catalog.store import Offer, get_offer, require_add_ons
from quotum.plans.subscriptions import store
from quotum.plans.subscriptions.model import Status, Subscription

MAX_UNITS = 2**31 - 1


@dataclass(frozen=True, slots=True)
class Terms:
    plan: str
    interval: str = ""
    trial: bool = False
    unpaid: bool = False
    valid_until: date | None = None
    repeat_trial: bool = False
    quantity: int = 1
    add_ons: Mapping[str, int] = field(default_factory=dict)


async def subscribe(
    tx: Transaction, tenant_id: str, terms: Terms, *, production: bool, idempotency_key: str = ""
) -> Subscription:
    _check(terms)
    made = new_id("sub")
    kind = (terms.plan, terms.interval, terms.trial, terms.unpaid, str(terms.valid_until))
    request = (*kind, terms.quantity, sorted(terms.add_ons.items()))
    if earlier := await earlier_result(tx, "subscribe", idempotency_key, request, made, tenant_id):
        return await store.get_subscription(tx, tenant_id, earlier)
    offer = await open_offer(tx, terms.plan, production)
    await check_quantities(tx, terms.quantity, terms.add_ons)
    held = Subscription(
        tenant_id=tenant_id,
        id=made,
        plan=offer.plan,
        plan_version=offer.version,
        status=Status.INCOMPLETE,
        quantity=terms.quantity,
        add_ons={name: count for name, count in terms.add_ons.items() if count},
        billing_interval=interval_of(offer, terms.interval),
        billing_anchor=tx.now,
        valid_until=terms.valid_until,
        created_at=tx.now,
    )
    if terms.trial:
        await _claim_trial(tx, held, offer, terms.repeat_trial)
        # The trial is the first period, so paying early costs no day of it.
        end = tx.now + timedelta(days=offer.trial_days)
        held = replace(held, status=Status.TRIALING, trial_ends_at=end, billing_anchor=end)
        held = replace(held, period_start=tx.now, period_end=end)
    elif not terms.unpaid:
        held = replace(held, status=Status.ACTIVE, activated_at=tx.now)
    repeated = terms.trial and terms.repeat_trial
    await store.insert(tx, held, reason="an admin allowed another trial" if repeated else "")
    return await store.get_subscription(tx, tenant_id, made)


async def open_offer(tx: Transaction, plan: str, production: bool) -> Offer:
    offer = await get_offer(tx, plan)
    if offer.test_only and production:
        raise Refused(
            "TEST_PLAN_IN_PRODUCTION", f"The plan {plan!r} is test-only, and this is production."
        )
    return offer


async def check_quantities(
    tx: Transaction, quantity: int | None, add_ons: Mapping[str, int]
) -> None:
    if quantity is not None and not 1 <= quantity <= MAX_UNITS:
        raise Invalid("INVALID_QUANTITY", f"quantity must lie between 1 and {MAX_UNITS}.")
    if not all(0 <= count <= MAX_UNITS for count in add_ons.values()):
        raise Invalid("INVALID_QUANTITY", f"Each of add_ons must lie between 0 and {MAX_UNITS}.")
    await require_add_ons(tx, add_ons)


def interval_of(offer: Offer, wanted: str) -> Interval:
    if not wanted:
        is_monthly = not offer.intervals or Interval.MONTH in offer.intervals
        return Interval.MONTH if is_monthly else next(i for i in Interval if i in offer.intervals)
    try:
        interval = Interval(fields.line("interval", wanted).lower())
    except ValueError:
        raise Invalid("INVALID_FIELD", "interval must be week, month, quarter or year.") from None
    if offer.intervals and interval not in offer.intervals:
        raise Invalid(
            "INTERVAL_NOT_OFFERED", f"The plan {offer.plan!r} has no price by the {interval}."
        )
    return interval


def _check(terms: Terms) -> None:
    if terms.trial and terms.unpaid:
        raise Invalid("INVALID_FIELD", "Set trial or unpaid, not both.")
    first, last = clock.EARLIEST.year, clock.LATEST.year
    if terms.valid_until and not first <= terms.valid_until.year < last:
        raise Invalid(
            "INVALID_FIELD",
            f"valid_until must lie between the years {first} and {last}. Leave it out for no end.",
        )


async def _claim_trial(tx: Transaction, held: Subscription, offer: Offer, repeat: bool) -> None:
    if not offer.trial_days:
        raise Refused(
            "NO_TRIAL", f"The plan {offer.plan!r} has no trial. Give it trial_days in the catalog."
        )
    if not repeat and not await store.claim_first_trial(tx, held):
        raise Refused(
            "TRIAL_ALREADY_USED",
            "This tenant has had its trial. An admin key can allow another, with repeat_trial.",
        )
