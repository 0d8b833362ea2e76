"""Where each charge of an Asaas subscription stands, and the periods that the paid ones buy."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta

from dateutil.relativedelta import relativedelta

from quotum.billing.gateways.asaas.events import ZONE
from quotum.billing.gateways.reports import Charge, ChargeState, GatewayEvent, Period, Source

_RANKS = {state: rank for rank, state in enumerate(ChargeState)}


@dataclass(slots=True)
class Account:
    charge: Charge
    """Its latest report, which `event` brought."""
    event: GatewayEvent
    made_by: datetime
    """The latest instant at which it can have been made."""
    amounts: list[int] = field(default_factory=list)
    """As reported, oldest first."""
    paid_at: datetime | None = None
    owed_since: datetime | None = None
    was_paid: bool = False


def accounts(history: Sequence[GatewayEvent]) -> list[Account]:
    """In order of due date."""
    reports = [(each, each.report) for each in history if isinstance(each.report, Charge)]
    found: dict[str, Account] = {}
    for event, charge in sorted(reports, key=lambda pair: _order(*pair)):
        _enter(found.setdefault(charge.id, Account(charge, event, event.as_of)), event, charge)
    return sorted(found.values(), key=lambda each: (each.charge.due_on, each.charge.id))


def _order(event: GatewayEvent, charge: Charge) -> tuple[object, ...]:
    fetch = "" if event.source is Source.EVENT else event.id
    return event.as_of, fetch, _RANKS[charge.state], charge.model_dump_json()


def _enter(account: Account, event: GatewayEvent, charge: Charge) -> None:
    """Only a payment or a later due date clears a debt. Deleting the charge does not."""
    if event.source is Source.FETCH and charge.state in (ChargeState.OVERDUE, ChargeState.PENDING):
        account.paid_at = None  # The event that undid its payment was lost.
    match charge.state:
        case ChargeState.PAID:
            account.paid_at = account.paid_at or event.as_of
            account.owed_since, account.was_paid = None, True
        case ChargeState.REVERSED:
            account.paid_at, account.was_paid = None, True
            account.owed_since = account.owed_since or event.as_of
        case ChargeState.OVERDUE if account.paid_at is None:
            since = charge.overdue_since or event.as_of
            account.owed_since = min(account.owed_since or since, since)
        case ChargeState.PENDING if charge.due_on > account.charge.due_on:
            account.owed_since = None
    if charge.created_on:
        day_end = datetime.combine(charge.created_on, time.max, ZONE)
        account.made_by = min(account.made_by, day_end)
    if charge.amount_minor is not None:
        account.amounts.append(charge.amount_minor)
    account.charge, account.event = charge, event


def midnight(day: date) -> datetime:
    return datetime.combine(day, time(), ZONE)


def cycle_from(due_on: date, length: relativedelta, anchor: datetime) -> Period:
    """A charge due on 28 February, of a subscription from 31 January, pays until 31 March."""
    end = due_on + length
    usual_day = relativedelta(day=anchor.astimezone(ZONE).day)
    if not length.days and due_on + usual_day == due_on:
        end += usual_day
    return midnight(due_on), midnight(end)


def extended(
    periods: Sequence[Period], cycle: Period, length: relativedelta, anchor: datetime
) -> list[Period]:
    """Periods roll on unpaid, so a charge that is due late pays for one that has begun."""
    if not periods:
        return [cycle]
    (start, end), (last_start, last_end) = cycle, periods[-1]
    if start <= last_start:
        return [*periods[:-1], (last_start, max(end, last_end))]
    if start < last_end:
        return [*periods[:-1], (last_start, start), cycle]
    start = _run_from(last_end, anchor, length, start)[0]
    return [*periods, *([(last_end, start)] if last_end < start else []), (start, end)]


def as_stored(
    periods: Sequence[Period], interval: relativedelta, anchor: datetime, now: datetime
) -> tuple[datetime, Period]:
    """An anchor and a period from which `billing_period` finds both this period and the next.

    It takes the anchor for the start of the period before, and goes on by whole intervals.
    """
    anchors = [anchor, *(start for start, _ in periods)]
    place = max(sum(start <= now for start, _ in periods) - 1, 0)
    start, end = periods[place]
    following = periods[place + 1 :]
    if following and start <= now and following[0] != _run_from(end, anchors[place], interval, end):
        place += 1
    return anchors[place], periods[place]


def _run_from(
    bound: datetime, anchor: datetime, length: relativedelta, instant: datetime
) -> Period:
    """Like `months_from` in SQL, but for weeks too."""
    is_on_anchor = anchor <= bound and _run(anchor, length, bound)[0] == bound
    return _run(anchor if is_on_anchor else bound, length, instant)


def _run(origin: datetime, length: relativedelta, instant: datetime) -> Period:
    origin, instant = origin.astimezone(UTC), instant.astimezone(UTC)
    if length.days:
        count = (instant - origin) // timedelta(days=length.days)
    else:
        elapsed = relativedelta(instant, origin)
        count = (12 * elapsed.years + elapsed.months) // (12 * length.years + length.months)
    return origin + length * count, origin + length * (count + 1)
