"""Draws the steps of a program. It looks at the model, to aim at limits and window bounds.

To add an operation, give it a method in model.py and in service.py, and a rule in `_RULES`.
"""

from datetime import timedelta
from itertools import cycle
from math import ceil
from types import MappingProxyType

from tests.model.answers import (
    INT64_MAX,
    UNLIMITED,
    Override,
    Refund,
    Request,
    dimension_of,
    entity_of,
)
from tests.model.catalogs import (
    ACTIONS,
    ADD_ONS,
    DIMENSIONS,
    ENDING,
    FLOW_CAPS,
    FLOWS,
    METERED,
    PLANS,
    next_catalog,
)
from tests.model.requests import Requests, in_range
from tests.model.scenes import Scene
from tests.model.steps import Step
from tests.model.windows import NEVER, TICK, Calendar
from tests.support.api import at

VIEWS = ["entitlements", "usage", "grants", "overrides", "ledger", "announcements"]
MIDNIGHT_ZONES = [
    "America/Havana",  # Midnight comes twice in November, and not at all in March.
    "America/Santiago",  # Midnight goes back to 23:00.
    "America/Nuuk",  # 23:00 jumps to midnight.
]
ZONES = [
    *MIDNIGHT_ZONES,
    "UTC",
    "America/New_York",
    "America/Sao_Paulo",
    "Australia/Lord_Howe",  # Changes by half an hour.
    "Asia/Kathmandu",
    "Pacific/Kiritimati",  # 26 hours ahead of the next.
    "Etc/GMT+12",
]
STARTS = ["2027-01-29T23:30", "2027-03-11", "2027-08-31T02:00", "2027-12-30", "2028-02-29T12:00"]


