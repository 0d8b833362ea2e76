"""Opens connections to whichever of a URL's hosts can write, and keeps track of them."""

import asyncio
from collections import deque
from contextlib import AsyncExitStack
from functools import cache
from typing import TYPE_CHECKING, cast
from uuid import uuid4
from weakref import WeakSet

import asyncpg
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from quotum.base.database_urls import parse_url
from quotum.base.db.failures import database_away, is_read_only

if TYPE_CHECKING:
    DriverConnection = asyncpg.Connection[asyncpg.Record]
else:
    DriverConnection = asyncpg.Connection

APPLICATION_NAME = "quotum"
CONNECT_TIMEOUT_SECONDS = 5
POOL_SIZE = 8

# Asked, since a pooler greets each client with what some earlier session reported.
IS_READ_ONLY = "current_setting('transaction_read_only')::boolean"
_GREETING = f"SELECT {IS_READ_ONLY}, pg_backend_pid()"


class Connector:
    """All that one process has open to one URL."""

    def __init__(self, url: str) -> None:
        self.url = parse_url(url)
        self.was_refused_as_read_only = False
        self._hosts = deque(self.url.driver_urls)
        self._opened: WeakSet[DriverConnection] = WeakSet()
        self._has_checked_pooler = not self.url.prepares_statements

    async def connect(self, may_be_read_only: bool) -> DriverConnection:
        errors: dict[str, Exception] = {}
        for host in list(self._hosts):
            try:
                connection = await self._open(host, must_write=True)
            except Exception as error:
                errors[host] = error
                # So that later connections do not wait for it first.
                if host == self._hosts[0]:
                    self._hosts.rotate(-1)
            else:
                self.was_refused_as_read_only = False
                return connection
        if standbys := [host for host, error in errors.items() if is_read_only(error)]:
            if may_be_read_only and not self.url.wants_primary:
                try:
                    return await self._open(standbys[0], must_write=False)
                except Exception as error:
                    raise database_away() from error
            self.was_refused_as_read_only = True
        # A host that answered says more than one that did not.
        cause = min(errors.values(), key=lambda error: isinstance(error, OSError))
        raise database_away(cause) from cause

    def drop_connections(self) -> None:
        """Work under way fails as unavailable, and the next connects anew."""
        # Not a polite goodbye, which would wait for a database that may never answer.
        for connection in list(self._opened):
            connection.terminate()

    @property
    def _timeout_seconds(self) -> float:
        return self.url.connect_timeout_seconds or CONNECT_TIMEOUT_SECONDS

    async def _open(self, host: str, *, must_write: bool) -> DriverConnection:
        async with asyncio.timeout(self._timeout_seconds), AsyncExitStack() as on_failure:
            connection = await self._dial(host)
            on_failure.callback(connection.terminate)
            greeting = await connection.prepare(_GREETING, name="")
            ((is_standby, pid),) = await greeting.fetch()
            is_pooled = pid != connection.get_server_pid()
            if is_standby and must_write:
                if is_pooled:
                    # A pooler discards a session that is left in a transaction. Otherwise it would
                    # keep this one, which may stay read-only after the database no longer is.
                    await connection.execute("BEGIN")
                raise asyncpg.ReadOnlySQLTransactionError("the session is read-only")
            if is_pooled and not self._has_checked_pooler:
                await self._require_own_statements(connection, host)
                self._has_checked_pooler = True
            on_failure.pop_all()
        self._opened.add(connection)
        return connection

    async def _dial(self, host: str) -> DriverConnection:
        try:
            return await asyncpg.connect(
                host,
                timeout=self._timeout_seconds,
                statement_cache_size=100 if self.url.prepares_statements else 0,
                server_settings={"application_name": APPLICATION_NAME},
            )
        except (OSError, asyncpg.ClientConfigurationError):
            raise
        except ValueError:
            # This error would quote a piece of the URL, perhaps of its password.
            raise asyncpg.ClientConfigurationError("it is malformed") from None

    async def _require_own_statements(self, connection: DriverConnection, host: str) -> None:
        """Fails now, rather than under load, if a pooler mixes up its clients' statements."""
        name = f"quotum_{uuid4().hex}"
        statement = await connection.prepare("SELECT 1", name=name)
        await statement.fetch()
        other = await self._dial(host)
        try:
            await (await other.prepare("SELECT 2", name=name)).fetch()
            await statement.fetch()
        finally:
            other.terminate()


@cache
def connector(url: str) -> Connector:
    return Connector(url)


async def connect(url: str, *, may_be_read_only: bool = False) -> DriverConnection:
    """`may_be_read_only` is for a command, which can still read while no host can write."""
    return await connector(url).connect(may_be_read_only)


def create_engine(
    url: str, pool_size: int = POOL_SIZE, *, may_be_read_only: bool = False
) -> AsyncEngine:
    return create_async_engine(
        "postgresql+asyncpg://",
        connect_args={
            "async_creator_fn": lambda: connect(url, may_be_read_only=may_be_read_only),
            "prepared_statement_cache_size": 100 if connector(url).url.prepares_statements else 0,
        },
        isolation_level="READ COMMITTED",
        pool_size=pool_size,
        max_overflow=0,
        hide_parameters=True,
    )


async def driver_connection(connection: AsyncConnection) -> DriverConnection:
    return cast(DriverConnection, (await connection.get_raw_connection()).driver_connection)
