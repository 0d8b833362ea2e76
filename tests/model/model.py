"""What Quotum should answer, from its documented rules alone. It shares no code with the service.

Each public method of `Tenant` is an operation, which `Service` has under the same name.
"""

import copy
from math import ceil

from tests.model.answers import (
    INT64_MAX,
    UNLIMITED,
    Held,
    Request,
    Rights,
    invalid,
    missing,
    refused,
)
from tests.model.catalogs import SHORT_CAPS
from tests.model.decisions import Decisions
from tests.model.meters import Meters
from tests.model.plans import Catalog, Subscription
from tests.model.terms import Grant, Terms
from tests.model.windows import period

REJECTED = refused("TRANSITION_REJECTED")


class Model:
    def __init__(self, catalog, now):
        self.catalog = Catalog(catalog)
        self.now = now
        self.tenants = {}
        self.redrawn = []  # The tenants whose draws the clock's last move may have undone.

    def set_clock(self, now):
        """Stops wherever something is scheduled, so that everything happens in its order."""
        while self.now != now:
            stops = [moment for tenant in self.tenants.values() for moment in tenant.scheduled()]
            for tenant in self.tenants.values():
                tenant.terms.remember()
            self.now = min([now, *stops])
            for tenant in self.tenants.values():
                tenant.decisions.lapse()
        self.redrawn = [
            name for name, tenant in self.tenants.items() if tenant.decisions.redrawing.finish()
        ]

    def add_tenant(self, name, zone):
        self.tenants[name] = Tenant(self, zone)

    def apply_catalog(self, data):
        self.catalog.apply(data, self.now)

    def migrate(self, plan):
        outdated = [
            held
            for tenant in self.tenants.values()
            for held in tenant.terms.subscriptions
            if plan in ("", held.plan)
            and held.grants(self.now)
            and held.version < self.catalog.newest(held.plan)
        ]
        for held in outdated:
            held.version = self.catalog.newest(held.plan)
        return len(outdated)