class Program:
    def __init__(self, model, random):
        self._model = model
        self._random = random
        self._requests = Requests(model, random)
        self._priced = [*ACTIONS, *model.catalog.pools("token")]
        self._focus = random.sample(self._priced, 2)
        self._scenes = cycle(random.sample(Scene.ALL, len(Scene.ALL)))
        self._name = None

    def steps(self, length):
        """Each step must be run on the model before the next is drawn.

        The service undoes draws when it first sees that a reservation has lapsed, by the terms of
        that instant. So where there are draws, it is made to look at once.
        """
        for step in self._steps(length):
            yield step
            if step.operation == "set_clock":
                yield from (Step(name, "grants") for name in self._model.redrawn)

    def _steps(self, length):
        yield Step(None, "set_clock", (at(self._random.choice(STARTS)),))
        yield Step(None, "apply_catalog", (self._model.catalog.data,))
        yield from self._add_tenant()
        for rule in self._draw(self._RULES, length * 4 // 5):
            self._name = self._random.choice(list(self._model.tenants)[-2:])
            if self._chance(0.1):
                self._focus = [self._focus[1], self._random.choice(DIMENSIONS + self._priced * 3)]
            yield from rule(self)
        yield from self._run_up_a_bill(length // 5)
        for name in self._model.tenants:
            self._name = name
            yield from map(self._step, VIEWS)

    def _run_up_a_bill(self, length):
        """Prepaid units and spend caps, for a tenant whose plan stays the same."""
        plans = self._model.catalog.data["plans"]
        plan = self._random.choice([name for name in PLANS if plans[name]["overage"]] or PLANS)
        yield from self._add_tenant()
        yield self._step("subscribe", plan, "month", self._random.randint(1, 3))
        self._focus = [METERED, self._random.choice([METERED, *ACTIONS])]
        for rule in [
            Program._prepay,
            Program._cap_spending,
            *self._draw(self._BILLING_RULES, length),
        ]:
            yield from rule(self)
        yield self._step("overage")

    def _draw(self, rules, count):
        return self._random.choices(list(rules), rules.values(), k=count)

    @property
    def _tenant(self):
        return self._model.tenants[self._name]

    def _step(self, operation, *arguments):
        if operation == "entitlements" and self._chance(0.8):
            arguments = (self._requests.entities,)
        return Step(self._name, operation, arguments)

    def _chance(self, share):
        return self._random.random() < share

    def _dimensions(self):
        """Mostly the same few, so that requests, grants and overrides meet."""
        return self._focus if self._chance(0.8) else DIMENSIONS

    def _dimension(self):
        return self._random.choice(self._dimensions())

    def _counter(self):
        """A dimension, or one of its pools or caps, for the tenant or for one entity."""
        counters = list(self._model.catalog.rates(self._dimension(), self._requests.entities))
        name = self._random.choice(counters + list(filter(self._model.catalog.per, counters)))
        return name if entity_of(name) and self._chance(0.6) else dimension_of(name)

    def _ask(self, dimension):
        return self._step("decide", self._requests.new(self._tenant, [dimension]))

    def _nibble(self, dimension, quantity=1):
        return self._step("decide", self._requests.of(dimension, quantity))

    def _decide(self):
        yield self._step("decide", self._requests.any(self._tenant, self._dimensions()))

    def _batch(self):
        dimensions = [*self._focus, self._random.choice(DIMENSIONS)]
        size = self._random.randint(2, 12)
        requests = [self._requests.any(self._tenant, dimensions) for _ in range(size)]
        yield self._step("batch", requests)

    def _race(self):
        request = self._requests.unsent(self._tenant, self._dimensions())
        requests = [request] * 5
        if isinstance(request, Request | Refund) and self._chance(0.7):
            requests = [request._replace(key=self._requests.key()) for _ in requests]
        yield self._step("race", requests)

    def _run_alone(self):
        """Lone requests in a row take a shortcut, which whatever comes between must end."""
        dimension = self._dimension()
        self._focus = [dimension, dimension]
        yield self._nibble(dimension)
        yield self._nibble(dimension)
        yield from self._random.choice(self._INTERRUPTIONS)(self)
        yield self._nibble(dimension)
        yield self._nibble(dimension, self._requests.quantity(self._tenant, dimension))
        self._focus = [self._random.choice(DIMENSIONS), dimension]

    def _follow_up(self):
        yield self._step("decide", self._requests.follow_up(self._tenant))

    def _undo_and_replay(self):
        """Takes a request through its life, and sends it again after each stage."""
        request = self._requests.undoable(self._tenant, self._dimensions())
        yield self._step("decide", request)
        if request.key in self._tenant.decisions.kept:
            for _ in range(self._random.randint(1, 3)):
                yield self._step("decide", self._requests.about(self._tenant, request.key))
                yield self._step("decide", request)

    def _play_a_scene(self):
        """In turn, so that every program has them all."""
        yield from next(self._scenes)(Scene(self._model, self._random, self._requests, self._name))

    def _expiry(self):
        now = self._model.now
        end = self._tenant.quota(self._random.choice(FLOWS[:2]), now).end
        later = [now + timedelta(hours=hours) for hours in (1, 1, 30, 1000)]
        return self._random.choice([NEVER] * 4 + later * 2 + [end, now + TICK, now])

    def _grant(self):
        dimension = self._dimension()
        if self._chance(0.9):
            dimension = next(iter(self._model.catalog.pools(dimension)), dimension)
        quantity = self._random.choice([1, 2, 5, 5, 10, 25] * 2 + [INT64_MAX - 20, INT64_MAX])
        yield self._step("grant", dimension, quantity, self._expiry())

    def _prepay(self):
        yield self._step("grant", METERED, self._random.choice([2, 5, 9]), self._expiry(), True)

    def _cap_spending(self):
        """Only enforced use, so that the cap is never passed."""
        spent = ceil(self._tenant.meters.spent())
        if self._tenant.terms.is_observed(METERED) or spent > 10**9:
            return
        yield self._step("set_spend_cap", spent + self._random.choice([0, 4, 25]))
        for _ in range(3):
            quantity = self._requests.quantity(self._tenant, METERED)
            length = self._random.choice([None, timedelta(hours=1)])
            request = self._requests.of(METERED, quantity, reserve_for=length)
            yield self._step("decide", request)
            if self._chance(0.4):
                yield self._step("decide", self._requests.about(self._tenant, request.key))
        yield self._step("overage")
        yield self._step("set_spend_cap", None)

    def _revoke(self):
        if grants := self._tenant.terms.grants[-4:]:
            yield self._step("revoke", self._random.choice(grants).number)

    def _override(self):
        kind = self._random.choice(["limit"] * 3 + ["observe"] * 2 + ["feature"])
        name = self._counter()
        if kind == "limit":
            used = self._tenant.quota(name, self._model.now).used
            values = [0, 5, 30, used, in_range(used + 1), in_range(used + 9), UNLIMITED, INT64_MAX]
        elif kind == "observe":
            name, values = self._random.choice([name, name, ""]), [True, False]
        else:
            name, values = self._random.choice(["rooms", "sso", "new"]), [True, False, 7, "text"]
        override = Override(kind, name, self._random.choice(values), self._expiry())
        if (held := self._tenant.terms.subscriptions[-2:]) and self._chance(0.4):
            override = override._replace(subscription=self._random.choice(held).number)
        yield self._step("set_override", override)

    def _set_budget(self):
        name, known = self._counter(), list(self._tenant.terms.budgets)
        if known and self._chance(0.35):
            yield self._step("set_budget", self._random.choice(known), None)
            return
        used = self._tenant.quota(name, self._model.now).used
        limits = [0, 30, used, in_range(used + 2), in_range(used + 9), in_range(used + 9), None]
        yield self._step("set_budget", name, self._random.choice(limits))

    def _delete_override(self):
        if known := list(self._tenant.terms.overrides):
            yield self._step("delete_override", *self._random.choice(known))

    def _set_usage(self):
        quota = self._tenant.quota(self._dimension(), self._model.now)
        limit = quota.limit if isinstance(quota.limit, int) else 10
        near = self._random.choice([0, quota.reserved, quota.reserved, quota.used, limit, limit])
        used = min(max(near + self._random.choice([-1, 0, 0, 2]), 0), INT64_MAX)
        expected = self._random.choice([None, None, quota.used, quota.used, quota.used ^ 1])
        yield self._step("set_usage", quota.dimension, used, expected)

    def _reach_an_expiry(self):
        """Of a reservation, a grant or an override. Any kind of call may be the first to see it."""
        terms, kept = self._tenant.terms, self._tenant.decisions.kept
        ends = [(each.expires_at, each.dimension, None) for each in terms.grants]
        ends += [(each.expires_at, each.name, None) for each in terms.overrides.values()]
        ends += [
            (each.reservation.until, next(iter(each.rates)), key)
            for key, each in kept.items()
            if each.is_open
        ]
        ahead = sorted((e for e in ends if self._model.now < e[0] < NEVER), key=lambda e: e[0])
        if not ahead:
            return
        end, name, key = self._random.choice(ahead[:3])
        dimension = name if name in DIMENSIONS else self._dimension()
        yield Step(None, "set_clock", (end - TICK,))
        yield self._nibble(dimension)
        yield Step(None, "set_clock", (end,))
        calls = [self._nibble(dimension), self._ask(dimension), *map(self._step, VIEWS[:3])]
        if self._requests.was_sent(key):
            calls += [self._step("decide", self._requests.about(self._tenant, key))] * 2
            calls += [self._step("decide", self._requests.sent_with(self._tenant, key))]
        yield from self._random.sample(calls, 2)

    def _look(self):
        yield self._step(self._random.choice(VIEWS + ["entitlements"] * 4))

    def _add_tenant(self):
        self._name = f"t{len(self._model.tenants)}"
        yield Step(None, "add_tenant", (self._name, self._random.choice(ZONES)))

    def _move(self):
        yield self._step("move", self._random.choice(ZONES))
        yield self._step("entitlements")

    def _subscribe(self):
        plans = PLANS + [held.plan for held in self._tenant.terms.subscriptions[-1:]] * 3
        interval = self._random.choice(["month", "month", "year"])
        add_ons = {name: count for name, count in self._add_ons().items() if count}
        yield self._step("subscribe", self._random.choice(plans), interval, self._seats(), add_ons)
        yield self._step("entitlements")

    def _seats(self):
        return self._random.choice([1, 1, 2, 3, 5] * 3 + [2**31 - 1])

    def _add_ons(self):
        return {name: self._random.randint(0, 3) for name in ADD_ONS if self._chance(0.4)}

    def _change_subscription(self):
        held = self._tenant.terms.subscriptions
        live = [each for each in held if each.grants(self._model.now)]
        if among := live if self._chance(0.9) else held:
            number = self._random.choice(among).number
            if self._chance(0.3):
                seats = self._random.choice([None, self._seats(), self._seats()])
                yield self._step("change_quantities", number, seats, self._add_ons())
            elif self._chance(0.4):
                yield self._step("change_plan", number, self._random.choice(PLANS))
            else:
                yield self._step("cancel", number, self._chance(0.4))
            yield self._step("entitlements")
            yield self._step("subscription", self._random.choice(held).number)

    def _wait(self):
        minutes = self._random.randint(1, self._random.choice([60, 1800, 1800, 20_000]))
        yield from self._go_to(self._model.now + timedelta(minutes=minutes))

    def _cross_a_bound(self):
        (dimension,) = self._random.choices(ENDING, [12, 4, 4, 1, 1, 3, 4])
        end = self._tenant.quota(dimension, self._model.now).end
        for moment in (end - TICK, end):
            if self._chance(0.8):
                yield from self._go_to(moment)
                yield self._ask(dimension)

    def _wait_for_a_cap(self):
        counters = self._model.catalog.counters(self._requests.entities)
        cap = self._random.choice([name for name in counters if dimension_of(name) in FLOW_CAPS])
        dimension, meters = self._model.catalog.capped(cap), self._tenant.meters
        yield self._ask(dimension)
        end = meters.next_renewal(cap, meters.window(cap, self._model.now))
        if end == NEVER:
            return
        for moment in (self._model.now + (end - self._model.now) / 2, end - TICK, end):
            yield Step(None, "set_clock", (moment,))
            yield self._ask(dimension)

    def _visit_a_clock_change(self):
        if self._chance(0.8):
            yield self._step("move", self._random.choice(MIDNIGHT_ZONES))
        days = Calendar("day", self._tenant.terms.zone)
        today = days.number(self._model.now)
        for day in range(today + 1, today + 250):
            start, end = days.start(day), days.start(day + 1)
            if end - start != timedelta(days=1):
                half_hour = timedelta(minutes=30)
                for moment in (start - TICK, start + half_hour, end - half_hour, end):
                    yield from self._go_to(moment)
                    yield self._ask("day")
                return

    def _go_to(self, moment):
        yield Step(None, "set_clock", (moment,))
        yield self._step("entitlements")

    def _change_catalog(self):
        data = next_catalog(self._random, self._model.catalog.data)
        yield Step(None, "apply_catalog", (data,))
        yield self._step("entitlements")

    def _migrate(self):
        yield Step(None, "migrate", (self._random.choice(["", self._random.choice(PLANS)]),))
        yield self._step("entitlements")

    _INTERRUPTIONS = (
        _grant,
        _revoke,
        _override,
        _delete_override,
        _set_budget,
        _set_usage,
        _follow_up,
        _decide,
        _reach_an_expiry,
        _change_subscription,
        _change_catalog,
    )
    _RULES = MappingProxyType(
        {
            _decide: 45,
            _batch: 30,
            _race: 5,
            _run_alone: 10,
            _follow_up: 12,
            _undo_and_replay: 8,
            _play_a_scene: 18,
            _grant: 8,
            _revoke: 3,
            _override: 9,
            _delete_override: 6,
            _set_budget: 9,
            _set_usage: 7,
            _reach_an_expiry: 12,
            _look: 6,
            _add_tenant: 3,
            _move: 6,
            _subscribe: 7,
            _change_subscription: 14,
            _wait: 6,
            _cross_a_bound: 9,
            _wait_for_a_cap: 7,
            _visit_a_clock_change: 2,
            _change_catalog: 3,
            _migrate: 2,
        }
    )
    _BILLING_RULES = MappingProxyType(
        {
            _decide: 6,
            _batch: 2,
            _follow_up: 5,
            _undo_and_replay: 5,
            _prepay: 5,
            _cap_spending: 2,
            _grant: 2,
            _revoke: 1,
            _override: 1,
            _reach_an_expiry: 2,
            _cross_a_bound: 1,
        }
    )
