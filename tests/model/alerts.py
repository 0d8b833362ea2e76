"""The model's alerts: thresholds, a low balance, and a limit's first denial."""

from dataclasses import replace
from fractions import Fraction

from tests.model.windows import DAWN


class Alerts:
    def __init__(self, catalog, meters):
        self._catalog = catalog
        self._meters = meters
        self._denied = {}  # The window's start and the limit, of each counter's last denial.

    def after_change(self, name, window, before, after):
        """Takes firm quotas. Returns the window with what has been told of it."""
        definition = self._catalog.definition(name)
        was, now = (each.exact_used or each.used for each in (before, after))
        told = []
        for alert in [*definition.get("alert_at_percent", ()), "low"]:
            if alert == "low":
                below = definition.get("alert_below", 0)
                held, holds = (
                    q.remaining is not None and q.remaining < below for q in (before, after)
                )
            elif isinstance(after.limit, int):
                held, holds = (used >= Fraction(after.limit * alert, 100) for used in (was, now))
            else:
                continue
            if holds and held and alert in window.alerted:
                told.append(alert)
            elif holds and now > was:
                told.append(alert)
                kind, percent = ("low", 0) if alert == "low" else ("threshold_reached", alert)
                self._meters.note(kind, name, after.used, percent)
        return replace(window, alerted=tuple(told))

    def after_denial(self, quota):
        """Late usage is not told of once a later window has denied."""
        denial, last = (quota.start, quota.limit), self._denied.get(quota.dimension, (DAWN, -1))
        is_lower = denial <= last
        if quota.start >= last[0] and (
            is_lower or self._meters.note("denied", quota.dimension, quota.used)
        ):
            self._denied[quota.dimension] = denial
