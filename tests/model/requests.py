"""Draws the requests of a program, aimed at limits, window bounds and earlier requests."""

from datetime import timedelta
from itertools import count
from math import floor

from tests.model.answers import INT64_MAX, UNLIMITED, Extension, Refund, Request, Settlement
from tests.model.catalogs import CAPS, DIMENSIONS, ENTITIES, FLOWS, STOCKS
from tests.model.decisions import LONGEST_RESERVATION, MAX_AGE, MAX_LEAD
from tests.model.windows import NEVER, TICK

LENGTHS = [
    timedelta(minutes=1),
    timedelta(hours=1),
    timedelta(hours=30),
    timedelta(days=9),
    LONGEST_RESERVATION,
]


def in_range(quantity):
    return min(max(floor(quantity), 1), INT64_MAX)


class Requests:
    def __init__(self, model, random):
        self._model = model
        self._random = random
        self._keys = (f"k{n}" for n in count())
        # Not those of a race, where chance decides which keys are used.
        self._sent = []
        self.entities = self._any_entities()  # Named by each request, until others take a turn.

    def key(self):
        return next(self._keys)

    def was_sent(self, key):
        return any(getattr(request, "key", "") == key for request in self._sent)

    def sent_with(self, tenant, key):
        request = tenant.decisions.kept[key].request
        return request._replace(items=list(request.items.items()))

    def any(self, tenant, dimensions):
        if self._sent and self._chance(0.2):
            return self._send(self._again(self._fresh(tenant, dimensions)))
        return self._send(self.unsent(tenant, dimensions))

    def unsent(self, tenant, dimensions):
        if self._chance(0.22):
            return self._about(tenant, self._subject(tenant))
        return self._fresh(tenant, dimensions)

    def new(self, tenant, dimensions):
        return self._send(self._fresh(tenant, dimensions))

    def of(self, dimension, quantity, operation="consume", **fields):
        return self._send(self._request(operation, [(dimension, quantity)], **fields))

    def undoable(self, tenant, dimensions):
        names = self._random.choices(dimensions, k=self._random.randint(1, 2))
        items = [(name, self.quantity(tenant, name)) for name in names]
        if self._chance(0.5):
            length = self._random.choice(LENGTHS)
            return self._send(self._request("consume", items, reserve_for=length))
        return self._send(self._request(self._random.choice(["consume", "record"]), items))

    def follow_up(self, tenant):
        return self.about(tenant, self._subject(tenant))

    def about(self, tenant, subject):
        return self._send(self._about(tenant, subject))

    def quantity(self, tenant, dimension, moment=None):
        if self._chance(0.55):
            return self._random.randint(1, 4)
        dimension, rate = self._random.choice(
            list(tenant.catalog.rates(dimension, self.entities).items())
        )
        quota = tenant.quota(dimension, moment or self._model.now)
        if quota.limit == UNLIMITED and self._chance(0.9):
            return self._random.randint(5, 20)
        limit = INT64_MAX if quota.limit == UNLIMITED else quota.limit or 0
        warning = limit * self._model.catalog.data["policy"]["warn_at_percent"] // 100
        left = limit - quota.used if quota.remaining is None else quota.remaining
        left = quota.exact_remaining or left
        credit = sum(grant.remaining for grant in tenant.terms.active_grants(dimension))
        targets = [left, warning - quota.used] * 7 + [left - credit, left + 10] * 3
        target = self._random.choice([*targets, INT64_MAX - quota.used])
        return in_range(target // rate + self._random.choice([-1, 0, 0, 1]))

    def _chance(self, share):
        return self._random.random() < share

    def _any_entities(self):
        named = {kind: self._random.choice(ids) for kind, ids in ENTITIES.items()}
        return {kind: entity for kind, entity in named.items() if self._chance(0.85)} or None

    def _request(self, operation, items, **fields):
        return Request(operation, self.key(), items, entities=self.entities, **fields)

    def _send(self, request):
        self._sent.append(request)
        return request

    def _again(self, fresh):
        """Sent by any tenant: a neighbour's key must not matter."""
        old = self._random.choice(self._sent[-25:])
        variants = [old] * 3
        if not isinstance(old, Extension):
            variants.append(old._replace(items=old.items[::-1]))
        if isinstance(old, Request | Refund):
            variants.append(fresh._replace(key=old.key))
        if isinstance(old, Request):
            variants.append(old._replace(reference="other"))
            variants.append(old._replace(entities=self._any_entities()))
            if old.reserve_for:
                variants.append(old._replace(reserve_for=self._random.choice([None, *LENGTHS])))
        return self._random.choice(variants)

    def _fresh(self, tenant, dimensions):
        if self._chance(0.3):
            self.entities = self._any_entities()
        operations = {"consume": 11, "reserve": 5, "record": 2, "dry_run": 2, "release": 2}
        (operation,) = self._random.choices(list(operations), operations.values())
        size = self._random.choice([1, 1, 1, 2, 2, 3])
        if operation == "release":
            names = self._random.choices(FLOWS if self._chance(0.1) else STOCKS, k=size)
            items = [(name, self._quantity_to_release(tenant, name)) for name in names]
            return self._request(operation, items)
        is_late = operation != "reserve" and self._chance(0.25)
        occurred_at = self._other_time(tenant) if is_late else None
        moment = min(occurred_at or NEVER, self._model.now)
        names = self._random.choices(dimensions, k=size)
        items = [(name, self.quantity(tenant, name, moment)) for name in names]
        if self._chance(0.01):
            items.append((self._random.choice(CAPS), 1))
        if operation != "reserve":
            return self._request(operation, items, occurred_at=occurred_at)
        length = self._random.choice(LENGTHS * 3 + [TICK, LONGEST_RESERVATION + TICK])
        operation = "dry_run" if self._chance(0.05) else "consume"
        return self._request(operation, items, reserve_for=length)

    def _subject(self, tenant):
        keys = [each.key for each in self._sent if isinstance(each, Request | Refund)]
        kept = tenant.decisions.kept
        used = [key for key in keys if key in kept and kept[key].rates]
        held = [key for key in used if kept[key].is_open]
        among = self._random.choice([held] * 4 + [used[-6:]] * 3 + [used[-40:]] * 2 + [keys[-20:]])
        return self._random.choice(among or used[-6:] or ["unknown"])

    def _about(self, tenant, subject):
        kept = tenant.decisions.kept.get(subject)
        reservation = kept and kept.reservation
        left = {name: kept.outstanding[name] for name in (kept and kept.rates) or ()}
        share_of_refunds = 0.08 if kept and kept.is_open else 0.6 if reservation else 0.9
        if self._chance(share_of_refunds):
            items = [] if self._chance(0.35) else self._part_of(left)
            return Refund(subject, self.key(), [(name, in_range(n)) for name, n in items])
        if self._chance(0.7):
            if reservation and reservation.settled_at is not None and self._chance(0.6):
                return Settlement(subject, list(reservation.settled_at.items()))
            return Settlement(subject, self._part_of(left))
        longest = (
            max(reservation.made_at + LONGEST_RESERVATION - self._model.now, TICK)
            if reservation
            else LONGEST_RESERVATION
        )
        return Extension(subject, self._random.choice([*LENGTHS[:4], longest, longest + TICK]))

    def _part_of(self, left):
        items = []
        for name, whole in left.items():
            parts = [whole, whole, whole - 1, whole - 2, whole // 2, 1, 2, 0, whole + 1]
            if self._chance(0.9):
                items.append((name, min(max(self._random.choice(parts), 0), INT64_MAX)))
        if self._chance(0.05):
            items.append((self._random.choice(DIMENSIONS), self._random.randint(0, 1)))
        return items

    def _quantity_to_release(self, tenant, dimension):
        name = self._random.choice(list(tenant.catalog.rates(dimension, self.entities)))
        quota = tenant.quota(name, self._model.now)
        firm = quota.used - quota.reserved
        return in_range(self._random.choice([1, 1, 2, firm // 2, firm, firm + 1]))

    def _other_time(self, tenant):
        now = self._model.now
        quota = tenant.quota(self._random.choice(FLOWS[:-1]), now)
        recent = [quota.start, quota.start - TICK] if quota.start > now - MAX_AGE else []
        edges = [now - MAX_AGE, now - MAX_AGE - TICK, now + MAX_LEAD, now + MAX_LEAD + TICK]
        anywhere = [now - timedelta(hours=self._random.randint(1, most)) for most in (48, 840)]
        return self._random.choice(recent * 3 + edges + anywhere * 3)
