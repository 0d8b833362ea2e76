"""The model's counters: what each window holds, what is left of it, and which events that makes."""

from collections import defaultdict
from dataclasses import replace

from tests.model.answers import INT64_MAX, UNLIMITED, Entry, Event, Quota
from tests.model.terms import total
from tests.model.windows import NEVER, Calendar, Timeline, Window, period

LEVELS = ["ok", "warning", "exhausted"]


class Meters:
    def __init__(self, model, terms):
        self._model = model
        self._catalog = model.catalog
        self._terms = terms
        self.timelines = defaultdict(Timeline)
        self.events = []
        self.ledger = []

    def window(self, dimension, moment):
        kind, timeline = self._catalog.kind(dimension), self.timelines[dimension]
        if kind in ("stock", "lifetime"):
            return timeline.windows[0] if timeline.windows else Window()
        if kind in ("day", "month", "year"):
            return timeline.by_calendar(Calendar(kind, self._terms.zone), moment)
        held = self._terms.granting()
        is_in_period = held and held.anchor <= moment
        if is_in_period:
            months = held.months if kind == "billing_period" else 1
            if window := timeline.by_period(*period(held.anchor, months, moment), moment):
                return window
        outlived = None if is_in_period else self._terms.subscriptions
        window = timeline.by_calendar(Calendar("month", self._terms.zone), moment, outlived)
        if held and moment < held.anchor and not window.is_stored:
            return replace(window, end=min(window.end, held.anchor))
        return window

    def quota(self, dimension, window, plan=None):
        allowance, credit = self._cover(dimension, window, plan)
        limit = total(allowance, credit or None)
        if limit == UNLIMITED:
            remaining, level = None, "ok"
        elif limit is None:
            remaining, level = None, "exhausted"
        else:
            remaining = total(max((allowance or 0) - window.used, 0), credit)
            remaining = min(remaining, INT64_MAX - window.used)
            percent = self._catalog.data["policy"]["warn_at_percent"]
            level = "warning" if window.used * 100 >= limit * percent else "ok"
            level = level if remaining else "exhausted"
        counted = window.used, window.reserved
        return Quota(dimension, *counted, limit, remaining, level, window.start, window.end)

    def spend(self, dimension, window, quantity):
        """Takes from grants what the allowance cannot pay. Returns [grant, units] pairs."""
        allowance, _ = self._cover(dimension, window)
        if allowance == UNLIMITED or self._catalog.kind(dimension) == "stock":
            return []
        owed, draws = quantity - max((allowance or 0) - window.used, 0), []
        for grant in self._terms.active_grants(dimension):
            if (units := min(owed, grant.remaining)) > 0:
                grant.remaining -= units
                owed -= units
                draws.append([grant, units])
        return draws

    def post(self, dimension, window, operation, quantity, granted=0):
        """Enters one change. Returns the window as it leaves it."""
        is_reserved = operation in ("reserve", "unreserve", "lapse")
        window = replace(
            window,
            used=window.used + quantity,
            reserved=window.reserved + (quantity if is_reserved else 0),
            granted=window.granted + granted,
        )
        if quantity:
            self.ledger.append(Entry(dimension, operation, quantity))
        self.timelines[dimension].keep(window)
        return window

    def firm_quota(self, dimension, window):
        """As level events see it: without what is only reserved."""
        return self.quota(dimension, replace(window, used=window.used - window.reserved))

    def announce(self, dimension, window, before):
        """`before` is the firm quota from before the change."""
        after = self.firm_quota(dimension, window)
        news = ["window_opened"] if window.announced is None and window.end != NEVER else []
        known = LEVELS.index(window.announced or "ok")
        if self._catalog.kind(dimension) == "stock" or after.limit != window.announced_limit:
            lowest = after if after.used < before.used else before
            known = min(known, LEVELS.index(lowest.level))
        reached = max(known, LEVELS.index(after.level)) if after.used > before.used else known
        news += LEVELS[known + 1 : reached + 1]
        for each in news:
            self.note(each, dimension, after.used)
        self.timelines[dimension].keep(
            replace(window, announced=LEVELS[reached], announced_limit=after.limit)
        )

    def note(self, kind, dimension, used):
        self.events.append(Event(f"quota.{kind}", dimension, used, self._model.now))

    def _used_before_resuming(self, dimension, window, plan):
        held = self._terms.granting()
        if not held or window.start < held.anchor:
            return 0
        start = period(held.anchor, held.months, window.start)[0]
        first = [w for w in self.timelines[dimension].windows if w.start == start < window.start]
        now = self._terms.allowance(dimension) or 0
        return sum(
            min(max(w.used - w.granted, 0), INT64_MAX if now == UNLIMITED else now) for w in first
        )

    def _cover(self, dimension, window, plan=None):
        """What the window may count without drawing on a grant, and what could be drawn."""
        allowance = self._terms.allowance(dimension, plan)
        if self._catalog.kind(dimension) == "billing_period" and allowance not in (None, UNLIMITED):
            allowance = max(allowance - self._used_before_resuming(dimension, window, plan), 0)
        left = [grant.remaining for grant in self._terms.active_grants(dimension)]
        if self._catalog.kind(dimension) == "stock":
            return total(allowance, *left), 0
        return total(allowance, window.granted or None), sum(left)
