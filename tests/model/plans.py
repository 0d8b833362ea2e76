"""The model's catalog and subscriptions: which plan a tenant holds."""

import copy
from dataclasses import dataclass
from datetime import datetime, timedelta
from fractions import Fraction

from tests.model.answers import INT64_MAX, UNLIMITED, dimension_of
from tests.model.windows import NEVER

_VERSIONED = (
    "limits",
    "limits_per_seat",
    "features",
    "included",
    "included_per_seat",
    "overage",
    "rollover",
)
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days"}


class Catalog:
    """Takes the catalog file's data, and remembers every version of each plan."""

    def __init__(self, data):
        self.versions = {}
        self.edition = 0
        self._made_at = {}
        self.apply(data)

    def apply(self, data, now=None):
        self.edition += 1
        self.data = copy.deepcopy(data)
        for name, plan in self.data["plans"].items():
            versions = self.versions.setdefault(name, [])
            contents = {part: plan.get(part, {}) for part in _VERSIONED}
            if versions[-1:] != [contents]:
                versions.append(contents)
            if now:
                self._made_at.setdefault((name, len(versions)), now)

    def newest(self, plan):
        return len(self.versions[plan])

    def default_at(self, moment):
        """Today's default plan, in the version of that time: earlier defaults are not kept."""
        plan = self.data.get("default_plan")
        made = [key for key, since in self._made_at.items() if key[0] == plan and since <= moment]
        return max(made, default=("", 0))

    def contents(self, plan, version):
        return self.versions[plan][version - 1] if plan else {part: {} for part in _VERSIONED}

    def has_ever_rolled(self, dimension):
        return any(
            dimension in each["rollover"] for plan in self.versions.values() for each in plan
        )

    def rank(self, plan):
        return list(self.data["plans"]).index(plan)

    def given(self, held):
        """Of subscriptions on one plan, the one for which this is greater gives more."""
        plan = self.contents(held.plan, held.version)
        own, per_seat = plan["limits"], plan["limits_per_seat"]
        parts = [(key, own.get(key, 0), 1, per_seat.get(key, 0)) for key in own | per_seat]
        for name, count in held.add_ons.items():
            parts += [(*limit, count, 0) for limit in self.data["add_ons"][name]["limits"].items()]
        return (
            len({key for key, each, _, _ in parts if each == UNLIMITED}),
            sum(
                min(each * count + more * held.seats, INT64_MAX)
                for _, each, count, more in parts
                if each != UNLIMITED
            ),
            held.seats + sum(held.add_ons.values()),
        )

    def on_offer(self):
        plans = self.data["plans"]
        return [name for name, plan in plans.items() if plan["visible"] and not plan["test_only"]]

    def definition(self, name):
        return self.data["dimensions"][dimension_of(name)]

    def counters(self, entities):
        """One for each dimension, as a use by these entities would count."""
        return [
            f"{name}:{(entities or {}).get(self.per(name), '')}" if self.per(name) else name
            for name in self.data["dimensions"]
        ]

    def per(self, dimension):
        return self.definition(dimension).get("per")

    def kind(self, dimension):
        """A flow's kind of window, or "stock"."""
        window = self._window(dimension)
        return window if isinstance(window, str) else next(iter(window))

    def length(self, dimension):
        """Of a rolling window or a session."""
        (text,) = self._window(dimension).values()
        return timedelta(**{_UNITS[text[-1]]: int(text[:-1])})

    def pools(self, dimension):
        return self.definition(dimension).get("costs", {})

    def capped(self, dimension):
        return self.definition(dimension).get("caps")

    def caps_allowance_of(self, dimension):
        applies_to = self.definition(dimension).get("applies_to")
        return self.capped(dimension) if applies_to == "allowance" else None

    def is_derived(self, dimension):
        """An action or a cap takes no grants, and limits nothing if the plan leaves it out."""
        return bool(self.pools(dimension) or self.capped(dimension))

    def is_exact(self, dimension):
        pool = self.capped(dimension) or dimension
        return any(pool in each.get("costs", ()) for each in self.data["dimensions"].values())

    def is_metered(self, dimension):
        return "meter" in self.definition(dimension)

    def rates(self, item, entities=None):
        """What one unit posts to each counter: its own, its pools, its caps, its pools' caps."""
        names, costs = self.counters(entities), self.pools(item)
        rates = {item: 1} | {name: Fraction(costs[name]) for name in names if name in costs}
        caps = sorted(
            (cap for cap in names if self.capped(cap) in rates),
            key=lambda cap: self.capped(cap) != item,
        )
        return rates | {cap: rates[self.capped(cap)] for cap in caps}

    def _window(self, dimension):
        source = self.capped(dimension) or next(iter(self.pools(dimension)), None)
        own = self.definition(dimension).get("window")
        return own or (self._window(source) if source else "stock")


@dataclass
class Subscription:
    number: int
    plan: str
    version: int
    months: int
    anchor: datetime
    seats: int
    add_ons: dict
    ends: datetime = NEVER

    def grants(self, now):
        return now < self.ends

    def status(self, now):
        return "active" if self.grants(now) else "canceled"
