"""What all that Stripe has said of one subscription adds up to, in whatever order it came."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import count, takewhile
from typing import NamedTuple

from quotum.billing.gateways.plans import PriceList
from quotum.billing.gateways.reports import (
    IMPORT_SLACK,
    Checkout,
    FailedInvoice,
    GatewayEvent,
    Imported,
    Period,
    Pointer,
    Source,
    StripeSnapshot,
)
from quotum.billing.gateways.states import GatewayState, Obstacle, Oddity, Outcome, Reading
from quotum.billing.gateways.stripe.items import Purchase, read_items
from quotum.plans.catalog.model import Interval
from quotum.plans.subscriptions.model import Status, Subscription

# Of snapshots of one second, the one further down counts as later: a payment outranks its failure.
STATUSES = {
    "incomplete": Status.INCOMPLETE,
    "trialing": Status.TRIALING,
    "past_due": Status.PAST_DUE,
    "unpaid": Status.UNPAID,
    "paused": Status.PAUSED,
    "active": Status.ACTIVE,
    "incomplete_expired": Status.EXPIRED,
    "canceled": Status.CANCELED,
}
_RANKS = {name: rank for rank, name in enumerate(STATUSES)}
_IN_GOOD_STANDING = (Status.ACTIVE, Status.TRIALING)
_IN_ARREARS = (Status.PAST_DUE, Status.UNPAID)
# Stripe reports arrears when an invoice falls due. If that event is lost, reconciling finds them.
_ARREARS_LAG = timedelta(days=3)


class _Seen(NamedTuple):
    event: GatewayEvent
    snapshot: StripeSnapshot
    status: Status | None
    sold: Purchase | None
    period: Period | None


def read_history(
    history: Sequence[GatewayEvent], price_list: PriceList, held: Subscription | None
) -> Reading:
    everything = sorted(
        (
            _seen(each, each.report, price_list)
            for each in history
            if isinstance(each.report, StripeSnapshot)
        ),
        key=_order,
    )
    everything = list(_keeping_the_plan(everything, price_list, held))
    # Nothing follows a final status.
    ends = [place for place, each in enumerate(everything) if each.status and each.status.is_final]
    told = everything[: ends[0] + 1] if ends else everything
    after_the_end = everything[len(told) :]
    state = _state(told, after_the_end, history, held, price_list)
    if ends and not (state or held):
        # It has ended at prices that are not ours, so nothing is left to wait for.
        return Reading(None, {each.id: Outcome.IGNORED for each in history})
    verdicts = {each.id: _verdict(each, told, state or held) for each in history}
    if held and held.status.is_final and not ends:
        # It ended by other word than these events, such as an import's.
        after_the_end = everything
        verdicts |= {each.event.id: Outcome.STALE for each in everything}
    revivals = {
        each.event.id: each.status
        for each in after_the_end
        if each.status and not each.status.is_final
    }
    return Reading(state, verdicts, _oddities(told[-1], price_list) if told else [], revivals)


def needs_no_tenant(history: Sequence[GatewayEvent], price_list: PriceList) -> bool:
    """Whether it ended without anything of the catalog's being bought."""
    snapshots = [each.report for each in history if isinstance(each.report, StripeSnapshot)]
    statuses = {STATUSES.get(each.status) for each in snapshots}
    is_ours = any(price_list.has_price(item.price_id) for each in snapshots for item in each.items)
    return Status.EXPIRED in statuses or (Status.CANCELED in statuses and not is_ours)


def _seen(event: GatewayEvent, snapshot: StripeSnapshot, price_list: PriceList) -> _Seen:
    return _Seen(
        event, snapshot, STATUSES.get(snapshot.status), *read_items(snapshot.items, price_list)
    )


