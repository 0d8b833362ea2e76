"""The model's counters: what each window holds, what is left of it, and which events that makes."""

from collections import defaultdict
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from fractions import Fraction
from math import ceil, floor, inf

from tests.model.alerts import Alerts
from tests.model.answers import INT64_MAX, UNLIMITED, Entry, Event, Quota, entity_of, is_unnamed
from tests.model.redrawing import Draw
from tests.model.rollover import Rollover, units_of
from tests.model.terms import greatest, total
from tests.model.windows import NEVER, SHORT, TICK, Calendar, Timeline, Window, on_grid, period

LEVELS = ["ok", "warning", "exhausted"]
HOUR = timedelta(hours=1)
SLICES = 60


def _billed_bounds(kind, held, moment):
    return period(held.anchor, held.months if kind == "billing_period" else 1, moment)


class Meters:
    def __init__(self, model, terms):
        self._model = model
        self._catalog = model.catalog
        self._terms = terms
        self.timelines = defaultdict(Timeline)
        self.events = []
        self.ledger = []
        self._spent_before = {}
        self.rollover = Rollover(model, terms, self)
        self.alerts = Alerts(self._catalog, self)

    def window(self, dimension, moment, past=None, zone=None):
        """Of a rolling window, the slice. Given past rights, the window that they opened."""
        zone = zone or self._terms.zone
        kind, timeline = self._catalog.kind(dimension), self.timelines[dimension]
        if kind in ("stock", "lifetime"):
            return timeline.windows[0] if timeline.windows else Window()
        if kind in SHORT:
            return timeline.by_bounds(*self._short_bounds(dimension, moment), moment)
        if not kind.startswith("billing"):
            return timeline.by_calendar(Calendar(kind, zone), moment)
        held = past.granting if past else self._terms.granting()
        is_in_period = held and held.anchor <= moment
        if is_in_period:
            bounds = _billed_bounds(kind, held, moment)
            if window := timeline.by_period(*bounds, moment):
                return window
            if past:
                return Window(*bounds)
        elif (last := self._terms.last_in_period(moment)) and self._catalog.has_ever_rolled(
            dimension
        ):
            bounds = _billed_bounds(kind, self._terms.at(last).granting, last)
            timeline = timeline.with_period_kept(*bounds, last)
        outlived = None if is_in_period else self._terms.subscriptions
        window = timeline.by_calendar(Calendar("month", zone), moment, outlived)
        if held and moment < held.anchor and not window.is_stored:
            return replace(window, end=min(window.end, held.anchor))
        return window

    def has_passed(self, dimension, window):
        is_short = self._catalog.kind(dimension) in SHORT
        return is_short and self._frees_at(dimension, window) <= self._model.now

    def next_renewal(self, dimension, window):
        return min(self._frees_at(dimension, each) for each in self._parts(dimension, window))

    def counted(self, dimension, window):
        """What counts against the limit. In a rolling window, each slice that has yet to free."""
        if self._catalog.kind(dimension) != "rolling":
            return window
        parts = self._parts(dimension, window)
        return replace(
            window,
            end=self._frees_at(dimension, window),
            used=sum(each.used for each in parts),
            reserved=sum(each.reserved for each in parts),
            granted=sum(each.granted for each in parts),
        )

    def allowance(self, dimension, window, plan=None):
        """Without what is carried."""
        allowance = self._terms.allowance(dimension, plan)
        is_late = self._is_closed(dimension, window) and not plan
        if is_late and not self._terms.has_own_limit(dimension):
            allowance = greatest(allowance, self._terms.ended_with(dimension, window))
        return self.less_resumed(dimension, window, allowance)

    def cover(self, dimension, window, plan=None):
        """What the window may count without drawing on a grant, and what could be drawn."""
        allowance = self.allowance(dimension, window, plan)
        if self._catalog.kind(dimension) == "stock":
            left = [grant.remaining for grant in self._terms.active_grants(dimension)]
            return total(allowance, *left), 0
        carried = units_of(self.rollover.carried(dimension, window))
        if plan and carried:
            offered = self._catalog.contents(plan, self._catalog.newest(plan))
            carried = carried if dimension in offered["rollover"] else 0
        if allowance is not None:
            allowance = total(allowance, carried)
        if self._is_closed(dimension, window) and not plan and allowance not in (None, UNLIMITED):
            allowance = max(allowance - self.spent_later(dimension, window), 0)
        granted = self.counted(dimension, window).granted
        return total(allowance, granted or None), self.credit(dimension)

    @contextmanager
    def giving_back(self, shares):
        """A closed window answers by what later ones had spent of it when the call came."""
        for name, share in shares.items():
            window = self.timelines[name].starting(share.start)
            if self._is_closed(name, window):
                self._spent_before[name, share.start] = self.rollover.spent_later(name, window)
        yield
        self._spent_before = {}

    def spent_later(self, dimension, window):
        spent = self._spent_before.get((dimension, window.start))
        return self.rollover.spent_later(dimension, window) if spent is None else spent

    def credit(self, dimension):
        if self._catalog.kind(dimension) == "stock":
            return 0
        return sum(grant.remaining for grant in self._terms.active_grants(dimension))

    def room(self, dimension, window, plan=None):
        """Before grants."""
        allowance, _ = self.cover(dimension, window, plan)
        if allowance == UNLIMITED:
            return inf
        return max((allowance or 0) - self.counted(dimension, window).used, 0)

    def budget_room(self, dimension, window):
        return max(self.budget(dimension, window) - self.counted(dimension, window).used, 0)

    def releasable(self, name):
        """With no entity named: what was consumed with none, or else what no entity holds."""
        if not is_unnamed(name):
            window = self.window(name, self._model.now)
            return window.used - window.reserved
        counters = [each for each in self.timelines if each.startswith(name) and each != name]
        unowned = self.releasable(self._catalog.capped(name)) - sum(map(self.releasable, counters))
        window = self.window(name, self._model.now)
        return max(window.used - window.reserved, unowned)

    def quota(self, dimension, window, *, is_firm=False):
        """Level events go by the firm one, which leaves out what is only reserved."""
        allowance, credit = self.cover(dimension, window)
        window = self.counted(dimension, window)
        used = window.used - window.reserved * is_firm
        budget = self.budget(dimension, window)
        if allowance == UNLIMITED and budget != inf:
            allowance = budget
        limit = total(allowance, credit or None)
        if limit == UNLIMITED:
            remaining, level = None, "ok"
        elif limit is None:
            remaining, level = None, "exhausted"
        else:
            ceiling = min(budget, INT64_MAX)
            remaining = min(max((allowance or 0) - used, 0) + credit, max(ceiling - used, 0))
            limit = min(limit, ceiling)
            percent = self._catalog.data["policy"]["warn_at_percent"]
            level = "warning" if used * 100 >= limit * percent else "ok"
            level = level if remaining else "exhausted"
            limit = floor(limit)
        whole = ceil(used), ceil(window.reserved), limit, remaining and floor(remaining)
        exact = (used, remaining) if self._catalog.is_exact(dimension) else (None, None)
        return Quota(dimension, *whole, level, window.start, window.end, *exact)

    def draw(self, dimension, window, amount, room):
        """Takes from grants what `room` cannot pay. Prepaid ones also pay in place of overage."""
        grants = self._terms.active_grants(dimension) if self.credit(dimension) else []
        prepaid = self._prepaid_grants(dimension)
        draws = []
        for grant in [*prepaid, *(each for each in grants if each not in prepaid)]:
            is_prepaid = grant in prepaid
            free = min(room, self._included_room(dimension, window)) if is_prepaid else room
            if (units := min(amount - free, grant.remaining)) > 0:
                grant.remaining -= units
                amount -= units
                draws.append(
                    Draw(grant, units, self._model.now, window.unpaid if is_prepaid else None)
                )
        return draws

    def included(self, dimension, window):
        """With what is carried. It knows nothing of a change of plan within the window."""
        included = self._terms.basis().included(dimension)
        if self._is_closed(dimension, window):
            included = max(included, self._terms.at(window.end - TICK).included(dimension))
            included -= self.spent_later(dimension, window)
        return included + units_of(self.rollover.carried(dimension, window))

    def spent(self):
        """On overage in the subscription's present period, exactly."""
        held = self._terms.granting()
        bounds = period(held.anchor, held.months, self._model.now)
        return sum(
            max(window.unpaid - self.included(dimension, window), 0) * self._price(dimension)
            for dimension in self._terms.contents()["overage"]
            for window in self.timelines[dimension].windows
            if window.overlaps(*bounds)
        )

    def budget(self, dimension, window):
        """The usage at which the customer's own budget or spend cap stops it."""
        budget, cap = self._terms.budget(dimension), self._terms.spend_cap
        if cap is None or dimension not in self._terms.contents()["overage"]:
            return budget
        free = self._included_room(dimension, window)
        free += sum(grant.remaining for grant in self._prepaid_grants(dimension))
        affordable = max(cap - self.spent(), 0) / self._price(dimension)
        return min(budget, window.used + free + Fraction(floor(affordable * 10**9), 10**9))

    def post(self, dimension, window, operation, quantity, granted=0, prepaid=0):
        """Makes one change to a counter. Returns the window as it leaves it."""
        # An undone draw takes only room that has just come back, so it is never in excess.
        charged = 0 if operation == "redraw" else quantity - granted
        window = self.rollover.before_posting(dimension, window, charged)
        is_reserved = operation in ("reserve", "unreserve", "lapse")
        window = replace(
            window,
            zone=window.zone or self._terms.zone,
            used=window.used + quantity,
            reserved=window.reserved + (quantity if is_reserved else 0),
            granted=window.granted + granted,
            prepaid=window.prepaid + prepaid,
        )
        self.timelines[dimension].keep(window)
        self.rollover.after_posting(dimension, window)
        return window

    def enter(self, operation, quantities, sign=1):
        """A correction of a pool can be a fraction, of which the whole part is shown."""
        entries = [(name, int(sign * units)) for name, units in quantities.items() if units]
        self.ledger += [Entry(name, operation, quantity) for name, quantity in entries]

    def firm_quota(self, dimension, window):
        return self.quota(dimension, window, is_firm=True)

    def announce(self, dimension, window, before):
        """`before` is the firm quota from before the change."""
        after, kind = self.firm_quota(dimension, window), self._catalog.kind(dimension)
        is_idle = self._catalog.capped(dimension) and after.limit == UNLIMITED
        opens = window.announced is None and window.end != NEVER and not entity_of(dimension)
        news = ["window_opened"] if opens and kind not in SHORT and not is_idle else []
        was, now = (each.exact_used or each.used for each in (before, after))
        known = LEVELS.index(window.announced or "ok")
        if kind == "stock" or after.limit != window.announced_limit:
            known = min(known, LEVELS.index((after if now < was else before).level))
        reached = max(known, LEVELS.index(after.level)) if now > was else known
        news += LEVELS[known + 1 : reached + 1]
        for each in news:
            self.note(each, dimension, after.used)
        window = self.alerts.after_change(dimension, window, before, after)
        self.timelines[dimension].keep(
            replace(window, announced=LEVELS[reached], announced_limit=after.limit)
        )

    def note(self, kind, dimension, used, percent=0):
        """Returns whether it was appended."""
        event = Event(f"quota.{kind}", dimension, ceil(used), self._model.now, percent)
        if self._catalog.kind(dimension) not in SHORT or not any(
            each[:2] == event[:2] and event.occurred_at < each.occurred_at + HOUR
            for each in self.events
        ):
            self.events.append(event)
            return True
        return False

    def less_resumed(self, dimension, window, allowance):
        """A billing period that another has interrupted does not give its allowance twice."""
        if self._catalog.kind(dimension) != "billing_period" or allowance in (None, UNLIMITED):
            return allowance
        held = self._terms.granting()
        if not held or window.start < held.anchor:
            return allowance
        start = period(held.anchor, held.months, window.start)[0]
        first = [w for w in self.timelines[dimension].windows if w.start == start < window.start]
        return max(allowance - sum(max(w.used - w.granted, 0) for w in first), 0)

    def _prepaid_grants(self, dimension):
        grants = self._terms.active_grants(dimension) if self._catalog.is_metered(dimension) else []
        return [grant for grant in grants if grant.is_prepaid]

    def _included_room(self, dimension, window):
        return max(self.included(dimension, window) - window.unpaid, 0)

    def _price(self, dimension):
        price = self._terms.contents()["overage"][dimension]
        return Fraction(price["amount_minor"], price["per"])

    def _is_closed(self, dimension, window):
        return window.end <= self._model.now and self._catalog.kind(dimension) not in SHORT

    def _short_bounds(self, dimension, moment):
        match self._catalog.kind(dimension):
            case "session":
                return moment, moment + self._catalog.length(dimension)
            case "rolling":
                return on_grid(moment, self._catalog.length(dimension) / SLICES)
            case unit:
                return on_grid(moment, timedelta(**{f"{unit}s": 1}), self._terms.zone)

    def _frees_at(self, dimension, window):
        is_rolling = self._catalog.kind(dimension) == "rolling"
        return window.end + self._catalog.length(dimension) if is_rolling else window.end

    def _parts(self, dimension, window):
        if self._catalog.kind(dimension) != "rolling":
            return [window]
        others = [each for each in self.timelines[dimension].windows if each.start != window.start]
        return [window, *(each for each in others if not self.has_passed(dimension, each))]
