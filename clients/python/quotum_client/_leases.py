"""The blocks that a client holds, and the rules for spending and renewing them."""

import logging
import os
import socket
import threading
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from itertools import islice
from time import monotonic

from grpc import StatusCode

from quotum_client._cache import Named
from quotum_client._decisions import Decision, Items
from quotum_client._wire import new_key
from quotum_client.v1 import entitlement_service_pb2 as pb

# Often enough that a change of rights stops a lease within a second.
REPORT_SECONDS = 0.5
IDLE_SECONDS = 1
# A lease is asked for once the server has allowed this many calls in that time.
BUSY_CALLS, BUSY_SECONDS = 5, 2
# Counting starts again at this many keys, since every call may have a property that is new.
MAX_SEEN = 10_000
# A block is to last this long at the present rate, and grows at most that much in one step.
BLOCK_SECONDS, GROWTH = 2, 8
MAX_BLOCK = 2**60
# What one call to the server takes. Further tenants are decided there.
MAX_LEASES = 2000
# Ending one can take the server ten times as long, which must not hold up the others' renewals.
MAX_ENDING = 200

_log = logging.getLogger("quotum_client")

Key = tuple[str, str, Named, Named]
"""The tenant, the dimension, the entities and the properties."""


@dataclass(slots=True, eq=False)
class Lease:
    """Its amounts are totals since it was opened, and its times are monotonic."""

    key: Key
    wanted: int
    id: str = field(default_factory=new_key)
    term: pb.LeaseTerm = field(default_factory=pb.LeaseTerm)
    spent: int = 0
    ceiling: int = 0
    refill_at: int = 0
    until: float = 0
    missed: int = 0
    """What went to the server for want of a block."""
    demand: int = 0
    """Spent and missed, when it was last renewed."""
    renewed_at: float = field(default_factory=monotonic)
    used_at: float = field(default_factory=monotonic)
    is_gone: bool = False

    def resize(self, now: float) -> None:
        """It keeps its size while that is about right, which spares the ledger an entry."""
        demand = self.spent + self.missed
        enough = (demand - self.demand) * BLOCK_SECONDS / max(now - self.renewed_at, 1e-6)
        if enough > self.wanted:
            self.wanted = min(int(2 * enough), self.wanted * GROWTH, MAX_BLOCK)
        elif 0 < enough * GROWTH < self.wanted:
            self.wanted = max(int(2 * enough), self.wanted // GROWTH, 1)
        self.demand, self.renewed_at = demand, now

    def is_idle(self, now: float) -> bool:
        is_oversized = self.ceiling - self.spent > 2 * GROWTH * self.wanted
        return is_oversized or now > self.used_at + IDLE_SECONDS

    def holds(self, quota: pb.Quota) -> bool:
        """Before its first answer, it may hold anything."""
        return not self.term.quotas or any(
            (each.dimension, each.entity) == (quota.dimension, quota.entity)
            for each in (*self.term.quotas, *self.term.related_quotas)
        )


class LeasedDecision(Decision):
    """Its answer is put together only if it is read."""

    __slots__ = ("_shares",)

    def __init__(self, shares: list[tuple[Lease, pb.LeaseTerm, int]]) -> None:
        """For each item: its lease, that lease's term, and the total that it has spent."""
        self.allowed = True
        self._shares = shares

    @property
    def leased(self) -> bool:
        return True

    @property
    def idempotency_key(self) -> str:
        return ""

    @property
    def response(self) -> pb.CheckAndConsumeResponse:  # type: ignore[override]
        response = pb.CheckAndConsumeResponse(allowed=True, leased=True)
        related: dict[str, pb.Quota] = {}
        for _, term, spent in self._shares:
            unspent = term.ceiling - spent
            response.quotas.extend(term.quotas)
            quota = response.quotas[-1]
            quota.used -= unspent
            quota.reserved = max(quota.reserved - unspent, 0)
            if quota.HasField("remaining"):
                quota.remaining += unspent
            quota.exact_used = quota.exact_remaining = ""
            related |= {each.dimension: each for each in term.related_quotas}
        response.related_quotas.extend(related.values())
        for quota in (*response.quotas, *response.related_quotas):
            quota.estimated = True
        return response


class Leases:
    """`wake` is called when a renewal should not wait for the next report."""

    def __init__(self, dimensions: Collection[str], wake: Callable[[], None]) -> None:
        self.given_back_at = -float("inf")
        self._dimensions = frozenset(dimensions)
        self._wake = wake
        self._holder = f"{socket.gethostname()[:100]}:{os.getpid()}"
        self._lock = threading.Lock()
        self._held: dict[Key, Lease] = {}
        self._low: set[Lease] = set()
        self._ending: set[Lease] = set()
        # Recent calls and units. None after a refusal, so that it is not asked again at once.
        self._seen: dict[Key, tuple[int, int] | None] = {}
        self._counting_since = 0.0
        self._is_closed = False

    def __len__(self) -> int:
        return len(self._held) + len(self._ending)

    def spend(self, tenant_id: str, items: Items, who: Named, notes: Named) -> Decision | None:
        """All of the items or none. None means that the server must decide."""
        shares = []
        with self._lock:
            now = monotonic()
            for dimension, quantity in items.items():
                lease = self._held.get((tenant_id, dimension, who, notes))
                if type(quantity) is not int:
                    return None
                if lease and 0 < quantity <= lease.ceiling - lease.spent and now < lease.until:
                    shares.append((lease, lease.term, lease.spent + quantity))
                elif quantity:
                    return None
            for lease, _, spent in shares:
                lease.spent, lease.used_at = spent, now
                if spent >= lease.refill_at:
                    self._hurry(lease)
        return LeasedDecision(shares) if shares else None

    def note_allowed(self, tenant_id: str, items: Items, who: Named, notes: Named) -> None:
        """Counts a call that the server allowed, and that a lease could have."""
        if not self._dimensions.issuperset(items):
            return
        with self._lock:
            now = monotonic()
            if now > self._counting_since + BUSY_SECONDS or len(self._seen) >= MAX_SEEN:
                self._seen, self._counting_since = {}, now
            for dimension, quantity in items.items():
                key = (tenant_id, dimension, who, notes)
                if lease := self._held.get(key):
                    lease.missed += quantity
                    lease.used_at = now
                elif quantity and (seen := self._seen.get(key, (0, 0))):
                    self._seen[key] = calls, units = seen[0] + 1, seen[1] + int(quantity)
                    if calls >= BUSY_CALLS and len(self) < MAX_LEASES and not self._is_closed:
                        del self._seen[key]
                        self._held[key] = lease = Lease(key, min(units * GROWTH, MAX_BLOCK))
                        self._hurry(lease)

    def end(self, tenant_id: str, quota: pb.Quota) -> list[Lease]:
        """Ends the tenant's leases that hold some of that quota, and returns them."""
        with self._lock:
            leases = [
                lease
                for lease in (*self._held.values(), *self._ending)
                if lease.key[0] == tenant_id and lease.holds(quota)
            ]
            for lease in leases:
                self._end(lease)
        return leases

    def end_all(self, *, for_good: bool = False) -> None:
        with self._lock:
            self._is_closed |= for_good
            for lease in list(self._held.values()):
                self._end(lease)

    def renewal(self, *, is_report: bool) -> tuple[list[Lease], pb.RenewLeasesRequest]:
        """A report has every lease. Between reports, only those that are low or ending."""
        request = pb.RenewLeasesRequest(holder=self._holder)
        with self._lock:
            now = monotonic()
            for lease in list(self._held.values()) if is_report else ():
                if lease.is_idle(now):
                    self._end(lease)
            leases = [*(self._held.values() if is_report else self._low)]
            leases += islice(self._ending, MAX_ENDING)
            self._low.clear()
            for lease in leases:
                if lease.wanted and lease.ceiling:
                    lease.resize(now)
                tenant_id, dimension, who, notes = lease.key
                request.leases.add(
                    tenant_id=tenant_id,
                    id=lease.id,
                    dimension=dimension,
                    entities=dict(who) if who else None,
                    properties=dict(notes) if notes else None,
                    used=lease.spent,
                    wanted=lease.wanted,
                )
        return leases, request

    def accept(
        self,
        leases: Sequence[Lease],
        request: pb.RenewLeasesRequest,
        response: pb.RenewLeasesResponse,
        sent_at: float,
    ) -> None:
        with self._lock:
            for lease, asked, term in zip(leases, request.leases, response.terms, strict=True):
                if term.error.code == StatusCode.UNAVAILABLE.value[0]:
                    continue
                if not asked.wanted:
                    self._ending.discard(lease)
                    lease.is_gone, self.given_back_at = True, monotonic()
                    if self._ending:
                        self._wake()
                    if term.error.code and lease.spent:
                        _log.warning("A lease's last report was refused: %s", term.error.message)
                elif term.seconds <= 0:
                    self._end(lease)
                    if not (term.ceiling or lease.ceiling):
                        self._seen[lease.key] = None
                        self._ending.discard(lease)
                        lease.is_gone = True
                elif lease.wanted:
                    lease.term, lease.ceiling = term, term.ceiling
                    lease.until = sent_at + term.seconds
                    lease.refill_at = (asked.used + term.ceiling + 1) // 2
                    self._low.discard(lease)
                    if lease.spent >= lease.refill_at:
                        self._hurry(lease)

    def refused(self) -> None:
        """The server takes no renewal from this client. What was never granted needs no report."""
        self.end_all()
        with self._lock:
            for lease in [each for each in self._ending if not each.ceiling]:
                self._ending.remove(lease)
                lease.is_gone, self._seen[lease.key] = True, None

    def _hurry(self, lease: Lease) -> None:
        lease.refill_at = lease.ceiling + 1
        self._low.add(lease)
        self._wake()

    def _end(self, lease: Lease) -> None:
        if lease.wanted:
            lease.wanted = 0
            del self._held[lease.key]
            self._low.discard(lease)
            self._ending.add(lease)
            self._wake()