def _keeping_the_plan(
    in_order: Sequence[_Seen], price_list: PriceList, held: Subscription | None
) -> Iterator[_Seen]:
    """An unknown metered price that takes the place of a plan's may be that plan's new price."""
    beside_the_plan: set[str] | None = set() if held and held.plan else None
    for seen in in_order:
        unknown = {i.price_id for i in seen.snapshot.items if not price_list.has_price(i.price_id)}
        if seen.sold and seen.sold.plan:
            beside_the_plan = unknown
        elif beside_the_plan is not None and unknown - beside_the_plan:
            yield seen._replace(sold=None)
            continue
        elif seen.sold:
            beside_the_plan = None
        yield seen


def _order(seen: _Seen) -> tuple[object, ...]:
    event = seen.event
    return (
        event.as_of,
        # Fetches of one subscription take turns, and their ids sort in that order.
        "" if event.source is Source.EVENT else event.id,
        _RANKS.get(seen.snapshot.status, -1),
        not event.type.endswith(".created"),
        seen.period or (),
        seen.sold.rank if seen.sold else -1,
        seen.snapshot.model_dump_json(),
        event.id,
    )


def _state(
    told: Sequence[_Seen],
    after_the_end: Sequence[_Seen],
    history: Sequence[GatewayEvent],
    held: Subscription | None,
    price_list: PriceList,
) -> GatewayState | None:
    understood = [each for each in told if each.status]
    sold = next((each.sold for each in (*reversed(understood), *after_the_end) if each.sold), None)
    if not understood or not (known := sold or held):
        return None
    event, snapshot, status, *_ = latest = understood[-1]
    assert status
    period = next((each.period for each in reversed(understood) if each.period), None)
    usual = known.interval if isinstance(known, Purchase) else known.billing_interval
    interval = usual or Interval.MONTH
    anchor = snapshot.anchor or (period[0] if period else understood[0].event.as_of)

    # A final status keeps the arrears that led to it.
    while_live = understood[:-1] if status.is_final else understood
    if while_live:
        is_in_arrears = while_live[-1].status in _IN_ARREARS
    else:
        is_in_arrears = any(
            isinstance(each.report, Imported) and each.report.past_due_since for each in history
        )
    if status is Status.PAST_DUE and Status.UNPAID in (s.status for s in _since_paid(understood)):
        status = Status.UNPAID

    period_end = _period_end(latest, anchor, interval)
    trial_end = snapshot.trial_end
    if status is Status.TRIALING:
        trial_end = trial_end or (period_end if latest.period else event.as_of)
    # Periods roll on while collection is paused. Only the one in which it began was paid for.
    paused = list(takewhile(lambda each: each.snapshot.is_collection_paused, reversed(understood)))
    is_withheld = paused and not price_list.serve_while_collection_paused
    paid = (each for each in understood if each.status in (Status.ACTIVE, Status.PAST_DUE))
    return GatewayState(
        status=status,
        gateway_status=told[-1].snapshot.status,
        plan=known.plan,
        quantities=(sold.seats, sold.add_ons) if sold else None,
        interval=interval,
        anchor=anchor,
        period=period and (_counted_from(period, understood, history, held), period[1]),
        trial_ends_at=trial_end,
        past_due_since=_first_failure(understood, history) if is_in_arrears else None,
        cancel_at=snapshot.cancel_at or (period_end if snapshot.cancel_at_period_end else None),
        pause_at=_period_end(paused[-1], anchor, interval) if is_withheld else None,
        activated_at=next((each.event.as_of for each in paid), None),
        ended_at=(snapshot.ended_at or event.as_of) if status.is_final else None,
    )


def _counted_from(
    period: Period,
    understood: Sequence[_Seen],
    history: Sequence[GatewayEvent],
    held: Subscription | None,
) -> datetime:
    """A later start opens a new window, so a period that only corrects an import keeps its own."""
    start, end = period
    for event in history:
        if isinstance(event.report, Imported) and (opened := event.report.open_since):
            starts = (each.period[0] for each in understood if each.period)
            near = [each for each in starts if abs(each - opened) <= IMPORT_SLACK]
            is_correction = start <= event.as_of or start == min(near, default=None)
            return min(start, opened) if is_correction else start
    # Retention may remove the import's event before a long period is over.
    if held and held.imported_at and held.period_start and held.period_end == end:
        is_kept = start <= max(held.imported_at, held.period_start + IMPORT_SLACK)
        return min(start, held.period_start) if is_kept else start
    return start


