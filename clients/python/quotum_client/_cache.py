"""Entitlements that a client holds. They answer reads, and never a consumption."""

import logging
import threading
import time
from dataclasses import dataclass, field, replace
from functools import lru_cache

from google.protobuf.struct_pb2 import Struct
from google.protobuf.timestamp_pb2 import Timestamp

from quotum_client._decisions import Entities, entity_ids
from quotum_client.v1 import entitlement_service_pb2 as pb

# The server speaks five times a second. After a longer silence, a change may be unheard of.
TRUST_SECONDS = 0.75
# For what no stream tells of, such as SQL typed by hand.
MAX_AGE_SECONDS = 60
RECONNECT_SECONDS = 0.25
# A stream that has said nothing for this long is given up.
SILENCE_SECONDS = 3
MAX_UNKNOWN_FEATURES = 1000

_log = logging.getLogger("quotum_client")

Feature = bool | int | str
# The kinds and ids of the entities that a read names, sorted.
Named = tuple[tuple[str, str], ...]


def named(entities: Entities | None) -> Named:
    return tuple(sorted(entity_ids(entities).items())) if entities else ()


@dataclass(slots=True)
class Entry:
    """Its times are monotonic."""

    message: bytes
    features: dict[str, Feature]
    known_features: frozenset[str] | None
    """With those of other plans. None if the server is too old to say."""
    fetched_at: float
    rights_end: float
    """When the clock ends what it says. Past that, it is not served even as stale."""
    fresh_until: float
    usage_fresh_until: float
    is_stale: bool = False

    def response(self) -> pb.GetEntitlementsResponse:
        response = pb.GetEntitlementsResponse.FromString(self.message)
        response.stale |= self.is_stale
        return response


@dataclass(slots=True, eq=False)
class Fetch:
    """A read under way. News of its tenant meanwhile keeps its answer out of the cache."""

    tenant_id: str
    who: Named
    started: float = field(default_factory=time.monotonic)
    turn: threading.Lock = field(default_factory=threading.Lock)


@dataclass(slots=True)
class _Held:
    """Which entries a tenant has, so that one step ends them, however many they are."""

    kept: set[Named] = field(default_factory=set)
    fresh: set[Named] = field(default_factory=set)
    with_fresh_usage: set[Named] = field(default_factory=set)

    def add(self, who: Named) -> None:
        for each in (self.kept, self.fresh, self.with_fresh_usage):
            each.add(who)

    def discard(self, who: Named) -> None:
        for each in (self.kept, self.fresh, self.with_fresh_usage):
            each.discard(who)

    def expire(self) -> None:
        self.fresh.clear()
        self.with_fresh_usage.clear()


