"""Short scripts for edges that need several steps in a row, which chance seldom lines up.

They set their own limit, and otherwise start from whatever the program has left.
"""

from datetime import timedelta

from tests.model.answers import INT64_MAX, Override, Refund, Request, Settlement
from tests.model.catalogs import DIMENSIONS, ENTITIES, FLOWS
from tests.model.requests import in_range
from tests.model.steps import Step
from tests.model.windows import NEVER

HOUR = timedelta(hours=1)


class Scene:
    def __init__(self, model, random, requests, name):
        self._random = random
        self._requests = requests
        self._name = name
        self._tenant = model.tenants[name]
        self._now = model.now
        self._flow = random.choice(FLOWS)
        self._dimension = random.choice(DIMENSIONS)

    def return_to_grants(self):
        """One request draws on three grants, two of which expire together."""
        flow = self._flow
        yield from self._clear(flow, room=3)
        later = self._random.choice([NEVER, self._now + 2 * HOUR])
        for expires_at in self._random.sample([self._now + HOUR, later, later], 3):
            yield self._step("grant", flow, 4, expires_at)
        length = self._random.choice([None, HOUR])
        request = self._requests.of(flow, self._random.randint(12, 15), reserve_for=length)
        yield from (self._decide(request), self._step("grants"))
        if self._random.random() < 0.4:
            yield self._step("revoke", self._random.choice(self._tenant.terms.grants[-3:]).number)
        if length:
            yield self._decide(Settlement(request.key, [(flow, self._random.randint(9, 11))]))
        yield self._refund(request, [(flow, self._random.randint(1, 3))])
        yield self._step("grants")

    def creep_into_a_grant(self):
        yield from self._clear(self._flow, room=3)
        yield self._step("grant", self._flow, self._random.choice([2, 20]), NEVER)
        for quantity in (1, 1, 2, 1):
            yield self._decide(self._requests.of(self._flow, quantity))
        yield self._step("grants")

    def fall_back_from_a_level(self):
        dimension = self._dimension
        yield from self._clear(dimension, room=20)
        request = self._requests.of(dimension, self._random.choice([17, 17, 20]))
        yield from (self._decide(request), self._refund(request))
        for quantity in (1, 19):
            yield self._decide(self._requests.of(dimension, quantity))

    def top_up_past_the_limit(self):
        yield from self._clear(self._flow, room=3)
        yield self._decide(self._requests.of(self._flow, 9, "record"))
        yield self._step("grant", self._flow, 4, NEVER)
        yield self._decide(self._requests.of(self._flow, 4))

    def settle_at_nothing(self):
        yield from self._clear(self._dimension, room=5)
        request = self._requests.of(self._dimension, 5, reserve_for=HOUR)
        nothing = Settlement(request.key, self._random.choice([[], [(self._dimension, 0)]]))
        yield from map(self._decide, (request, nothing, request, nothing))

    def refund_what_a_correction_took(self):
        dimension = self._dimension
        yield from self._clear(dimension, room=9)
        request = self._requests.of(dimension, 3)
        yield from map(self._decide, (request, self._requests.of(dimension, 4, reserve_for=HOUR)))
        yield self._step("set_usage", dimension, in_range(self._reserved(dimension) + 2), None)
        yield from (self._refund(request), self._refund(request, [(dimension, 2)]))

    def observe_all_but_one(self):
        """Or only that one. Then a request is too much for it and for another."""
        one, other = self._random.sample(DIMENSIONS, 2)
        is_observed = self._random.random() < 0.5
        yield from self._clear(one, room=1)
        yield self._override("observe", one, is_observed)
        yield self._override("observe", "", not is_observed)
        yield self._decide(self._requests.of(one, 50))
        yield self._decide(Request("dry_run", "", [(one, 50), (other, 25)]))
        yield self._step("delete_override", "observe", "")

    def grant_past_the_largest_sum(self):
        yield from self._clear(self._flow, room=5)
        yield self._step("grant", self._flow, INT64_MAX, self._now + HOUR)
        for quantity in (1, 1, INT64_MAX):
            yield self._decide(self._requests.of(self._flow, quantity))

    def live_on_a_grant_alone(self):
        """It must stay in the plan while reservations hold all of it."""
        for flow in FLOWS:
            if self._tenant.quota(flow, self._now).limit is None:
                yield self._step("grant", flow, 6, NEVER)
                first, second = (self._requests.of(flow, 3, reserve_for=HOUR) for _ in range(2))
                settlement = Settlement(first.key, [(flow, 3)])
                yield from map(self._decide, (first, second, settlement))
                return

    def draw_while_a_reservation_holds(self):
        flow = self._flow
        yield from self._clear(flow, room=6)
        for quantity in (2, 9):
            yield self._step("grant", flow, quantity, NEVER)
        held = self._requests.of(flow, self._random.randint(4, 7), reserve_for=HOUR / 2)
        drawing = self._requests.of(flow, 5)
        yield from map(self._decide, (held, drawing))
        if self._random.random() < 0.5:
            yield Step(None, "set_clock", (self._now + HOUR / 2,))
        yield self._decide(Settlement(held.key, [(flow, self._random.randint(0, 3))]))
        yield from (self._refund(drawing, [(flow, 2)]), self._step("grants"))

    def release_in_workspaces(self):
        """Each gives back only its own, and so does a call that names none."""
        yield from self._clear("projects", room=9)
        yield self._override("observe", "workspace_stock_cap", True)
        owners = [None, *({"workspace": each} for each in ENTITIES["workspace"])]
        for operation in ("consume", "release"):
            for owner in self._random.choices(owners, k=3):
                request = self._requests.of("projects", self._random.randint(1, 3), operation)
                yield self._decide(request._replace(entities=owner))
        yield self._step("delete_override", "observe", "workspace_stock_cap")

    def _clear(self, dimension, room):
        for grant in self._tenant.terms.active_grants(dimension):
            yield self._step("revoke", grant.number)
        if dimension in self._tenant.terms.budgets:
            yield self._step("set_budget", dimension, None)
        reserved = self._reserved(dimension)
        yield self._step("set_usage", dimension, reserved, None)
        yield self._override("limit", dimension, in_range(reserved + room))

    def _reserved(self, dimension):
        return self._tenant.quota(dimension, self._now).reserved

    def _override(self, kind, name, value):
        return self._step("set_override", Override(kind, name, value, self._now + HOUR))

    def _refund(self, request, items=()):
        return self._decide(Refund(request.key, self._requests.key(), list(items)))

    def _decide(self, request):
        return self._step("decide", request)

    def _step(self, operation, *arguments):
        return Step(self._name, operation, arguments)

    ALL = (
        return_to_grants,
        creep_into_a_grant,
        fall_back_from_a_level,
        top_up_past_the_limit,
        settle_at_nothing,
        refund_what_a_correction_took,
        observe_all_but_one,
        grant_past_the_largest_sum,
        live_on_a_grant_alone,
        draw_while_a_reservation_holds,
        release_in_workspaces,
    )
