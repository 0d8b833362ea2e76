"""The model's answers to requests that change usage, and what it keeps under each key."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta

from tests.model.answers import (
    INT64_MAX,
    UNLIMITED,
    Decision,
    Extension,
    Failure,
    Refund,
    Settlement,
    invalid,
    missing,
    refused,
)

MAX_AGE = timedelta(days=35)
MAX_LEAD = timedelta(minutes=5)
LONGEST_RESERVATION = timedelta(days=30)


@dataclass
class Share:
    """What is still counted of one dimension of a consumption, and who paid for it."""

    start: datetime
    quantity: int
    draws: list


@dataclass
class Reservation:
    made_at: datetime
    until: datetime
    status: str = "open"
    settled_at: Counter | None = None


@dataclass
class Kept:
    request: tuple
    answer: Decision
    shares: dict | None = None  # None for a release or a refund.
    reservation: Reservation | None = None
    is_undone: bool = False

    @property
    def is_open(self):
        return bool(self.reservation) and self.reservation.status == "open"


class Decisions:
    def __init__(self, model, terms, meters):
        self._model = model
        self._catalog = model.catalog
        self._terms = terms
        self._meters = meters
        self.kept = {}

    def lapse(self):
        for kept in self.kept.values():
            if kept.is_open and kept.reservation.until <= self._model.now:
                kept.reservation.status, kept.is_undone = "lapsed", True
                for dimension, share in kept.shares.items():
                    self._give_back(dimension, share, "lapse", share.quantity)

    def decide(self, request):
        if isinstance(request, Extension):
            return self._extend(request)
        totals = Counter()
        for dimension, quantity in request.items:
            totals[dimension] += quantity
        if max(totals.values(), default=0) > INT64_MAX:
            return invalid("QUANTITY_OVERFLOW")
        request = request._replace(items=+totals)
        if isinstance(request, Settlement):
            return self._settle(request)
        if isinstance(request, Refund):
            return self._replay(request) or self._refund(request)
        if request.reserve_for and request.reserve_for > LONGEST_RESERVATION:
            return invalid("RESERVATION_TOO_LONG")
        if request.operation != "dry_run" and (earlier := self._replay(request)):
            return earlier
        return self._release(request) if request.operation == "release" else self._use(request)

    def set_usage(self, dimension, used, expected):
        window = self._meters.window(dimension, self._model.now)
        if expected not in (None, window.used):
            return refused("USAGE_CHANGED")
        if used < window.reserved:
            return refused("USAGE_BELOW_RESERVED")
        if used != window.used:
            before = self._meters.firm_quota(dimension, window)
            window = self._meters.post(dimension, window, "set", used - window.used)
            self._meters.announce(dimension, window, before)
            self._meters.note("usage_set", dimension, used)
        return self._meters.quota(dimension, window)

    def _replay(self, request):
        if not (kept := self.kept.get(request.key)):
            return None
        if kept.request != request:
            return Failure("ALREADY_EXISTS", "IDEMPOTENCY_KEY_REUSED")
        if kept.is_undone:
            return refused("CONSUMPTION_UNDONE")
        return kept.answer._replace(outcome="replayed")

    def _use(self, request):
        now, totals = self._model.now, request.items
        moment = request.occurred_at or now
        if not now - MAX_AGE <= moment <= now + MAX_LEAD:
            return invalid("OCCURRED_AT_OUT_OF_RANGE")
        windows = {name: self._meters.window(name, min(moment, now)) for name in totals}
        quotas = [self._meters.quota(*each) for each in windows.items()]
        is_record = request.operation == "record"
        enforced = [] if is_record else [n for n in totals if not self._terms.is_observed(n)]
        for quota in quotas:
            is_unbounded = quota.limit == UNLIMITED or quota.dimension not in enforced
            if is_unbounded and quota.used + totals[quota.dimension] > INT64_MAX:
                return invalid("QUANTITY_OVERFLOW")
        failing = [quota for quota in quotas if not _fits(quota, totals)]
        if denied := next((quota for quota in failing if quota.dimension in enforced), None):
            upgrade = self._upgrade({name: windows[name] for name in enforced}, totals)
            return Decision(self._reason(denied), quotas, denied.dimension, upgrade)
        would_deny = (self._reason(failing[0]), failing[0].dimension) if failing else None
        answer = Decision("allowed", quotas, would_deny=None if is_record else would_deny)
        if request.operation == "dry_run":
            return answer

        operation = "reserve" if request.reserve_for else request.operation
        shares = {name: self._take(name, windows[name], operation, totals[name]) for name in totals}
        for quota in failing if is_record else []:
            used = quota.used + totals[quota.dimension]
            self._meters.note("recorded_past_limit", quota.dimension, used)
        reservation = request.reserve_for and Reservation(now, now + request.reserve_for)
        answer = answer._replace(
            quotas=self._quotas(shares), reserved_until=reservation and reservation.until
        )
        self.kept[request.key] = Kept(request, answer, shares, reservation)
        return answer

    def _reason(self, quota):
        if quota.limit is not None:
            return "limit_exceeded"
        return "not_in_plan" if self._terms.plan()[0] else "no_subscription"

    def _upgrade(self, windows, totals):
        for plan in self._catalog.on_offer():
            quotas = (self._meters.quota(*each, plan) for each in windows.items())
            if plan != self._terms.plan()[0] and all(_fits(quota, totals) for quota in quotas):
                return plan
        return ""

    def _release(self, request):
        windows = {name: self._meters.window(name, self._model.now) for name in request.items}
        for dimension, window in windows.items():
            if self._catalog.kind(dimension) != "stock":
                return invalid("NOT_A_STOCK_DIMENSION")
            if request.items[dimension] > window.used - window.reserved:
                return refused("RELEASE_EXCEEDS_USAGE")
        quotas = []
        for dimension, window in windows.items():
            before = self._meters.firm_quota(dimension, window)
            after = self._meters.post(dimension, window, "release", -request.items[dimension])
            self._meters.announce(dimension, after, before)
            quotas.append(self._meters.quota(dimension, after))
        self.kept[request.key] = Kept(request, Decision("allowed", quotas))
        return self.kept[request.key].answer

    def _settle(self, request):
        kept = self.kept.get(request.subject)
        if kept and kept.reservation and kept.reservation.settled_at == request.items:
            return Decision("replayed", self._quotas(kept.shares))
        if refusal := _unless_open(kept):
            return refusal
        if request.items - _outstanding(kept):
            return refused("SETTLEMENT_EXCEEDS_RESERVATION")
        for dimension, share in kept.shares.items():
            used, held = request.items[dimension], share.quantity
            window = self._window(dimension, share)
            restored = _restore(share, held - used)
            window = self._meters.post(dimension, window, "unreserve", -held, -restored)
            if used:
                before = self._meters.firm_quota(dimension, window)
                window = self._meters.post(dimension, window, "settle", used)
                self._meters.announce(dimension, window, before)
        kept.reservation.status, kept.reservation.settled_at = "settled", request.items
        kept.is_undone = not request.items
        return Decision("allowed", self._quotas(kept.shares))

    def _extend(self, request):
        if request.reserve_for > LONGEST_RESERVATION:
            return invalid("RESERVATION_TOO_LONG")
        kept = self.kept.get(request.subject)
        if refusal := _unless_open(kept):
            return refusal
        until = max(kept.reservation.until, self._model.now + request.reserve_for)
        if until > kept.reservation.made_at + LONGEST_RESERVATION:
            return invalid("RESERVATION_TOO_LONG")
        kept.reservation.until = until
        return Decision("allowed", [], reserved_until=until)

    def _refund(self, request):
        kept = self.kept.get(request.subject)
        if not kept or not kept.shares:
            return missing("CONSUMPTION_NOT_FOUND")
        if kept.is_open:
            return refused("RESERVATION_OPEN")
        wanted = request.items or _outstanding(kept)
        if wanted - _outstanding(kept):
            return refused("REFUND_EXCEEDS_CONSUMPTION")
        for dimension, quantity in wanted.items():
            window = self._window(dimension, kept.shares[dimension])
            if quantity > window.used - window.reserved:
                return refused("REFUND_EXCEEDS_USAGE")
        for dimension, quantity in wanted.items():
            window = self._give_back(dimension, kept.shares[dimension], "refund", quantity)
            self._meters.note("refunded", dimension, window.used)
        kept.is_undone = True
        self.kept[request.key] = Kept(request, Decision("allowed", self._quotas(kept.shares)))
        return self.kept[request.key].answer

    def _take(self, dimension, window, operation, quantity):
        before = self._meters.firm_quota(dimension, window)
        draws = self._meters.spend(dimension, window, quantity)
        granted = sum(units for _, units in draws)
        window = self._meters.post(dimension, window, operation, quantity, granted)
        self._meters.announce(dimension, window, before)
        return Share(window.start, quantity, draws)

    def _give_back(self, dimension, share, operation, quantity):
        window = self._window(dimension, share)
        restored = _restore(share, quantity)
        return self._meters.post(dimension, window, operation, -quantity, -restored)

    def _window(self, dimension, share):
        return self._meters.timelines[dimension].starting(share.start)

    def _quotas(self, shares):
        return [self._meters.quota(name, self._window(name, each)) for name, each in shares.items()]


def _fits(quota, totals):
    room = INT64_MAX - quota.used if quota.limit == UNLIMITED else quota.remaining or 0
    return totals[quota.dimension] <= room


def _outstanding(kept):
    return +Counter({dimension: share.quantity for dimension, share in kept.shares.items()})


def _unless_open(kept):
    if not kept or not kept.reservation:
        return missing("RESERVATION_NOT_FOUND")
    return None if kept.is_open else refused(f"RESERVATION_{kept.reservation.status.upper()}")


def _restore(share, quantity):
    """Takes units off a share, the last grant drawn on first. Returns what grants got back."""
    share.quantity -= quantity
    restored = 0
    for draw in reversed(share.draws):
        units = min(quantity - restored, draw[1])
        draw[0].remaining += units
        draw[1] -= units
        restored += units
    return restored
