"""The one way in which everything but a decision reaches Postgres."""

import asyncio
from collections.abc import AsyncIterator, Collection, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache
from typing import Any
from weakref import WeakSet

from sqlalchemy import CursorResult, RowMapping, event, text
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine

from quotum.base import fields
from quotum.base.caller import Caller
from quotum.base.db.connections import POOL_SIZE, DriverConnection, create_engine, driver_connection
from quotum.base.db.failures import database_away, is_conflict, translated_failures
from quotum.base.db.shares import CALLS_AT_ONCE, Shares
from quotum.base.errors import NotFound, RefusedOnRecord

# A frozen replica loses its gates before those who wait for them give up.
IDLE_TIMEOUT_SECONDS = 3
LOCK_TIMEOUT_SECONDS = 4
# One holds the gate and one is ready for it. More would only wait, each with a connection.
WRITERS_OF_A_TENANT = 2
POOL_TIMEOUT_SECONDS = 30

_statement = lru_cache(maxsize=512)(text)

_BEGIN = f"""
    SELECT set_config('quotum.bound_tenant', :bound_tenant, true),
        set_config('idle_in_transaction_session_timeout', '{IDLE_TIMEOUT_SECONDS}s', true),
        set_config('lock_timeout', '{LOCK_TIMEOUT_SECONDS}s', true),
        set_config('jit', 'off', true),
        -- A scan would conflict with every write to its table.
        CASE current_setting('transaction_isolation')
            WHEN 'serializable' THEN set_config('enable_seqscan', 'off', true)
        END,
        CASE current_setting('synchronous_commit')
            WHEN 'off' THEN set_config('synchronous_commit', 'on', true)
        END,
        quotum.business_time()
"""

# None of these takes a snapshot.
_ENTER_LANE = (
    f"SET LOCAL idle_in_transaction_session_timeout = '{IDLE_TIMEOUT_SECONDS}s'",
    f"SET LOCAL lock_timeout = '{LOCK_TIMEOUT_SECONDS}s'",
    "LOCK quotum.lane_of_writers IN EXCLUSIVE MODE",
)

# An update rather than a lock, so that a transaction with an older snapshot learns of the change
# and cannot act on rights that have since been lowered.
_TAKE_GATES = """
    UPDATE quotum.tenants SET revision = revision
    WHERE id = ANY (ARRAY(
        SELECT id FROM quotum.tenants WHERE id = ANY (:tenant_ids) ORDER BY id FOR NO KEY UPDATE
    ))
    RETURNING id
"""
# Writers of one tenant queue here before they take its gate. See `retrying.Retrier.turn_of`.
TAKE_TURN = "SELECT pg_advisory_xact_lock(hashtextextended(:tenant_id, 2))"


def unknown_tenant(tenant_id: str) -> NotFound:
    return NotFound(
        "TENANT_NOT_FOUND", f"There is no tenant {tenant_id!r}. Create it with CreateTenant."
    )


@dataclass(frozen=True, slots=True)
class Transaction:
    connection: AsyncConnection
    caller: Caller
    now: datetime
    """Business time, read once, after the gates were taken."""
    gated: frozenset[str] = frozenset()
    wanted_gates: set[str] | None = None
    """Only under a `Retrier`: where it notes whose gates it asks for, for the next attempt."""

    async def execute(self, sql: str, /, **parameters: object) -> CursorResult[Any]:
        return await self.connection.execute(_statement(sql), parameters)

    async def execute_many(self, sql: str, rows: Sequence[Mapping[str, object]]) -> None:
        if rows:
            await self.connection.execute(_statement(sql), rows)

    async def rows(self, sql: str, /, **parameters: object) -> Sequence[RowMapping]:
        return (await self.execute(sql, **parameters)).mappings().all()

    async def row(self, sql: str, /, **parameters: object) -> RowMapping | None:
        return (await self.execute(sql, **parameters)).mappings().one_or_none()

    async def value(self, sql: str, /, **parameters: object) -> Any:
        return (await self.execute(sql, **parameters)).scalar()

    async def values(self, sql: str, /, **parameters: object) -> list[Any]:
        return list((await self.execute(sql, **parameters)).scalars())

    async def keep_to_indexes(self) -> None:
        """For tables that fill faster than their statistics: a plan made while one was empty would
        scan all of it for each batch."""
        await self.execute(
            "SELECT set_config('enable_' || method, 'off', true)"
            " FROM unnest(ARRAY['seqscan', 'bitmapscan', 'hashjoin', 'mergejoin']) AS method"
        )

    async def wait_for_locks_at_most(self, seconds: float) -> None:
        await self.execute(
            "SELECT set_config('lock_timeout', :timeout, true)", timeout=f"{seconds * 1000:.0f}ms"
        )

    async def with_gates(self, tenant_ids: Collection[str]) -> "Transaction":
        """For work that learns its tenants only once it has begun. It reads the clock anew."""
        assert not self.gated, "gates taken in two steps could deadlock"
        if self.wanted_gates is not None:
            self.wanted_gates.update(tenant_ids)
        elif len(tenant_ids) == 1:
            await self.execute(TAKE_TURN, tenant_id=min(tenant_ids))
        gated = await self.values(_TAKE_GATES, tenant_ids=list(tenant_ids)) if tenant_ids else ()
        now = await self.value("SELECT quotum.business_time()")
        return replace(self, now=now, gated=frozenset(gated))


