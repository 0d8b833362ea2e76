"""The deployment as checks see it: through transactions that cannot write."""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import RowMapping, text
from sqlalchemy.ext.asyncio import AsyncConnection

from quotum.admin.audit.model import MAX_EVIDENCE, CannotRun, Flaw, NotApplicable
from quotum.base.caller import Caller
from quotum.base.db.transactions import LOCK_TIMEOUT_SECONDS, Database, Transaction
from quotum.base.settings import Settings
from quotum.billing.gateways.apis import GatewayApi
from quotum.plans.subscriptions.model import Gateway

CALLER = Caller("audit")
TENANTS_AT_ONCE = 1000
IDLE_TIMEOUT_SECONDS = 60
IN_PAGE = "tenant_id >= :first AND tenant_id < :beyond"
"""For a query that `Site.by_tenant` runs."""

_AFTER_EVERY_ID = "\U0010ffff" * 2

# It calls none of Quotum's functions, which may be what is broken.
_BEGIN = f"""
    SELECT set_config('statement_timeout', :timeout, true),
        set_config('lock_timeout', '{LOCK_TIMEOUT_SECONDS}s', true),
        set_config('idle_in_transaction_session_timeout', '{IDLE_TIMEOUT_SECONDS}s', true),
        set_config('search_path', 'pg_catalog, pg_temp', true),
        set_config('quotum.bound_tenant', '', true),
        set_config('row_security', :row_security, true),
        set_config('jit', 'off', true),
        coalesce((SELECT frozen_at FROM quotum.deployment), clock_timestamp())
"""

Result = TypeVar("Result")


class Inspector(Database):
    """Every transaction is REPEATABLE READ and READ ONLY, and every statement is bounded."""

    def __init__(self, url: str, timeout_seconds: float, *, is_owner: bool = False) -> None:
        super().__init__(url, pool_size=1, may_be_read_only=True)
        self._limits = {
            "timeout": f"{timeout_seconds * 1000:.0f}ms",
            # The owner should pass every policy. If one does apply, an error beats missing rows.
            "row_security": "off" if is_owner else "on",
        }

    @asynccontextmanager
    async def reading(self, caller: Caller = CALLER) -> AsyncIterator[Transaction]:
        async with self._snapshot() as connection:
            now = (await connection.execute(text(_BEGIN), self._limits)).one()[-1]
            yield Transaction(connection, caller, now, frozenset())

    def _snapshot(self) -> AbstractAsyncContextManager[AsyncConnection]:
        return self._reads.connect()


@dataclass(slots=True)
class Site:
    settings: Settings
    scripts: tuple[Path, ...]
    """The SQL that this release's `migrate` installs."""
    runtime: Inspector
    owner: Inspector | None
    apis: Mapping[Gateway, GatewayApi]
    may_hide_rows: bool = False
    """The runtime role's row policies are not the release's."""
    advance: Callable[[int], None] = lambda count: None
    _results: dict[object, Any] = field(default_factory=dict)

    @property
    def data(self) -> Inspector:
        """It sees all tenants' rows. A check that saw only some could pass by mistake."""
        if self.owner:
            return self.owner
        if self.may_hide_rows:
            raise CannotRun(
                "Changed row policies may hide rows from the runtime role. Restore them, or set"
                " QUOTUM_OWNER_DATABASE_URL."
            )
        return self.runtime

    async def rows(self, sql: str, /, **parameters: object) -> Sequence[RowMapping]:
        async with self.data.reading() as tx:
            return await tx.rows(sql, **parameters)

    async def shared_rows(self, sql: str, /, **parameters: object) -> Sequence[RowMapping]:
        """As the runtime role, from Postgres's catalog or from tables that no tenant owns."""
        async with self.runtime.reading() as tx:
            return await tx.rows(sql, **parameters)

    async def by_tenant(
        self, sql: str, describe: Callable[[RowMapping], Flaw], /, **parameters: object
    ) -> AsyncIterator[Flaw]:
        """Each run of tenants has a short snapshot of its own, so that vacuum is not held back.

        The runs cover every id, so rows whose tenant is gone are read too.
        """
        first = ""
        while first != _AFTER_EVERY_ID:
            async with self.data.reading() as tx:
                # With poor statistics, each run would otherwise scan the whole table.
                await tx.execute("SET LOCAL enable_seqscan = off")
                beyond = await tx.value(
                    "SELECT id FROM quotum.tenants WHERE id >= :first"
                    f" ORDER BY id OFFSET {TENANTS_AT_ONCE} LIMIT 1",
                    first=first,
                )
                rows = await tx.rows(
                    f"SELECT *, count(*) OVER () AS total FROM ({sql}) AS found"
                    f" ORDER BY 1 LIMIT {MAX_EVIDENCE}",
                    first=first,
                    beyond=beyond or _AFTER_EVERY_ID,
                    now=tx.now,
                    **parameters,
                )
            for row in rows:
                unlisted = row["total"] - len(rows) if row is rows[-1] else 0
                yield describe(row)._replace(stands_for=1 + unlisted)
            self.advance(TENANTS_AT_ONCE if beyond else 0)
            first = beyond or _AFTER_EVERY_ID

    async def gateway(self, gateway: Gateway, *, is_needed: bool = False) -> GatewayApi:
        """One that has no key is in use all the same if it runs a live subscription."""
        if api := self.apis.get(gateway):
            return api
        if is_needed or await self.rows(
            "SELECT true FROM quotum.subscriptions"
            " WHERE gateway = :name AND ended_at IS NULL LIMIT 1",
            name=gateway,
        ):
            raise CannotRun(f"Set QUOTUM_{gateway.upper()}_API_KEY to ask {gateway.title()}.")
        raise NotApplicable(f"{gateway.title()} has no key and no live subscription.")

    async def once(self, key: object, work: Callable[[], Awaitable[Result]]) -> Result:
        """For work that several checks share."""
        if key not in self._results:
            self._results[key] = await work()
        result: Result = self._results[key]
        return result
