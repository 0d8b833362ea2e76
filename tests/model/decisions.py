"""The model's answers to requests that change usage, and what it keeps under each key."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from fractions import Fraction
from math import ceil
from unittest.mock import ANY

from tests.model.answers import (
    INT64_MAX,
    Decision,
    Extension,
    Failure,
    Refund,
    Settlement,
    dimension_of,
    entity_of,
    invalid,
    is_unnamed,
    missing,
    refused,
)
from tests.model.postings import Postings, amounts
from tests.model.redrawing import Redrawing, undo
from tests.model.waiting import NotBefore, retry_at
from tests.model.windows import NEVER

MAX_AGE = timedelta(days=35)
MAX_LEAD = timedelta(minutes=5)
LONGEST_RESERVATION = timedelta(days=30)


@dataclass
class Share:
    """What a consumption still has on one counter, and who paid for it."""

    start: datetime
    quantity: int | Fraction
    draws: list
    allowed_by: int | str | None  # The allowance that let it through, if one had to.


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
    outstanding: Counter | None = None  # Of each item. None for a release or a refund.
    rates: dict | None = None
    shares: dict | None = None
    reservation: Reservation | None = None
    is_undone: bool = False

    @property
    def is_open(self):
        return bool(self.reservation) and self.reservation.status == "open"


class Decisions:
    def __init__(self, model, tenant):
        self._model = model
        self._tenant = tenant
        self._catalog = model.catalog
        self._terms = tenant.terms
        self._meters = tenant.meters
        self.redrawing = Redrawing(model, tenant)
        self.kept = {}
        self.keys_before_batch = None

    def open(self):
        return {key: kept for key, kept in self.kept.items() if kept.is_open}

    def lapse(self):
        for kept in self.open().values():
            if kept.reservation.until <= self._model.now:
                kept.reservation.status, kept.is_undone = "lapsed", True
                self._give_back(kept, "lapse", +kept.outstanding)

    def decide(self, request):
        if isinstance(request, Extension):
            return self._extend(request)
        totals = Counter()
        for dimension, quantity in request.items:
            totals[dimension] += quantity
        if max(totals.values(), default=0) > INT64_MAX:
            return invalid("QUANTITY_OVERFLOW")
        request = request._replace(items=+totals)
        if isinstance(request, Settlement | Refund):
            kept = self.kept.get(request.subject)
            with self._meters.giving_back((kept and kept.shares) or {}):
                if isinstance(request, Settlement):
                    return self._settle(request)
                return self._replay(request) or self._refund(request)
        if request.reserve_for and request.reserve_for > LONGEST_RESERVATION:
            return invalid("RESERVATION_TOO_LONG")
        # A batch looks for faults before it has any keys of its own.
        known = self.kept if self.keys_before_batch is None else self.keys_before_batch
        is_new = request.operation == "dry_run" or request.key not in known
        if is_new and (fault := self._fault(request)):
            return invalid(fault)
        if request.operation != "dry_run" and (earlier := self._replay(request)):
            return earlier
        return self._release(request) if request.operation == "release" else self._use(request)

    def set_usage(self, dimension, used, expected):
        window = self._meters.window(dimension, self._model.now)
        if expected not in (None, ceil(window.used)):
            return refused("USAGE_CHANGED")
        if used < window.reserved:
            return refused("USAGE_BELOW_RESERVED")
        if change := used - window.used:
            window = self._post(dimension, window, "set", change)
            self._meters.enter("set", {dimension: change})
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

    def _fault(self, request):
        now = self._model.now
        if request.operation == "release":
            return None
        if not now - MAX_AGE <= (request.occurred_at or now) <= now + MAX_LEAD:
            return "OCCURRED_AT_OUT_OF_RANGE"
        return "DIMENSION_IS_A_CAP" if any(map(self._catalog.capped, request.items)) else None

    def _use(self, request):
        now, totals = self._model.now, request.items
        moment = request.occurred_at or now
        postings = Postings(self._tenant, request, min(moment, now))
        is_record = request.operation == "record"
        if fault := postings.fault(is_record):
            return invalid(fault)
        if not is_record and postings.denying():
            return self._deny(request, postings)
        failing = postings.failing()
        would_deny = None
        if failing and not is_record:
            would_deny = self._reason(failing[0], postings), dimension_of(failing[0])
        if request.operation == "dry_run":
            return self._answer("allowed", postings)._replace(would_deny=would_deny)

        operation = "reserve" if request.reserve_for else request.operation
        shares = self._take(postings, operation)
        self._meters.enter(operation, totals)
        reservation = request.reserve_for and Reservation(now, now + request.reserve_for)
        answer = self._answer("allowed", postings)._replace(
            would_deny=would_deny, reserved_until=reservation and reservation.until
        )
        self.kept[request.key] = Kept(request, answer, +totals, postings.rates, shares, reservation)
        return answer

    def _answer(self, outcome, postings):
        quotas = {name: self._meters.quota(name, each) for name, each in postings.windows.items()}
        related = {name for item, rates in postings.rates.items() for name in rates if name != item}
        related = {name for name in related if not is_unnamed(name)}
        return Decision(
            outcome,
            [quotas[item] for item in postings.rates],
            related=tuple(quotas[name] for name in sorted(related & postings.amounts.keys())),
        )

    def _deny(self, request, postings):
        denied = postings.denying()[0]
        others = [plan for plan in self._catalog.on_offer() if plan != self._terms.plan()[0]]
        reason, packs = self._reason(denied, postings), self._catalog.data["packs"]
        if reason.endswith("exceeded") and request.operation != "dry_run":
            self._meters.alerts.after_denial(self._meters.quota(denied, postings.windows[denied]))
        return self._answer(reason, postings)._replace(
            packs=tuple(name for name, pack in packs.items() if postings.is_helped_by(pack)),
            denied_dimension=dimension_of(denied),
            upgrade_plan=next((plan for plan in others if not postings.denying(plan)), ""),
            retry_at=None if request.occurred_at else self._retry_at(request, postings),
        )

    def _retry_at(self, request, postings):
        """It may miss a lapse: of this batch, in a rolling window, or of carried or grant units.

        It also foresees rollover, and which grants are left, from the usage before its batch.
        """
        in_batch = self.keys_before_batch is not None
        known = self.keys_before_batch if in_batch else self.kept
        unforeseen = self._terms.contents()["rollover"].keys() | {
            name
            for key, kept in self.kept.items()
            if key not in known
            for name, share in (kept.shares or {}).items()
            if share.draws and any(g.expires_at < NEVER for g in self._terms.active_grants(name))
        }
        if in_batch and unforeseen & postings.amounts.keys():
            return ANY
        earliest = retry_at(self._tenant, request)
        may_be_late = any(
            key not in known
            or self._catalog.kind(name) == "rolling"
            or name in self._terms.contents()["rollover"]
            or kept.shares[name].draws
            for key, kept in self.open().items()
            for name in kept.shares.keys() & postings.amounts
        )
        return NotBefore(earliest) if may_be_late else earliest

    def _reason(self, name, postings):
        if postings.is_stopped_by_budget(name):
            return "budget_exceeded"
        if self._meters.quota(name, postings.windows[name]).limit is not None:
            return "limit_exceeded"
        return "not_in_plan" if self._terms.plan()[0] else "no_subscription"

    def _release(self, request):
        postings = Postings(self._tenant, request, self._model.now)
        for dimension, quantity in request.items.items():
            if self._catalog.kind(dimension) != "stock":
                return invalid("NOT_A_STOCK_DIMENSION")
            holders = [dimension, *filter(self._catalog.per, postings.rates[dimension])]
            if quantity > min(map(self._meters.releasable, holders)):
                return refused("RELEASE_EXCEEDS_USAGE")
        for name, window in postings.windows.items():
            amount = min(postings.amounts[name], window.used - window.reserved)
            postings.windows[name] = self._post(name, window, "release", -amount)
        self._meters.enter("release", request.items, -1)
        answer = self._answer("allowed", postings)._replace(related=())
        self.kept[request.key] = Kept(request, answer)
        return answer

    def _settle(self, request):
        kept = self.kept.get(request.subject)
        if kept and kept.reservation and kept.reservation.settled_at == request.items:
            return Decision("replayed", self._quotas(kept))
        if refusal := _unless_open(kept):
            return refusal
        if request.items - kept.outstanding:
            return refused("SETTLEMENT_EXCEEDS_RESERVATION")
        self._give_back(kept, "unreserve", kept.outstanding - request.items)
        self.redrawing.finish()
        for name, share in kept.shares.items():
            window, left = self._window(name, share), share.quantity
            self._meters.post(name, window, "unreserve", -left)
            for item, rates in kept.rates.items():
                units = min(request.items[item] * rates.get(name, 0), left)
                left -= units
                if units and not self._meters.has_passed(name, window):
                    self._post(name, self._window(name, share), "settle", units)
        self._meters.enter("unreserve", kept.request.items, -1)
        self._meters.enter("settle", request.items)
        kept.reservation.status, kept.reservation.settled_at = "settled", request.items
        kept.is_undone = not request.items
        return Decision("allowed", self._quotas(kept))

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
        if not kept or not kept.rates:
            return missing("CONSUMPTION_NOT_FOUND")
        if kept.is_open:
            return refused("RESERVATION_OPEN")
        wanted = request.items or +kept.outstanding
        if wanted - kept.outstanding:
            return refused("REFUND_EXCEEDS_CONSUMPTION")
        for name, amount in amounts(kept.rates, wanted).items():
            if not self._catalog.capped(name) or (
                entity_of(name) and self._catalog.kind(name) == "stock"
            ):
                window = self._window(name, kept.shares[name])
                if amount > window.used - window.reserved:
                    return refused("REFUND_EXCEEDS_USAGE")
        for item in filter(wanted.get, kept.rates):
            self._give_back(kept, "refund", Counter({item: wanted[item]}))
            self._meters.note("refunded", item, self._window(item, kept.shares[item]).used)
        self.redrawing.finish()
        quotas = self._quotas(kept)
        kept.is_undone = True
        self.kept[request.key] = Kept(request, Decision("allowed", quotas))
        return self.kept[request.key].answer

    def _take(self, postings, operation):
        """Leaves the postings' windows as they are afterwards. Returns the shares."""
        shares, granted = {}, Counter()
        for name, asked in postings.each():
            window = postings.windows[name]
            is_free = operation == "record" or self._terms.is_observed(name)
            allowed_by = None if is_free else self._meters.allowance(name, window) or 0
            amount = asked - granted[self._catalog.caps_allowance_of(name)]
            room = self._meters.room(name, window) + self._meters.credit(name)
            room = min(room, self._meters.budget_room(name, window))
            before = self._meters.firm_quota(name, window)
            draws = self._meters.draw(name, window, amount, postings.room_before_grants(name))
            granted[name] = sum(draw.units for draw in draws)
            prepaid = sum(draw.units for draw in draws if draw.is_prepaid)
            window = self._meters.post(name, window, operation, amount, granted[name], prepaid)
            self._meters.announce(name, window, before)
            if operation == "record" and amount > room:
                used = self._meters.counted(name, window).used
                self._meters.note("recorded_past_limit", name, used)
            postings.windows[name] = self._meters.timelines[name].starting(window.start)
            share = shares.setdefault(name, Share(window.start, 0, [], allowed_by))
            share.quantity += amount
            share.draws += draws
        return shares

    def _give_back(self, kept, operation, items):
        kept.outstanding -= items
        outstanding = amounts(kept.rates, kept.outstanding)
        for name, share in kept.shares.items():
            # A cap on the allowance left out what grants paid, and that goes back first.
            units = max(share.quantity - outstanding[name], 0)
            if not units:
                continue
            share.quantity -= units
            restored = undo([draw for draw in share.draws[::-1] if not draw.is_prepaid], units)
            self.redrawing.note(kept, name, units - restored)
            window = self._window(name, share)
            if operation == "refund":
                units = min(units, window.used - window.reserved)
            self._meters.post(name, window, operation, -units, -restored)
        if operation != "unreserve":
            self._meters.enter(operation, items, -1)

    def _post(self, dimension, window, operation, amount):
        before = self._meters.firm_quota(dimension, window)
        window = self._meters.post(dimension, window, operation, amount)
        self._meters.announce(dimension, window, before)
        return window

    def _window(self, dimension, share):
        return self._meters.timelines[dimension].starting(share.start)

    def _quotas(self, kept):
        return [self._meters.quota(n, self._window(n, kept.shares[n])) for n in kept.rates]


def _unless_open(kept):
    if not kept or not kept.reservation:
        return missing("RESERVATION_NOT_FOUND")
    return None if kept.is_open else refused(f"RESERVATION_{kept.reservation.status.upper()}")
