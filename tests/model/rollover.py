"""The model's rollover. It keeps no balance, and works out the dated lots anew from the windows."""

from dataclasses import replace
from datetime import datetime
from fractions import Fraction
from typing import NamedTuple

from tests.model.answers import UNLIMITED
from tests.model.windows import TICK


class Lot(NamedTuple):
    given_at: datetime  # The start of the window whose allowance it was.
    times_carried: int
    units: int | Fraction


def units_of(lots):
    return sum(lot.units for lot in lots)


def split(lots, units):
    """The oldest so many units, and the rest."""
    taken, left = [], []
    for lot in lots:
        part = max(min(units, lot.units), 0)
        units -= part
        taken += [lot._replace(units=part)] if part else []
        left += [lot._replace(units=lot.units - part)] if part < lot.units else []
    return taken, left


class Rollover:
    def __init__(self, model, terms, meters):
        self._model = model
        self._terms = terms
        self._meters = meters
        self.known = {}  # Only for speed: the lots that were passed on at each instant.

    def carried(self, dimension, window):
        """The lots that pay first in the window, spent or not."""
        basis = dimension, self._model.catalog.edition
        known = self.known.setdefault(basis, {})
        run = [window]
        sources = self.sources(dimension, window)
        while run[-1].start not in known and (earlier := next(sources, None)):
            run.append(earlier)
        lots = known.get(run[-1].start, [])
        for earlier in reversed(run[1:]):
            lots = self._passed_on(dimension, earlier, self._usable(dimension, earlier, lots))
            known[earlier.end] = lots
        return self._usable(dimension, window, lots)

    def sources(self, dimension, window):
        """The unbroken run of earlier windows that ended with rollover, the latest first."""
        zone = None
        while window.start > self._terms.created_at:
            zone = window.zone or zone
            past = self._terms.at(window.start - TICK)
            if dimension not in past.plan["rollover"]:
                return
            earlier = self._meters.window(dimension, window.start - TICK, past, zone)
            window = replace(earlier, end=window.start)
            yield window

    def after_posting(self, dimension, window):
        """What later windows took over is worked out anew, in the present time zone."""
        timeline = self._meters.timelines[dimension]
        timeline.windows = [
            replace(each, zone=self._terms.zone) if each.start > window.start else each
            for each in timeline.windows
        ]
        for basis, known in self.known.items():
            if basis[0] == dimension:
                self.known[basis] = {at: lots for at, lots in known.items() if at <= window.start}

    def spent_later(self, dimension, window):
        """What later windows have spent of this one's leftovers."""
        if dimension not in self._terms.at(window.end - TICK).plan["rollover"]:
            return 0
        # An idle window starts at another instant than it did in an earlier time zone.
        middle = window.start + (window.end - window.start) / 2
        return sum(
            lot.units
            for later in self._meters.timelines[dimension].windows
            if later.start > window.start
            for lot in split(self.carried(dimension, later), later.paid)[0]
            if lot.given_at <= (window.start if later.zone == self._terms.zone else middle)
        )

    def before_posting(self, dimension, window, amount):
        """Notes on the window what could not be worked out once its usage has changed."""
        carried = self.carried(dimension, window)
        if window.kept is None and self._has_lost_rollover(dimension, window):
            window = replace(window, kept=units_of(carried))
        if amount < 0:
            return replace(window, excess=max(window.excess + amount, 0))
        if window.end <= self._model.now and (spent := self._meters.spent_later(dimension, window)):
            left = units_of(self._left(dimension, window, carried))
            return replace(window, excess=window.excess + max(amount - max(left - spent, 0), 0))
        return window

    def _usable(self, dimension, window, lots):
        if window.kept is not None:
            return split(lots, window.kept)[0]
        if lots and self._has_lost_rollover(dimension, window):
            return split(lots, window.paid)[0]
        return lots

    def _has_lost_rollover(self, dimension, window):
        """For any part of the window so far, in which it could have had carried units."""
        rules = [past.plan["rollover"] for past in self._terms.during(window.start, window.end)]
        if self._model.now < window.end:
            rules.append(self._terms.contents()["rollover"])
        return (
            window.start > self._terms.created_at
            and dimension in self._terms.at(window.start - TICK).plan["rollover"]
            and any(dimension not in each for each in rules)
        )

    def _left(self, dimension, window, lots):
        past = self._terms.at(window.end - TICK)
        own = self._meters.less_resumed(dimension, window, self._terms.given(dimension, past)) or 0
        if self._model.catalog.is_metered(dimension):
            included = past.included(dimension)
            own = included if own == UNLIMITED else min(included, own)
        if own == UNLIMITED:
            return []
        return split([*lots, Lot(window.start, 0, own)], window.paid)[1]

    def _passed_on(self, dimension, window, lots):
        rule = self._terms.at(window.end - TICK).plan["rollover"][dimension]
        if self._has_lost_rollover(dimension, window):
            lots = split(lots, window.paid)[0]
        lots = [
            lot._replace(times_carried=lot.times_carried + 1)
            for lot in self._left(dimension, window, lots)
            if "windows" not in rule or lot.times_carried < rule["windows"]
        ]
        return split(lots, units_of(lots) - rule["max"])[1] if "max" in rule else lots
