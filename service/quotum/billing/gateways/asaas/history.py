"""What all that Asaas has said of one subscription adds up to, in whatever order it came.

Its subscription's status says nothing about payment, so rights follow the charges.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import takewhile

from dateutil.relativedelta import relativedelta

from quotum.billing.gateways.asaas.charges import (
    Account,
    accounts,
    as_stored,
    cycle_from,
    extended,
    midnight,
)
from quotum.billing.gateways.asaas.events import ZONE
from quotum.billing.gateways.asaas.terms import (
    CYCLES,
    INTERVALS,
    Terms,
    Told,
    plan_named,
    terms_of,
)
from quotum.billing.gateways.plans import PriceList, Sold
from quotum.billing.gateways.reports import (
    IMPORT_SLACK,
    AsaasSnapshot,
    GatewayEvent,
    Imported,
    Period,
    Source,
)
from quotum.billing.gateways.states import GatewayState, Obstacle, Oddity, Outcome, Reading
from quotum.plans.catalog.model import Interval
from quotum.plans.subscriptions.model import Status, Subscription

_STOPPED = ("INACTIVE", "EXPIRED")
_KNOWN_STATUSES = ("ACTIVE", *_STOPPED)
_ONCE_PAID = (Status.ACTIVE, Status.PAST_DUE, Status.UNPAID, Status.PAUSED)
# An import dates the failure, which comes a little after the unpaid charge fell due.
_FAILURE_LAG = timedelta(days=5)


@dataclass(frozen=True, slots=True)
class _Facts:
    told: Told
    charges: Sequence[Account]
    bought: Mapping[str, Terms]
    """By the id of each paid charge."""
    imported: Imported | None
    imported_at: datetime
    began_at: datetime


def read_history(
    history: Sequence[GatewayEvent],
    price_list: PriceList,
    held: Subscription | None,
    undecided: Collection[str],
    may_try: bool,
    now: datetime,
) -> Reading:
    told = sorted(
        ((each, each.report) for each in history if isinstance(each.report, AsaasSnapshot)),
        key=lambda pair: _order(*pair),
    )
    began_at = min(each.as_of for each in history)
    imported, imported_at = next(
        ((each.report, each.as_of) for each in history if isinstance(each.report, Imported)),
        (None, began_at),
    )
    charges = accounts(history)
    bought = {each.charge.id: terms_of(each, told, price_list) for each in charges if each.paid_at}
    facts = _Facts(told, charges, bought, imported, imported_at, began_at)
    named = _plans_named(facts, price_list)
    if not (known := _plan_in_force(named, held, undecided)):
        return Reading(None, {each.id: Obstacle.UNKNOWN_PLAN for each in history})

    cycle = next((each.cycle for _, each in reversed(told) if each.cycle in CYCLES), "")
    usual = known.interval if isinstance(known, Sold) else known.billing_interval
    interval = INTERVALS.get(cycle, Interval.MONTH if cycle else usual or Interval.MONTH)
    unpaid = GatewayState(
        status=Status.INCOMPLETE,
        gateway_status=_status_as_told(told),
        plan=(_plan_last_paid(facts, price_list) or known).plan,
        interval=interval,
        anchor=_anchor(facts),
    )
    step = interval.length
    sold = price_list.by_name(known.plan)
    trial_days = sold.trial_days if sold and may_try else 0
    periods = _paid_periods(facts, step, unpaid.anchor)
    state = _with_payments(_with_trial(unpaid, facts, trial_days), facts)
    if state.activated_at and periods:
        anchor, period = as_stored(periods, step, state.anchor, now)
        state = replace(state, anchor=anchor, period=period)
    state = _with_cancellation(state, facts, periods, now)
    if held and held.status.is_final and not state.cancel_is_final:
        return _after_the_end(history, facts)

    verdicts: dict[str, Outcome | Obstacle] = {each.id: Outcome.STALE for each in history}
    verdicts |= {each.event.id: Outcome.APPLIED for each in facts.charges}
    oddities = []
    if told:
        event, snapshot = told[-1]
        is_named = named[-1][1] or snapshot.is_deleted
        verdicts[event.id] = Outcome.APPLIED if is_named else Obstacle.UNKNOWN_PLAN
        if snapshot.status not in _KNOWN_STATUSES and not snapshot.is_deleted:
            verdicts[event.id] = Obstacle.UNKNOWN_STATUS
            oddities = [(Oddity.UNKNOWN_STATUS, f"The status {snapshot.status!r} is unknown.")]
    return Reading(state, verdicts, oddities)


def _after_the_end(history: Sequence[GatewayEvent], facts: _Facts) -> Reading:
    """For one that was imported as ended, and that Asaas has not said is deleted."""
    alive = [event.id for event, each in facts.told if each.status == "ACTIVE"]
    alive += [each.event.id for each in facts.charges if each.paid_at]
    verdicts = {each.id: Outcome.STALE for each in history}
    return Reading(None, verdicts, revivals=dict.fromkeys(alive, Status.ACTIVE))


def _order(event: GatewayEvent, snapshot: AsaasSnapshot) -> tuple[object, ...]:
    return (
        snapshot.is_deleted,  # Nothing follows a deletion.
        event.as_of,
        "" if event.source is Source.EVENT else event.id,
        event.type != "SUBSCRIPTION_CREATED",
        snapshot.status in _STOPPED,
        snapshot.model_dump_json(),
        event.id,
    )


def _plans_named(facts: _Facts, price_list: PriceList) -> list[tuple[str, Sold | None]]:
    """By event id, weakest first: a charge stands in only while no snapshot names a plan."""
    charges = [] if facts.imported else facts.charges
    return [
        *((each.event.id, plan_named(each.charge, "", price_list)) for each in charges),
        *((event.id, plan_named(each, each.cycle, price_list)) for event, each in facts.told),
    ]


def _plan_in_force(
    named: Sequence[tuple[str, Sold | None]], held: Subscription | None, undecided: Collection[str]
) -> Sold | Subscription | None:
    """From the plan that each event names, by event id and oldest first.

    If the latest names none, an older one counts only while it is news. Otherwise, taking a price
    out of the catalog would send its subscribers back to a plan that they have left.
    """
    for event_id, sold in reversed(named):
        if sold:
            is_news = event_id == named[-1][0] or event_id in undecided
            is_followed = held and not held.status.is_final
            return held if is_followed and not is_news else sold
    return held


def _plan_last_paid(facts: _Facts, price_list: PriceList) -> Sold | None:
    """For a charge that was paid after the subscription had left the plan that it was made for.

    It stands until a later charge is paid, or the subscription changes plan again.
    """
    last = next((each for each in reversed(facts.charges) if each.paid_at), None)
    if not (last and last.paid_at):
        return None
    named = [
        (event.as_of, sold.plan)
        for event, each in facts.told
        if (sold := plan_named(each, each.cycle, price_list))
    ]
    when_paid = [plan for as_of, plan in named if as_of <= last.paid_at][-1:]
    since = {plan for as_of, plan in named if as_of > last.paid_at}
    sold = facts.bought[last.charge.id].sold
    has_moved = sold and when_paid and [sold.plan] != when_paid
    return sold if has_moved and since <= set(when_paid) else None


def _status_as_told(told: Told) -> str:
    if not told:
        return ""
    return "DELETED" if told[-1][1].is_deleted else told[-1][1].status


def _first_due(facts: _Facts) -> datetime | None:
    days = [each.charge.due_on for each in facts.charges]
    days += [each.next_due_on for _, each in facts.told[:1] if each.next_due_on]
    return midnight(min(days)) if days else None


def _anchor(facts: _Facts) -> datetime:
    return facts.imported.anchor if facts.imported else _first_due(facts) or facts.began_at


def _with_trial(state: GatewayState, facts: _Facts, trial_days: int) -> GatewayState:
    """To Asaas a trial is just a later first due date. The plan says how long it may last."""
    if facts.imported:
        status = facts.imported.status
        return replace(
            state,
            status=status if status is Status.TRIALING else state.status,
            trial_ends_at=facts.imported.trial_ends_at,
            period=facts.imported.period,
        )
    first_due = _first_due(facts)
    if not (trial_days and facts.told and first_due):
        return state
    start, created_on = facts.began_at, facts.told[0][1].created_on
    if created_on and created_on < start.astimezone(ZONE).date():
        start = midnight(created_on)
    end = min(start + timedelta(days=trial_days), first_due)
    if end <= start:
        return state
    return replace(state, status=Status.TRIALING, trial_ends_at=end, period=(start, end))


def _paid_periods(facts: _Facts, usual: relativedelta, anchor: datetime) -> list[Period]:
    """In order and with no gaps, from the imported one on."""
    imported = facts.imported.period if facts.imported else None
    periods = [imported] if imported else []
    for each in facts.charges:
        if not each.paid_at:
            continue
        length = facts.bought[each.charge.id].length or usual
        start, end = cycle_from(each.charge.due_on, length, anchor)
        is_inside = imported and len(periods) == 1 and imported[0] <= start < imported[1]
        if is_inside and start <= max(facts.imported_at, periods[0][0] + IMPORT_SLACK):
            # It only corrects the imported period, which keeps its start, and so its usage.
            periods = [(periods[0][0], end)]
        else:
            periods = extended(periods, (start, end), length, anchor)
    return periods


def _is_still_paused(facts: _Facts) -> bool:
    """One imported so resumes when Asaas calls it active, or a paid cycle outlasts the import."""
    if not (facts.imported and facts.imported.status is Status.PAUSED):
        return False
    is_paid = any(
        midnight(each.charge.due_on) + (facts.bought[each.charge.id].length or CYCLES["MONTHLY"])
        > facts.imported_at
        for each in facts.charges
        if each.paid_at
    )
    return not is_paid and not any(
        event.as_of >= facts.imported_at and each.status == "ACTIVE" and not each.is_deleted
        for event, each in facts.told
    )


def _with_payments(state: GatewayState, facts: _Facts) -> GatewayState:
    if _is_still_paused(facts):
        return replace(state, status=Status.PAUSED)
    paid = [each for each in facts.charges if each.paid_at]
    paid_at = [each.paid_at for each in paid if each.paid_at]
    # Only a charge later than the last paid one counts against the subscriber.
    owed = [
        each.owed_since
        for each in facts.charges
        if each.owed_since and (not paid or each.charge.due_on > paid[-1].charge.due_on)
    ]
    imported, in_arrears = facts.imported, Status.PAST_DUE
    if imported and imported.status in _ONCE_PAID:
        paid_at.append(imported.anchor)
        since = imported.past_due_since
        if since and not (paid and midnight(paid[-1].charge.due_on) > since - _FAILURE_LAG):
            owed.append(since)
            in_arrears = imported.status
    if paid_at:
        return replace(
            state,
            status=in_arrears if owed else Status.ACTIVE,
            past_due_since=min(owed, default=None),
            activated_at=min(paid_at),
        )
    if any(each.was_paid for each in facts.charges):
        return replace(state, status=Status.UNPAID)
    return state


def _with_cancellation(
    state: GatewayState, facts: _Facts, periods: Sequence[Period], now: datetime
) -> GatewayState:
    """What was paid for is kept. Only a deletion is for good: an inactive one can come back."""
    understood = [
        pair for pair in facts.told if pair[1].is_deleted or pair[1].status in _KNOWN_STATUSES
    ]
    stops = list(
        takewhile(
            lambda pair: pair[1].is_deleted or pair[1].status in _STOPPED, reversed(understood)
        )
    )
    if not stops:
        is_untold = facts.imported and not understood
        return replace(
            state, cancel_at=facts.imported.cancel_at if facts.imported and is_untold else None
        )
    # It has stopped by now, even if Asaas's clock is ahead of ours.
    end = min(now, *(event.as_of for event, _ in stops))
    if state.activated_at and periods:
        end = max(end, periods[-1][1])
    return replace(state, cancel_at=end, cancel_is_final=stops[0][1].is_deleted)
