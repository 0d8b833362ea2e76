"""Turns a secret into a caller, from a cache short enough to honour a revocation."""

import asyncio
import time
from dataclasses import dataclass

from cachetools import FIFOCache

from quotum.accounts.keys.keys import SECRET_FORMAT, find_live_key
from quotum.accounts.keys.scopes import with_included
from quotum.base.caller import Caller
from quotum.base.db.failures import translated_failures
from quotum.base.db.transactions import Database
from quotum.base.errors import Unauthenticated

# A busy key is read again in the background before it runs out, so that no call waits for it.
REFRESH_SECONDS = 2
TRUST_SECONDS = 4
MAX_CACHED_KEYS = 10_000


@dataclass(frozen=True, slots=True)
class _Lookup:
    started: float
    holder: Caller | None


class Keyring:
    """Give it a database pool of its own: writers that wait for a gate can fill the other."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._known: FIFOCache[str, _Lookup] = FIFOCache(MAX_CACHED_KEYS)
        self._running: dict[str, asyncio.Task[_Lookup]] = {}

    async def authenticate(self, secret: str, correlation_id: str) -> Caller:
        lookup = self._known.get(secret)
        if lookup is None or (age := time.monotonic() - lookup.started) > TRUST_SECONDS:
            if not SECRET_FORMAT.fullmatch(secret):
                raise _wrong_key()
            lookup = await asyncio.shield(self._look_up(secret))
        elif age > REFRESH_SECONDS:
            self._look_up(secret)
        if (holder := lookup.holder) is None:
            raise _wrong_key()
        return Caller(holder.actor, correlation_id, holder.bound_tenant, holder.scopes)

    def forget(self) -> None:
        """Makes a revocation count at once on the replica that took it."""
        self._known.clear()

    def _look_up(self, secret: str) -> asyncio.Task[_Lookup]:
        """One lookup at a time for each secret, shared by all who wait for it."""
        if secret not in self._running:
            self._running[secret] = asyncio.create_task(self._read(secret))
            self._running[secret].add_done_callback(lambda _: self._finish(secret))
        return self._running[secret]

    def _finish(self, secret: str) -> None:
        task = self._running.pop(secret)
        if not task.cancelled() and task.exception() is None:
            self._known[secret] = task.result()

    async def _read(self, secret: str) -> _Lookup:
        started = time.monotonic()
        with translated_failures():
            async with asyncio.timeout(TRUST_SECONDS):
                async with self._database.reading(Caller("keyring")) as tx:
                    key = await find_live_key(tx, secret)
        if key is None:
            return _Lookup(started, None)
        return _Lookup(
            started, Caller(f"key:{key.id}", "", key.tenant_id, with_included(key.scopes))
        )


def _wrong_key() -> Unauthenticated:
    return Unauthenticated("INVALID_API_KEY", "The API key is unknown or has been revoked.")
