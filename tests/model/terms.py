"""What the model's tenant is entitled to: its plan, seats, add-ons, overrides and grants."""

from dataclasses import dataclass
from datetime import datetime

from tests.model.answers import INT64_MAX, UNLIMITED, Granted
from tests.model.windows import NEVER


def total(*parts):
    """Of limits. None is not in the plan, and adds nothing."""
    given = [part for part in parts if part is not None]
    if UNLIMITED in given:
        return UNLIMITED
    return min(sum(given), INT64_MAX) if given else None


@dataclass(eq=False)
class Grant:
    number: int
    dimension: str
    quantity: int
    remaining: int
    expires_at: datetime
    is_revoked: bool = False

    def status(self, now):
        if self.is_revoked:
            return "revoked"
        if not self.remaining:
            return "spent"
        return "active" if now < self.expires_at else "expired"

    def shown(self, now):
        units = self.quantity, self.remaining
        return Granted(self.number, self.dimension, *units, self.status(now), self.expires_at)


class Terms:
    def __init__(self, model, zone):
        self._model = model
        self._catalog = model.catalog
        self.zone = zone
        self.subscriptions = []
        self.grants = []
        self.overrides = {}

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
        return {key: each for key, each in self.overrides.items() if now < each.expires_at}

    def active_grants(self, dimension):
        """In the order in which they are spent."""
        active = [grant for grant in self.grants if grant.status(self._model.now) == "active"]
        chosen = [grant for grant in active if grant.dimension == dimension]
        return sorted(chosen, key=lambda grant: (grant.expires_at, grant.number))

    def allowance(self, dimension, plan=None):
        """The limit before grants, now or after a change to that plan."""
        if override := self.in_force().get(("limit", dimension)):
            return override.value
        version = (plan, self._catalog.newest(plan)) if plan else self.plan()
        contents = self._catalog.contents(*version)
        held = self.granting()
        scaled = [(contents["limits_per_seat"], held.seats if held else 1)]
        scaled += [(add_on["limits"], count) for add_on, count in self._add_ons()]
        extras = [
            UNLIMITED if limits[dimension] == UNLIMITED else limits[dimension] * count
            for limits, count in scaled
            if dimension in limits
        ]
        return total(contents["limits"].get(dimension), *extras)

    def features(self):
        features = dict(self._catalog.contents(*self.plan())["features"])
        for add_on, count in self._add_ons():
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
        if override := overrides.get(("observe", dimension)) or overrides.get(("observe", "")):
            return override.value
        return self._catalog.data["dimensions"][dimension].get("observe", False)

    def valid_until(self):
        held = self.granting()
        grants = [grant for grant in self.grants if grant.status(self._model.now) == "active"]
        expiries = [each.expires_at for each in (*grants, *self.in_force().values())]
        return min([held.ends if held else NEVER, *expiries])

    def _add_ons(self):
        held = self.granting()
        counts = held.add_ons if held else {}
        return [(self._catalog.data["add_ons"][name], count) for name, count in counts.items()]