def _since_paid(understood: Sequence[_Seen]) -> list[_Seen]:
    return list(takewhile(lambda each: each.status not in _IN_GOOD_STANDING, reversed(understood)))


def _first_failure(understood: Sequence[_Seen], history: Sequence[GatewayEvent]) -> datetime:
    """The earliest after the latest snapshot in good standing."""
    since_paid = _since_paid(understood)
    earlier = understood[: len(understood) - len(since_paid)]
    failures = [each.event.as_of for each in since_paid if each.status in _IN_ARREARS]
    reported_at = min(failures, default=understood[-1].event.as_of)
    for event in history:
        failed_at = _owed_since(event, understood[-1].snapshot, reported_at)
        if failed_at and (not earlier or failed_at > earlier[-1].event.as_of):
            failures.append(failed_at)
    return min(failures)


def _owed_since(
    event: GatewayEvent, latest: StripeSnapshot, reported_at: datetime
) -> datetime | None:
    """A card that is declined before the invoice is due leaves no debt yet. If no arrears are
    reported soon after the due date, that invoice was paid in time."""
    match event.report:
        case FailedInvoice(due_at=datetime() as due_at) if event.as_of < due_at:
            return due_at if reported_at - due_at <= _ARREARS_LAG else None
        case FailedInvoice(due_at=datetime()):
            return event.as_of
        case FailedInvoice() if not latest.sends_invoices:
            return event.as_of
        case Imported():
            return event.report.past_due_since
    return None


def _period_end(seen: _Seen, anchor: datetime, interval: Interval) -> datetime:
    """As reported, or else as it follows from the anchor."""
    if seen.period:
        return seen.period[1]
    bounds = (anchor + interval.length * periods for periods in count())
    return next(bound for bound in bounds if bound > seen.event.as_of)


def _verdict(
    event: GatewayEvent, told: Sequence[_Seen], known: GatewayState | Subscription | None
) -> Outcome | Obstacle:
    latest = told[-1] if told else None
    match event.report:
        case Checkout() | Imported():
            return Outcome.APPLIED
        case FailedInvoice() if known:
            return Outcome.APPLIED if known.past_due_since == event.as_of else Outcome.IGNORED
        case FailedInvoice():
            return Obstacle.UNKNOWN_SUBSCRIPTION
        case Pointer():
            is_answered = latest and (
                latest.event.as_of >= event.as_of.replace(microsecond=0)
                or (known and known.status.is_final)
            )
            return Outcome.APPLIED if is_answered else Obstacle.NEEDS_FETCH
    assert latest
    if latest.event is not event:
        return Outcome.STALE
    if latest.status is None:
        return Obstacle.UNKNOWN_STATUS
    if known is None or not (latest.sold or latest.status.is_final):
        return Obstacle.UNKNOWN_PLAN
    return Outcome.APPLIED


def _oddities(latest: _Seen, price_list: PriceList) -> list[tuple[Oddity, str]]:
    snapshot = latest.snapshot
    found = [
        (Oddity.UNKNOWN_PRICE, f"The price {item.price_id!r} is not in the catalog.")
        for item in snapshot.items
        if not (price_list.has_price(item.price_id) or item.meter_id in price_list.foreign_meters)
    ]
    if latest.status is None:
        found.append((Oddity.UNKNOWN_STATUS, f"The status {snapshot.status!r} is unknown."))
    if latest.period is None:
        found.append((Oddity.NO_PERIOD, "There is no billing period, so the anchor sets it."))
    if snapshot.has_more_items:
        found.append((Oddity.ITEMS_CUT_SHORT, "Stripe left out some of the items."))
    return found