class Tenant:
    def __init__(self, model, zone):
        self._model = model
        self.catalog = model.catalog
        self.terms = Terms(model, zone)
        self.meters = Meters(model, self.terms)
        self.decisions = Decisions(model, self)

    @property
    def _now(self):
        return self._model.now

    def scheduled(self):
        lapses = {kept.reservation.until for kept in self.decisions.open().values()}
        return self.terms.scheduled() | lapses

    def alone_in_a_copy(self):
        """A model with this tenant only, whose clock can move without effect on the original."""
        model = copy.copy(self._model)
        tenant = Tenant(model, self.terms.zone)
        model.tenants = {"copy": tenant}
        # A lapse can also undo the prepaid draws of others.
        affected = {
            key: kept
            for key, kept in self.decisions.kept.items()
            if kept.is_open or any(map(_has_prepaid_draws, (kept.shares or {}).values()))
        }
        grants, tenant.decisions.kept = copy.deepcopy((self.terms.grants, affected))
        vars(tenant.terms).update(vars(self.terms), _model=model, grants=grants)
        for name, timeline in self.meters.timelines.items():
            tenant.meters.timelines[name] = copy.copy(timeline)
        for basis, known in self.meters.rollover.known.items():
            tenant.meters.rollover.known[basis] = dict(known)
        return model

    def move(self, zone):
        self.terms.zone = zone
        self.meters.rollover.known.clear()

    def subscribe(self, plan, interval, seats=1, add_ons=()):
        months = {"month": 1, "year": 12}[interval]
        number, version = len(self.terms.subscriptions), self.catalog.newest(plan)
        self.terms.subscriptions.append(
            Subscription(number, plan, version, months, self._now, seats, dict(add_ons))
        )
        return self.subscription(number)

    def change_plan(self, number, plan):
        held = self.terms.subscriptions[number]
        if not held.grants(self._now):
            return REJECTED
        if plan != held.plan:
            held.plan, held.version = plan, self.catalog.newest(plan)
        return self.subscription(number)

    def change_quantities(self, number, seats, add_ons):
        held = self.terms.subscriptions[number]
        if not held.grants(self._now):
            return REJECTED
        held.seats = seats or held.seats
        held.add_ons = {name: count for name, count in (held.add_ons | add_ons).items() if count}
        return self.subscription(number)

    def cancel(self, number, at_period_end):
        held = self.terms.subscriptions[number]
        if not held.grants(self._now):
            return REJECTED
        held.ends = period(held.anchor, held.months, self._now)[1] if at_period_end else self._now
        return self.subscription(number)

    def subscription(self, number):
        held = self.terms.subscriptions[number]
        current = period(held.anchor, held.months, self._now) if held.grants(self._now) else None
        status = held.status(self._now)
        return Held(number, held.plan, held.version, status, current, held.seats, held.add_ons)

    def grant(self, dimension, quantity, expires_at, is_prepaid=False):
        if self.catalog.is_derived(dimension):
            return invalid("DIMENSION_TAKES_NO_GRANTS")
        if expires_at <= self._now:
            return invalid("INVALID_EXPIRY")
        grant = Grant(len(self.terms.grants), dimension, quantity, quantity, expires_at, is_prepaid)
        self.terms.grants.append(grant)
        return grant.shown(self._now)

    def revoke(self, number):
        self.terms.grants[number].is_revoked = True
        return self.terms.grants[number].shown(self._now)

    def grants(self):
        return [grant.shown(self._now) for grant in self.terms.grants]

    def set_override(self, override):
        if override.expires_at <= self._now:
            return invalid("INVALID_EXPIRY")
        if self.terms.end_of(override) <= self._now:
            return refused("SUBSCRIPTION_NOT_GRANTING")
        self.terms.overrides[override.kind, override.name] = override
        return override

    def delete_override(self, kind, name):
        """Even one whose subscription has stopped granting, since it might resume."""
        found = self.terms.overrides.get((kind, name))
        if not found or found.expires_at <= self._now:
            return missing("OVERRIDE_NOT_FOUND")
        del self.terms.overrides[kind, name]
        return None

    def overrides(self):
        return sorted(self.terms.in_force().values())

    def set_budget(self, name, limit):
        self.terms.budgets.pop(name, None)
        if limit is not None:
            self.terms.budgets[name] = limit

    def set_spend_cap(self, amount_minor):
        self.terms.spend_cap = amount_minor

    def overage(self):
        if not self.terms.contents()["overage"]:
            return None
        return min(ceil(self.meters.spent()), INT64_MAX), self.terms.spend_cap

    def entitlements(self, entities=None):
        held, subscriptions = self.terms.granting(), self.terms.subscriptions
        shown = held or (subscriptions[-1] if subscriptions else None)
        every = {name: self.quota(name, self._now) for name in self.catalog.counters(entities)}
        quotas = [
            quota._replace(limit=None, remaining=None, level="exhausted")
            if any(every[pool].limit is None for pool in self.catalog.pools(name))
            else quota
            for name, quota in every.items()
            if not self.catalog.capped(name) or quota.limit != UNLIMITED
        ]
        return Rights(
            *self.terms.plan(),
            subscription=held and held.number,
            status=shown.status(self._now) if shown else "unspecified",
            features=self.terms.features(),
            valid_until=self.terms.valid_until(entities),
            quotas=[quota for quota in quotas if quota.limit is not None],
            not_in_plan=[quota for quota in quotas if quota.limit is None],
        )

    def decide(self, request):
        return self.decisions.decide(request)

    def batch(self, requests):
        """Settlements, extensions and refunds are answered first."""
        order = sorted(enumerate(requests), key=lambda each: isinstance(each[1], Request))
        self.decisions.keys_before_batch = set(self.decisions.kept)
        answers = {place: self.decide(request) for place, request in order}
        self.decisions.keys_before_batch = None
        return [answers[place] for place in range(len(requests))]

    def race(self, requests):
        """The requests differ in their keys at most, so every order gives the same answers."""
        return sorted(self.batch(requests), key=repr)

    def set_usage(self, dimension, used, expected):
        return self.decisions.set_usage(dimension, used, expected)

    def usage(self):
        """Without short windows, which are pruned, and caps that count for each entity."""
        return {
            (dimension, window.start, window.end): ceil(window.used)
            for dimension, timeline in self.meters.timelines.items()
            for window in timeline.windows
            if dimension not in SHORT_CAPS and not self.catalog.per(dimension)
        }

    def ledger(self):
        return sorted(self.meters.ledger)

    def announcements(self):
        return sorted(self.meters.events, key=lambda event: event.sequence)

    def quota(self, dimension, moment):
        return self.meters.quota(dimension, self.meters.window(dimension, moment))


def _has_prepaid_draws(share):
    return any(draw.is_prepaid for draw in share.draws)
