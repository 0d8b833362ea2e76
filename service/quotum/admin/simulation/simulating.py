"""The steps of a simulation: copy, rewind, replay and compare."""

import time
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime, timedelta

from quotum.admin.simulation.comparing import Comparison
from quotum.admin.simulation.model import Report
from quotum.admin.simulation.sandbox import Sandbox, open_sandbox
from quotum.base.caller import Caller
from quotum.base.db.connections import DriverConnection
from quotum.base.db.transactions import Database
from quotum.base.errors import Invalid
from quotum.plans.catalog.applying import preview
from quotum.plans.catalog.model import Catalog
from quotum.plans.catalog.store import no_catalog
from quotum.plans.subscriptions.versions import count_outdated

DEFAULT_DAYS = 30
MAX_DAYS = 400
# Further back, retention may have removed draws and events.
DAYS_KEPT_WHOLE = 35
TENANTS_AT_ONCE = 500
ENTRIES_AT_ONCE = 10_000
SECONDS_BETWEEN_VACUUMS = 5

Progress = Callable[[str, int | None], AbstractContextManager[Callable[[int], None]]]

_UNKNOWNS = (
    "Demand that was denied at the time is not recorded, so a higher limit shows no more use and"
    " no more revenue.",
    "Customers who met a denial or a new price would have retried, upgraded or used less. The"
    " replay sends the same calls regardless.",
    "What was used before the period counts as it did then. A new or redefined dimension starts"
    " from nothing.",
)
_REFUSED = "SELECT count(*) FROM pg_temp.refused WHERE NOT is_in_force"
# Autovacuum cannot reach temporary tables.
_VACUUM = (
    "VACUUM pg_temp.counters, pg_temp.reservations, pg_temp.grants, pg_temp.changes,"
    " pg_temp.subscriptions, pg_temp.overrides"
)


async def simulate(
    database: Database, url: str, caller: Caller, catalog: Catalog, days: int, progress: Progress
) -> Report:
    """`url` is the database's, for a session of the simulation's own."""
    if not 1 <= days <= MAX_DAYS:
        raise Invalid("INVALID_DAYS", f"--days is {days}. Give a number from 1 to {MAX_DAYS}.")
    async with database.reading(caller) as tx:
        if not await tx.value("SELECT true FROM quotum.catalog"):
            raise no_catalog()
        now, wanted = tx.now, tx.now - timedelta(days=days)
        since = await tx.value(
            "SELECT greatest(dropped_before, :wanted) FROM quotum.ledger_positions", wanted=wanted
        )
        changes, obstacles = await preview(tx, catalog)
        outdated = sum((await count_outdated(tx)).values())

    async with open_sandbox(url) as sandbox:
        run, comparison = _Run(sandbox, since, progress), Comparison(sandbox.session, since, now)
        await run.copy_catalog()
        await sandbox.apply(catalog, caller, now)
        tenants = await run.copy_tenants(comparison, now)
        requests = await run.copy_usage()
        await run.replay("pg_temp.copied_tenants", is_in_force=False)
        await run.compare(comparison, now)
        refused = await sandbox.session.fetchval(_REFUSED)
        await run.replay_in_force(doubts_all=not changes or days > DAYS_KEPT_WHOLE)
        denied = await comparison.denied()

    either_way = refused - sum(each.count for each in denied)
    return Report(
        since,
        now,
        tenants,
        requests,
        obstacles,
        denied,
        either_way,
        sorted(comparison.over_limit, key=lambda each: each.limit - each.used),
        comparison.lost_features,
        comparison.changed_features,
        comparison.overage(),
        sorted(
            comparison.overage_by_tenant,
            key=lambda each: -abs(each.after_minor - each.before_minor),
        ),
        _unknowns(since > wanted, outdated, either_way),
    )


def _unknowns(is_cut_short: bool, outdated: int, either_way: int) -> list[str]:
    unknowns = list(_UNKNOWNS)
    if is_cut_short:
        unknowns.append("Retention has removed older usage, so the period is shorter than asked.")
    if outdated:
        unknowns.append(
            f"{outdated} subscription(s) hold an older version of their plan, and are treated as"
            " if `quotum catalog migrate` had moved them."
        )
    if either_way:
        unknowns.append(
            f"{either_way} use(s) are left out, since the catalog in force would deny them too."
            " They were allowed by an earlier catalog, or by a setting that has since changed."
            " The overage under this catalog lacks them."
        )
    return unknowns