class Database:
    def __init__(
        self, url: str, pool_size: int = POOL_SIZE, *, may_be_read_only: bool = False
    ) -> None:
        self._writes = create_engine(url, pool_size, may_be_read_only=may_be_read_only)
        self._places = asyncio.Semaphore(pool_size)
        self.writers = Shares(WRITERS_OF_A_TENANT)
        self.readers = Shares(CALLS_AT_ONCE)
        self._opened: WeakSet[DriverConnection] = WeakSet()
        event.listen(
            self._writes.sync_engine,
            "connect",
            lambda connection, _: self._opened.add(connection.driver_connection),
        )
        self._reads = self._writes.execution_options(
            isolation_level="REPEATABLE READ", postgresql_readonly=True
        )
        self._serial_writes = self._writes.execution_options(isolation_level="SERIALIZABLE")
        self._serial_reads = self._serial_writes.execution_options(postgresql_readonly=True)

    async def close(self) -> None:
        # Not a polite goodbye, which would wait for a database that may never answer.
        for connection in list(self._opened):
            connection.terminate()
        await self._writes.dispose()

    async def call(self, sql: str, *arguments: object, retry: bool = True) -> Any:
        """One round trip, past SQLAlchemy, to a procedure that is a transaction by itself."""
        with translated_failures():
            async with self._place(), self._writes.connect() as connection:
                driver = await driver_connection(connection)
                try:
                    return await driver.fetchval(sql, *arguments)
                except BaseException as error:
                    if is_conflict(error):
                        raise
                    was_lost = driver.is_closed() and isinstance(error, Exception)
                    driver.terminate()
                    await connection.invalidate()
                    if not was_lost:
                        raise
                    if not retry:
                        raise database_away() from error
        # It had died in the pool, as at a restart. Beginning a transaction clears out the others.
        async with self.reading(Caller("reconnect")):
            pass
        return await self.call(sql, *arguments, retry=False)

    def reading(self, caller: Caller) -> AbstractAsyncContextManager[Transaction]:
        """One snapshot, with no gate."""
        return self._transaction(self._reads, caller)

    def writing(
        self, caller: Caller, tenant_ids: Collection[str] = ()
    ) -> AbstractAsyncContextManager[Transaction]:
        """Holds the gates of those of the tenants that exist."""
        return self._transaction(self._writes, caller, tenant_ids)

    def serializable(
        self, caller: Caller, *, writes: bool, in_lane: bool = False
    ) -> AbstractAsyncContextManager[Transaction]:
        """One attempt. `retrying.Retrier` makes as many as it takes."""
        engine = self._serial_writes if writes else self._serial_reads
        return self._transaction(engine, caller, first=_ENTER_LANE if in_lane else ())

    @asynccontextmanager
    async def writing_for(self, caller: Caller, tenant_id: str) -> AsyncIterator[Transaction]:
        """Holds the gate of one tenant, which must exist."""
        async with self.writing(caller, [fields.identifier("tenant_id", tenant_id)]) as tx:
            if not tx.gated:
                raise unknown_tenant(tenant_id)
            yield tx

    @asynccontextmanager
    async def _transaction(
        self,
        engine: AsyncEngine,
        caller: Caller,
        tenant_ids: Collection[str] = (),
        first: Sequence[str] = (),
    ) -> AsyncIterator[Transaction]:
        share = self.writers.of(min(tenant_ids)) if len(tenant_ids) == 1 else nullcontext()
        async with share, self._place():
            with translated_failures():
                connection, now = await self._begin(engine, caller, first)
                try:
                    tx = Transaction(connection, caller, now)
                    yield await tx.with_gates(tenant_ids) if tenant_ids else tx
                    await connection.commit()
                except RefusedOnRecord:
                    await connection.commit()
                    raise
                finally:
                    await connection.close()

    @asynccontextmanager
    async def _place(self) -> AsyncIterator[None]:
        """First come, first served. In the pool's own queue a newcomer can take the connection
        that a waiter was woken for, and the waiter then starts again at the back."""
        with translated_failures():
            async with asyncio.timeout(POOL_TIMEOUT_SECONDS):
                await self._places.acquire()
        try:
            yield
        finally:
            self._places.release()

    async def _begin(
        self, engine: AsyncEngine, caller: Caller, first: Sequence[str], retry: bool = True
    ) -> tuple[AsyncConnection, datetime]:
        connection = await engine.connect()
        try:
            for statement in first:
                await connection.execute(_statement(statement))
            begun = await connection.execute(
                _statement(_BEGIN), {"bound_tenant": caller.bound_tenant}
            )
        except BaseException as error:
            await connection.close()
            # A connection that died in the pool, as at a restart, is no reason to fail the caller.
            if retry and isinstance(error, DBAPIError) and error.connection_invalidated:
                return await self._begin(engine, caller, first, retry=False)
            raise
        return connection, begun.one()[-1]
