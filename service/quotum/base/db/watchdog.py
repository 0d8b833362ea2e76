"""Watches the database on behalf of a server or a worker."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

import structlog
from prometheus_client import Gauge

from quotum.base.db.connections import APPLICATION_NAME
from quotum.base.db.link import Link
from quotum.base.db.transactions import IDLE_TIMEOUT_SECONDS, Database

CHECK_EVERY_SECONDS = 0.5
CHECK_TIMEOUT_SECONDS = 5

_log = structlog.get_logger()
_DATABASE_UP = Gauge("quotum_database_up", "Whether the database answered the last check.")

# Postgres ends a session that idles between statements by itself. Before version 17 it has no
# timeout for one that froze between the messages of a single statement.
_END_FROZEN_WRITERS = """
    SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity
    WHERE usename = current_user AND datname = current_database() AND application_name = $1
        AND backend_xid IS NOT NULL AND wait_event IN ('ClientRead', 'ClientWrite')
        AND state_change < clock_timestamp() - make_interval(secs => $2)
"""


class Watchdog:
    """Knows whether the database answers, and frees the gates that frozen replicas hold.

    When the database goes away, it drops the pools' connections. A host that has lost power closes
    none of them, so their users would wait for ever, long after a standby had taken over.
    """

    def __init__(self, url: str, *pools: Database) -> None:
        self._pools = pools
        self.is_up = False
        self.listeners: list[Callable[[bool], Awaitable[None]]] = []
        self._link = Link(url, CHECK_TIMEOUT_SECONDS)
        self._task: asyncio.Task[None] | None = None

    async def start(self) -> None:
        # Only a connection that was open before a failover can notice it.
        await self._link.value("SELECT 1")
        await self._report(is_up=True)
        self._task = asyncio.create_task(self._watch())

    async def aclose(self) -> None:
        if self._task is not None:
            self._task.cancel()
            self._link.close()
            with suppress(asyncio.CancelledError):
                await self._task
        self._link.close()

    async def _watch(self) -> None:
        while True:
            await asyncio.sleep(CHECK_EVERY_SECONDS)
            try:
                ended = await self._link.value(
                    _END_FROZEN_WRITERS, APPLICATION_NAME, IDLE_TIMEOUT_SECONDS
                )
            except Exception as error:
                if self.is_up:
                    cause = getattr(error, "__notes__", None) or repr(error.__cause__ or error)
                    _log.error("database is away", cause=cause)
                    for pool in self._pools:
                        pool.drop_connections()
                    await self._report(is_up=False)
                continue
            if ended:
                _log.warning("ended frozen sessions that held gates", sessions=ended)
            if not self.is_up:
                _log.info("database is back")
                await self._report(is_up=True)

    async def _report(self, is_up: bool) -> None:
        self.is_up = is_up
        _DATABASE_UP.set(is_up)
        for listener in self.listeners:
            await listener(is_up)
