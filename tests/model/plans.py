"""The model's catalog and subscriptions: which plan a tenant holds."""

import copy
from dataclasses import dataclass
from datetime import datetime

from tests.model.answers import INT64_MAX, UNLIMITED
from tests.model.windows import NEVER

_VERSIONED = ("limits", "limits_per_seat", "features")


class Catalog:
    """Takes the catalog file's data, and remembers every version of each plan."""

    def __init__(self, data):
        self.versions = {}
        self.apply(data)

    def apply(self, data):
        self.data = copy.deepcopy(data)
        for name, plan in self.data["plans"].items():
            versions = self.versions.setdefault(name, [])
            contents = {part: plan.get(part, {}) for part in _VERSIONED}
            if versions[-1:] != [contents]:
                versions.append(contents)

    def newest(self, plan):
        return len(self.versions[plan])

    def contents(self, plan, version):
        return self.versions[plan][version - 1] if plan else {part: {} for part in _VERSIONED}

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

    def kind(self, dimension):
        """A flow's window, or "stock"."""
        return self.data["dimensions"][dimension].get("window", "stock")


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
