"""Tells watchers whose rights have changed.

Every such change appends a billing event, so a server asks which events have become visible since
it last looked. Unlike NOTIFY, that costs writers nothing and works behind a pooler.
"""

import asyncio
import contextvars
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager

import structlog
from prometheus_client import Gauge

from quotum.base.db.failures import database_away
from quotum.base.db.link import Link
from quotum.base.errors import Unavailable

LOOK_EVERY_SECONDS = 0.2
LOOK_TIMEOUT_SECONDS = 2
MAX_WATCHERS = 1000
# So that one tenant's keys cannot take everyone's places.
MAX_BOUND_WATCHERS = 100
# Past this many, it is cheaper to say that everything has changed.
MAX_TENANTS = 1000

_log = structlog.get_logger()
_WATCHERS = Gauge("quotum_watchers", "Open WatchEntitlements streams.")

_LOOK = f"""
    SELECT (
        pg_current_snapshot()::text,
        (
            SELECT concat(revision, ' ', frozen_at)
            FROM quotum.deployment LEFT JOIN quotum.catalog ON true
        ),
        ARRAY(
            SELECT DISTINCT tenant_id FROM (
                SELECT tenant_id FROM quotum.billing_events
                WHERE xact >= pg_snapshot_xmax(seen)
                    AND xact <= pg_snapshot_xmax(pg_current_snapshot())
                UNION ALL SELECT tenant_id FROM quotum.billing_events
                WHERE xact = ANY (ARRAY(SELECT pg_snapshot_xip(seen)))
            ) AS appended
            WHERE tenant_id <> '' LIMIT {MAX_TENANTS + 1}
        )
    )
    FROM (SELECT coalesce($1::text::pg_snapshot, pg_current_snapshot()) AS seen) AS last
"""


class Watcher:
    """What it has yet to be told is one bounded set, however slowly it reads."""

    def __init__(self, bound_tenant: str) -> None:
        self.bound_tenant = bound_tenant
        self._pending: set[str] | None = None
        self._error: Unavailable | None = None
        self._has_news = asyncio.Event()

    async def next(self) -> Collection[str] | None:
        """After the server's next look. None means that everything may have changed."""
        await self._has_news.wait()
        self._has_news.clear()
        if self._error:
            raise Unavailable(self._error.reason, self._error.message)
        pending, self._pending = self._pending, set()
        return pending

    def tell(self, tenant_ids: frozenset[str] | None) -> None:
        if tenant_ids is None:
            self._pending = None
        elif self._pending is not None:
            self._pending |= tenant_ids & {self.bound_tenant} if self.bound_tenant else tenant_ids
            if len(self._pending) > MAX_TENANTS:
                self._pending = None
        self._has_news.set()

    def end(self, error: Unavailable) -> None:
        self._error = error
        self._has_news.set()


class Changes:
    """It looks at the database only while somebody watches."""

    def __init__(self, url: str) -> None:
        self._link = Link(url, LOOK_TIMEOUT_SECONDS)
        self._watchers: set[Watcher] = set()
        self._task: asyncio.Task[None] | None = None
        self._is_closed = False

    @contextmanager
    def watching(self, bound_tenant: str) -> Iterator[Watcher]:
        if self._is_closed:
            raise _shutting_down()
        self._require_room(bound_tenant)
        watcher = Watcher(bound_tenant)
        self._watchers.add(watcher)
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._keep_looking(), context=contextvars.Context())
        try:
            with _WATCHERS.track_inprogress():
                yield watcher
        finally:
            self._watchers.discard(watcher)

    async def close(self) -> None:
        self._is_closed = True
        if self._task is not None:
            self._task.cancel()
        self._link.close()
        self._end_all(_shutting_down())

    def _require_room(self, bound_tenant: str) -> None:
        alike = sum(each.bound_tenant == bound_tenant for each in self._watchers)
        if len(self._watchers) >= MAX_WATCHERS or (bound_tenant and alike >= MAX_BOUND_WATCHERS):
            raise Unavailable(
                "TOO_MANY_WATCHERS",
                f"A server takes {MAX_WATCHERS} watchers, and {MAX_BOUND_WATCHERS} with keys bound"
                " to one tenant. Try another.",
            )

    async def _keep_looking(self) -> None:
        seen = terms = None
        while self._watchers:
            started = time.monotonic()
            try:
                seen, new_terms, tenant_ids = await self._link.value(_LOOK, seen)
            except Exception as error:
                if not isinstance(error, Unavailable):
                    _log.exception("could not look for changes")
                self._end_all(database_away())
                return
            # The catalog and the test clock concern everyone.
            is_all = new_terms != terms or len(tenant_ids) > MAX_TENANTS
            terms, changed = new_terms, None if is_all else frozenset(tenant_ids)
            for watcher in self._watchers:
                watcher.tell(changed)
            await asyncio.sleep(started + LOOK_EVERY_SECONDS - time.monotonic())

    def _end_all(self, error: Unavailable) -> None:
        for watcher in self._watchers:
            watcher.end(error)


def _shutting_down() -> Unavailable:
    return Unavailable("SHUTTING_DOWN", "This server is shutting down. Watch again.")
