"""What the model's tenant is entitled to: its plan, seats, add-ons, overrides and grants."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace
from datetime import datetime
from math import floor, inf
from typing import NamedTuple

from tests.model.answers import UNLIMITED, Granted, dimension_of, entity_of, is_unnamed
from tests.model.windows import DAWN, NEVER, TICK


def total(*parts):
    """Of limits. None is not in the plan, and adds nothing."""
    given = [part for part in parts if part is not None]
    if UNLIMITED in given:
        return UNLIMITED
    return sum(given) if given else None


def greatest(*limits):
    given = [limit for limit in limits if limit is not None]
    return UNLIMITED if UNLIMITED in given else max(given, default=None)


class Basis(NamedTuple):
    """What the limits follow from at some instant."""

    granting: object
    overrides: dict
    plan: dict

    def included(self, dimension):
        seats = self.granting.seats if self.granting else 1
        per_seat = self.plan["included_per_seat"].get(dimension, 0)
        return self.plan["included"].get(dimension, 0) + per_seat * seats


@dataclass(eq=False)
class Grant:
    number: int
    dimension: str
    quantity: int
    remaining: int
    expires_at: datetime
    is_prepaid: bool = False
    is_revoked: bool = False

    @property
    def turn(self):
        return self.expires_at, self.number

    def is_usable(self, now):
        return not self.is_revoked and now < self.expires_at

    def status(self, now):
        if self.is_revoked:
            return "revoked"
        if not self.remaining:
            return "spent"
        return "active" if now < self.expires_at else "expired"

    def shown(self, now):
        units = self.quantity, floor(self.remaining)
        return Granted(self.number, self.dimension, *units, self.status(now), self.expires_at)


class Terms:
    def __init__(self, model, zone):
        self._model = model
        self._catalog = model.catalog
        self.zone = zone
        self.subscriptions = []
        self.grants = []
        self.overrides = {}
        self.budgets = {}
        self.spend_cap = None
        self.created_at = model.now
        self._changes, self._pasts = (DAWN,), ((None, {}, None),)

    def remember(self):
        """Notes the present rights, before the clock moves on."""
        held = self.granting()
        past = held and replace(held), self.in_force(), self._catalog.default_at(self._model.now)
        if self._pasts[-1] != past:
            self._changes += (self._model.now,)
            self._pasts += (past,)

    def at(self, moment):
        held, overrides, _ = self._pasts[bisect_right(self._changes, moment) - 1]
        plan = (held.plan, held.version) if held else self._catalog.default_at(moment)
        return Basis(held, overrides, self._catalog.contents(*plan))

    def during(self, start, end):
        changes = self._changes[bisect_left(self._changes, start) : bisect_left(self._changes, end)]
        return [self.at(moment) for moment in (start, *changes) if moment < self._model.now]

    def last_in_period(self, moment):
        """The last instant up to this one at which the tenant had a billing period, or None."""
        stops = (*self._changes[1:], self._model.now)
        for start, stop, (held, *_) in reversed(
            [*zip(self._changes, stops, self._pasts, strict=True)]
        ):
            if held and max(start, held.anchor) < stop and max(start, held.anchor) <= moment:
                return min(stop - TICK, moment)
        return None

    def ended_with(self, dimension, window):
        """Entities' own overrides have no history."""
        return self.given(dimension_of(dimension), self.at(window.end - TICK))

    def scheduled(self):
        """When the clock alone will change something."""
        moments = [held.ends for held in self.subscriptions]
        moments += [each.expires_at for each in (*self.grants, *self.overrides.values())]
        return {moment for moment in moments if self._model.now < moment < NEVER}

    def contents(self):
        return self._catalog.contents(*self.plan())

    def basis(self):
        return Basis(self.granting(), self.in_force(), self.contents())

    def granting(self):
        return max(
            (held for held in self.subscriptions if held.grants(self._model.now)),
            key=lambda held: (
                self._catalog.rank(held.plan),
                self._catalog.given(held),
                held.number,
            ),
            default=None,
        )

    def plan(self):
        if held := self.granting():
            return held.plan, held.version
        plan = self._catalog.data.get("default_plan")
        return (plan, self._catalog.newest(plan)) if plan else ("", 0)

    def in_force(self):
        now = self._model.now
        return {key: each for key, each in self.overrides.items() if now < self.end_of(each)}

    def end_of(self, override):
        if override.subscription is None:
            return override.expires_at
        return min(override.expires_at, self.subscriptions[override.subscription].ends)

    def has_own_limit(self, name):
        return bool(entity_of(name)) and ("limit", name) in self.in_force()

    def budget(self, name):
        if is_unnamed(name):
            return inf
        return self.budgets.get(name, self.budgets.get(dimension_of(name), inf))

    def needs_entity(self, cap):
        is_optional = self._catalog.definition(cap).get("optional")
        return not (is_optional or self.is_observed(cap) or self.allowance(cap) == UNLIMITED)

    def active_grants(self, dimension):
        """In the order in which they are spent."""
        active = [grant for grant in self.grants if grant.status(self._model.now) == "active"]
        chosen = [grant for grant in active if grant.dimension == dimension]
        return sorted(chosen, key=lambda grant: grant.turn)

    def allowance(self, dimension, plan=None):
        """The limit before grants, now or after a change to that plan."""
        basis = self.basis()
        if plan:
            basis = basis._replace(plan=self._catalog.contents(plan, self._catalog.newest(plan)))
        return self.given(dimension, basis)

    def given(self, name, basis):
        if is_unnamed(name):
            return UNLIMITED
        held, overrides, contents = basis
        dimension = dimension_of(name)
        if override := overrides.get(("limit", name)) or overrides.get(("limit", dimension)):
            return override.value
        scaled = [(contents["limits_per_seat"], held.seats if held else 1)]
        scaled += [(add_on["limits"], count) for add_on, count in self._add_ons(held)]
        extras = [
            UNLIMITED if limits[dimension] == UNLIMITED else limits[dimension] * count
            for limits, count in scaled
            if dimension in limits
        ]
        limit = total(contents["limits"].get(dimension), *extras)
        return UNLIMITED if limit is None and self._catalog.is_derived(dimension) else limit

    def features(self):
        features = dict(self.contents()["features"])
        for add_on, count in self._add_ons(self.granting()):
            for name, value in add_on["features"].items():
                if value is False:
                    features.setdefault(name, False)
                elif type(value) is int:
                    features[name] = features.get(name, 0) + value * count
                else:
                    features[name] = value
        overrides = self.in_force().values()
        return features | {each.name: each.value for each in overrides if each.kind == "feature"}

    def is_observed(self, dimension):
        overrides = self.in_force()
        for name in (dimension, dimension_of(dimension), ""):
            if override := overrides.get(("observe", name)):
                return override.value
        return self._catalog.definition(dimension).get("observe", False)

    def valid_until(self, entities):
        """An entity's override counts if its id is named, under whichever kind."""
        held = self.granting()
        grants = [grant for grant in self.grants if grant.status(self._model.now) == "active"]
        expiries = [each.expires_at for each in grants] + [
            self.end_of(each)
            for each in self.in_force().values()
            if entity_of(each.name) in ("", *(entities or {}).values())
        ]
        return min([held.ends if held else NEVER, *expiries])

    def _add_ons(self, held):
        counts = held.add_ons if held else {}
        return [(self._catalog.data["add_ons"][name], count) for name, count in counts.items()]
