"""What the items of a request ask of each counter, and which counters have no room for it."""

from collections import Counter

from tests.model.answers import INT64_MAX, UNLIMITED, dimension_of, is_unnamed
from tests.model.terms import Grant
from tests.model.windows import NEVER


def amounts(rates, items):
    """`rates` has, for each item, what one unit posts to each counter."""
    totals = Counter()
    for item, quantity in items.items():
        for name, rate in rates.get(item, {}).items():
            totals[name] += quantity * rate
    return totals


class Postings:
    """As things stand when it is made. A new kind of limit is one more counter in `rates`."""

    def __init__(self, tenant, request, moment):
        self._catalog, self._terms, self._meters = tenant.catalog, tenant.terms, tenant.meters
        self._items = items = request.items
        self.rates = {item: self._catalog.rates(item, request.entities) for item in items}
        reached = amounts(self.rates, items)
        self.windows = {name: self._meters.window(name, moment) for name in reached}
        self.amounts = {
            name: amount
            for name, amount in reached.items()
            if not self._meters.has_passed(name, self.windows[name])
        }

    def each(self):
        """The counter and the amount of each posting, in order."""
        for item, quantity in self._items.items():
            for name, rate in self.rates[item].items():
                if name in self.amounts:
                    yield name, quantity * rate

    def fault(self, is_record):
        """Why the request is invalid, at the first posting that makes it so."""
        asked = Counter()
        for item, quantity in self._items.items():
            for name, rate in self.rates[item].items():
                asked[name] += quantity * rate
                if is_unnamed(name) and self._terms.needs_entity(dimension_of(name)):
                    return "MISSING_ENTITY"
                if self._overflows(name, asked[name], is_record):
                    return "QUANTITY_OVERFLOW"
        return None

    def is_stopped_by_budget(self, name):
        return self._budget_room(name) < min(self.amounts[name], self._room(name, None))

    def failing(self, plan=None):
        """The counters without room, in the order in which a denial would name them."""
        rooms = {
            name: min(self._room(name, plan), self._budget_room(name)) for name in self.amounts
        }
        asked, failing = Counter(), {}
        for name, amount in self.each():
            asked[name] += amount
            if asked[name] > rooms[name]:
                failing[name] = True
        return list(failing)

    def denying(self, plan=None):
        return [name for name in self.failing(plan) if not self._terms.is_observed(name)]

    def room_before_grants(self, dimension):
        """What carried units and the allowance can pay, and may under their caps."""
        caps = [
            name
            for name in self.amounts
            if self._catalog.caps_allowance_of(name) == dimension
            and not self._terms.is_observed(name)
        ]
        rooms = [self._meters.room(name, self.windows[name]) for name in (dimension, *caps)]
        return min(rooms + [self._meters.budget_room(cap, self.windows[cap]) for cap in caps])

    def is_helped_by(self, pack):
        grants = self._terms.grants
        bought = [Grant(-1, name, n, n, NEVER, True) for name, n in pack["grants"].items()]
        self._terms.grants = grants + bought
        helps = not self.denying()
        self._terms.grants = grants
        return helps

    def _overflows(self, name, amount, is_record):
        """An enforced limit denies it instead. A slice that has passed is summed with no other."""
        window = self.windows[name]
        counted = self._meters.counted(name, window) if name in self.amounts else window
        return counted.used + amount > INT64_MAX and (
            is_record
            or name not in self.amounts
            or self._terms.is_observed(name)
            or (
                self._meters.cover(name, window)[0] == UNLIMITED
                and amount <= self._budget_room(name)
            )
        )

    def _budget_room(self, name):
        """Grants pay past a cap on the allowance, whoever has set it."""
        payer = self._catalog.caps_allowance_of(name)
        credit = self._meters.credit(payer) if payer else 0
        return self._meters.budget_room(name, self.windows[name]) + credit

    def _room(self, name, plan):
        payer = self._catalog.caps_allowance_of(name) or name
        return min(
            self._meters.room(name, self.windows[name], plan) + self._meters.credit(payer),
            INT64_MAX - self._meters.counted(name, self.windows[name]).used,
        )