class Cache:
    def __init__(self, size: int, max_usage_age: float, max_stale: float) -> None:
        self.heard_at = -float("inf")
        self._size = size
        self._max_usage_age = max_usage_age
        self._max_stale = max_stale
        self._entries: dict[tuple[str, Named], Entry] = {}
        self._tenants: dict[str, _Held] = {}
        self._fetches: dict[str, dict[Named, Fetch]] = {}
        self._unknown_features: set[int] = set()
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._entries)

    def fresh(self, tenant_id: str, with_usage: bool, who: Named = ()) -> Entry | None:
        # The mark is read first, so that a newer entry's cannot vouch for an older entry.
        held = self._tenants.get(tenant_id)
        if held is None or who not in (held.with_fresh_usage if with_usage else held.fresh):
            return None
        entry, now = self._entries.get((tenant_id, who)), time.monotonic()
        if entry is None or now > self.heard_at + TRUST_SECONDS:
            return None
        return (
            entry if now < (entry.usage_fresh_until if with_usage else entry.fresh_until) else None
        )

    def stale(self, tenant_id: str, who: Named = ()) -> Entry | None:
        entry, now = self._entries.get((tenant_id, who)), time.monotonic()
        if entry is None or now >= min(entry.fetched_at + self._max_stale, entry.rights_end):
            return None
        return replace(entry, is_stale=True)

    def has_feature(self, entry: Entry, name: str) -> bool:
        value = entry.features.get(name)
        if value is None and entry.known_features is not None and name not in entry.known_features:
            self._warn_once(name)
        return bool(value)

    def begin(self, tenant_id: str, who: Named = ()) -> Fetch:
        """Those who ask at the same time share one."""
        with self._lock:
            return self._fetches.setdefault(tenant_id, {}).setdefault(who, Fetch(tenant_id, who))

    def keep(self, fetch: Fetch, response: pb.GetEntitlementsResponse) -> Entry:
        entry, key = self._entry(fetch.started, response), (fetch.tenant_id, fetch.who)
        with self._lock:
            if self._is_wanted(fetch) and not response.stale:
                self._entries.pop(key, None)
                self._entries[key] = entry
                self._tenants.setdefault(fetch.tenant_id, _Held()).add(fetch.who)
                if len(self._entries) > self._size:
                    self._drop(*next(iter(self._entries)))
        return entry

    def end(self, fetch: Fetch) -> None:
        with self._lock:
            if self._is_wanted(fetch):
                del self._fetches[fetch.tenant_id][fetch.who]
                if not self._fetches[fetch.tenant_id]:
                    del self._fetches[fetch.tenant_id]

    def note_use(self, tenant_id: str) -> None:
        """So that a caller sees its own consumption at once. All entities share the pools."""
        if self._fetches:
            with self._lock:
                self._fetches.pop(tenant_id, None)
        if held := self._tenants.get(tenant_id):
            held.with_fresh_usage.clear()

    def expire(self, tenant_id: str) -> None:
        """It can still be served as stale: the write that ends it may have failed in an outage."""
        with self._lock:
            self._fetches.pop(tenant_id, None)
            if held := self._tenants.get(tenant_id):
                held.expire()

    def expire_all(self) -> None:
        with self._lock:
            self._fetches.clear()
            for held in self._tenants.values():
                held.expire()

    def apply(self, news: pb.WatchEntitlementsResponse) -> None:
        if news.everything:
            self.expire_all()
        with self._lock:
            for tenant_id in news.tenant_ids:
                self._fetches.pop(tenant_id, None)
                if held := self._tenants.pop(tenant_id, None):
                    for who in held.kept:
                        del self._entries[tenant_id, who]

    def hear(self, news: pb.WatchEntitlementsResponse) -> None:
        """After a silence, this may be the oldest of a backlog, so it vouches for nothing."""
        if time.monotonic() > self.heard_at + TRUST_SECONDS:
            self.expire_all()
        self.apply(news)
        self.heard_at = time.monotonic()

    def note_gap(self) -> None:
        """Nothing is trusted until the next stream, whose first message ends every entry."""
        self.heard_at = -float("inf")

    def _warn_once(self, name: str) -> None:
        """Only a hash is kept, since a name may be of any length."""
        warned = self._unknown_features
        with self._lock:
            if hash(name) in warned or len(warned) >= MAX_UNKNOWN_FEATURES:
                return
            warned.add(hash(name))
        _log.warning("No plan has the feature %.100r, so it is false. Check its spelling.", name)

    def _is_wanted(self, fetch: Fetch) -> bool:
        return self._fetches.get(fetch.tenant_id, {}).get(fetch.who) is fetch

    def _drop(self, tenant_id: str, who: Named) -> None:
        del self._entries[tenant_id, who]
        self._tenants[tenant_id].discard(who)
        if not self._tenants[tenant_id].kept:
            del self._tenants[tenant_id]

    def _entry(self, started: float, response: pb.GetEntitlementsResponse) -> Entry:
        def arrival(deadline: Timestamp) -> float:
            # By the server's clock, which need not agree with this one.
            ahead = deadline.ToMicroseconds() - response.as_of.ToMicroseconds()
            return started + ahead / 1e6 if deadline.ListFields() else float("inf")

        rights_end = arrival(response.valid_until)
        fresh_until = min(started + MAX_AGE_SECONDS, rights_end)
        windows_end = (arrival(quota.window_end) for quota in response.quotas)
        return Entry(
            response.SerializeToString(),
            features_in(response.features),
            _shared(frozenset((*response.features, *response.features_not_in_plan)))
            if response.HasField("features_not_in_plan")
            else None,
            started,
            rights_end,
            fresh_until,
            min(fresh_until, started + self._max_usage_age, *windows_end),
        )


@lru_cache(maxsize=16)
def _shared(names: frozenset[str]) -> frozenset[str]:
    """Nearly all tenants have the same names, so their entries hold one copy."""
    return names


def features_in(struct: Struct) -> dict[str, Feature]:
    return {name: _feature(value) for name, value in struct.items()}


def _feature(value: object) -> Feature:
    """A Struct carries whole numbers as floats."""
    return (
        value if isinstance(value, bool | str) else int(value) if isinstance(value, float) else ""
    )