@dataclass(frozen=True, slots=True)
class _Run:
    sandbox: Sandbox
    since: datetime
    progress: Progress

    @property
    def session(self) -> DriverConnection:
        return self.sandbox.session

    async def copy_catalog(self) -> None:
        await self.session.execute("SELECT pg_temp.set_clock($1)", self.since)
        async with self.session.transaction(isolation="repeatable_read"):
            await self.session.execute("SELECT pg_temp.copy_catalog()")

    async def copy_tenants(self, comparison: Comparison, now: datetime) -> int:
        async for ids in self._pages("Copying tenants", "quotum.tenants"):
            async with self.session.transaction(isolation="repeatable_read"):
                await self.session.execute(
                    "SELECT pg_temp.copy_tenants($1, $2, $3)", ids, self.since, now
                )
                await comparison.note_before(ids)
        return await self._count("pg_temp.copied_tenants")

    async def copy_usage(self) -> int:
        ((after, last),) = await self.session.fetch(
            "SELECT pg_temp.entry_before($1), coalesce(max(last_entry), 0)"
            " FROM pg_temp.copied_tenants",
            self.since,
        )
        with self.progress("Copying usage", max(last - after, 0)) as advance:
            for start in range(after, last, ENTRIES_AT_ONCE):
                through = min(start + ENTRIES_AT_ONCE, last)
                await self.session.execute(
                    "SELECT pg_temp.copy_usage($1, $2, $3)", start, through, self.since
                )
                advance(through - start)
        return await self._count("pg_temp.requests")

    async def replay(self, tenants: str, *, is_in_force: bool) -> None:
        # The default plan's newest version holds for all time.
        await self.session.execute(
            "UPDATE pg_temp.plan_versions SET created_at = '-infinity';"
            f" SET simulation.keeps_versions = {is_in_force}"
        )
        async for ids in self._pages("Preparing tenants", tenants):
            await self.session.execute("SELECT pg_temp.rewind($1, $2)", ids, self.since)

        ((reached, last),) = await self.session.fetch(
            "SELECT coalesce(min(id) - 1, 0), coalesce(max(id), 0) FROM pg_temp.requests"
        )
        activity = "Replaying on the catalog in force" if is_in_force else "Replaying"
        vacuumed = time.monotonic()
        with self.progress(activity, last - reached) as advance:
            while (after := reached) < last:
                reached = await self.session.fetchval(
                    "SELECT pg_temp.replay_after($1, $2)", after, is_in_force
                )
                advance(min(reached, last) - after)
                if time.monotonic() - vacuumed > SECONDS_BETWEEN_VACUUMS:
                    await self.session.execute(_VACUUM)
                    vacuumed = time.monotonic()

    async def compare(self, comparison: Comparison, now: datetime) -> None:
        await self.session.execute(
            "SELECT pg_temp.set_clock($1), pg_temp.catch_up('infinity')", now
        )
        async for ids in self._pages("Comparing", "pg_temp.tenants"):
            await comparison.compare(ids)

    async def replay_in_force(self, *, doubts_all: bool) -> None:
        """History is not known in full. What this denies too is not the new catalog's doing."""
        if await self.session.fetchval("SELECT pg_temp.find_doubtful_tenants($1)", doubts_all):
            await self.sandbox.empty()
            await self.copy_catalog()
            await self.replay("pg_temp.doubtful_tenants", is_in_force=True)

    async def _count(self, table: str) -> int:
        return int(await self.session.fetchval(f"SELECT count(*) FROM {table}"))

    async def _pages(self, activity: str, tenants: str) -> AsyncIterator[list[str]]:
        page = f"SELECT ARRAY(SELECT id FROM {tenants} WHERE id > $1 ORDER BY id LIMIT $2)"
        ids = [""]
        with self.progress(activity, await self._count(tenants)) as advance:
            while ids := await self.session.fetchval(page, ids[-1], TENANTS_AT_ONCE):
                yield ids
                advance(len(ids))
