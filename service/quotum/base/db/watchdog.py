"""Watches the database on behalf of a server or a worker."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

import structlog
from asyncpg import ReadOnlySQLTransactionError
from prometheus_client import Gauge

from quotum.base.db.connections import APPLICATION_NAME, IS_READ_ONLY, connector
from quotum.base.db.diagnosis import diagnosis
from quotum.base.db.link import Link
from quotum.base.db.transactions import IDLE_TIMEOUT_SECONDS

CHECK_EVERY_SECONDS = 0.5
CHECK_TIMEOUT_SECONDS = 2.5

_log = structlog.get_logger()
_DATABASE_UP = Gauge("quotum_database_up", "Whether the database answers, and can write.")

# Postgres ends a session that idles between statements by itself. Before version 17 it has no
# timeout for one that froze between the messages of a single statement.
_CHECK_AND_END_FROZEN_WRITERS = f"""
    SELECT ({IS_READ_ONLY}, count(pg_terminate_backend(pid))) FROM pg_stat_activity
    WHERE usename = current_user AND datname = current_database() AND application_name = $1
        AND backend_xid IS NOT NULL AND wait_event IN ('ClientRead', 'ClientWrite')
        AND state_change < clock_timestamp() - make_interval(secs => $2)
"""


class Watchdog:
    """Knows whether the database can write, and frees the gates that frozen replicas hold.

    When it cannot, this drops every connection of the process. A host that has lost power closes
    none of them, and nor does one that has turned read-only, long after a standby has taken over.

    It has two connections, and believes a failure only if both meet it. A new connection would be
    no witness: only one that was open before a failover can notice it.
    """

    def __init__(self, url: str) -> None:
        self.is_up = False
        self.listeners: list[Callable[[bool], Awaitable[None]]] = []
        self._connector = connector(url)
        self._links = [Link(url, CHECK_TIMEOUT_SECONDS) for _ in range(2)]
        self._trouble = ""
        self._task: asyncio.Task[None] | None = None

    async def start(self) -> None:
        for link in self._links:
            await link.value("SELECT 1")
        await self._report(is_up=True)
        self._task = asyncio.create_task(self._watch())

    async def aclose(self) -> None:
        if self._task is not None:
            self._task.cancel()
            self._close_links()
            with suppress(asyncio.CancelledError):
                await self._task
        self._close_links()

    def _close_links(self) -> None:
        for link in self._links:
            link.close()

    async def _watch(self) -> None:
        while True:
            await asyncio.sleep(CHECK_EVERY_SECONDS)
            # Old sessions may still write when new ones cannot.
            if self._connector.was_refused_as_read_only:
                self._close_links()
            self._links.reverse()
            trouble = await self._check(self._links[0]) and await self._check(self._links[1])
            if trouble and trouble != self._trouble:
                _log.error("database is away", cause=trouble)
            self._trouble = trouble
            if trouble and self.is_up:
                self._connector.drop_connections()
                await self._report(is_up=False)
            elif not trouble and not self.is_up:
                _log.info("database is back")
                await self._report(is_up=True)

    async def _check(self, link: Link) -> str:
        """What is wrong, if anything."""
        try:
            is_read_only, ended = await link.value(
                _CHECK_AND_END_FROZEN_WRITERS, APPLICATION_NAME, IDLE_TIMEOUT_SECONDS
            )
            if is_read_only:
                link.close()
                raise ReadOnlySQLTransactionError("the session is read-only")
        except Exception as error:
            return diagnosis(error) or repr(error)
        if ended:
            _log.warning("ended frozen sessions that held gates", sessions=ended)
        return ""

    async def _report(self, is_up: bool) -> None:
        self.is_up = is_up
        _DATABASE_UP.set(is_up)
        for listener in self.listeners:
            await listener(is_up)
