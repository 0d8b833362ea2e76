"""Takes a sweep through the subscriptions that are due for it, a few at a time."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from functools import partial
from typing import NamedTuple

from sqlalchemy import RowMapping

from quotum.base.db.transactions import Transaction
from quotum.base.repeating import surviving
from quotum.base.sweeps import runs
from quotum.base.sweeps.progress import Progress
from quotum.plans.subscriptions import store
from quotum.plans.subscriptions.changes import Change
from quotum.plans.subscriptions.model import Subscription

SCAN_ROWS = 2000
# Decisions for a batch's tenants wait until it commits.
BATCH_ROWS = 100
# A batch that waits for one gate holds others, so it soon gives up and goes one by one.
BATCH_PATIENCE_SECONDS = 0.5

Key = tuple[str, str]


class Duty(NamedTuple):
    is_due: str
    """SQL, about the subscription `held` at `:now`. It is asked again once the gate is held."""
    act: Callable[[Transaction, list[Subscription]], Awaitable[int]]
    """Returns how many it changed."""


async def record_deadlines(tx: Transaction, due: list[Subscription]) -> int:
    changes = [Change.caught_up(stored, tx.now) for stored in due]
    await store.save(tx, *changes)
    return sum(bool(change.events) for change in changes)


def passed_deadlines(among: str) -> Duty:
    """Writes down what the clock has already made true."""
    return Duty(
        f"{among} AND held.ended_at IS NULL AND quotum.has_passed_deadline(held, :now)",
        record_deadlines,
    )


async def carry_out(progress: Progress, duty: Duty) -> None:
    async for due in _scan(progress, duty):
        for start in range(0, len(due), BATCH_ROWS):
            await progress.work_through(
                due[start : start + BATCH_ROWS],
                partial(_settle, progress, duty),
                lambda key: f"Subscription {key[1]} of tenant {key[0]!r}:",
            )


async def _scan(progress: Progress, duty: Duty) -> AsyncIterator[list[Key]]:
    """Each query reads a bounded run of the table, however few of its rows are due."""
    after: Key = ("", "")
    while True:
        with surviving("scan subscriptions", after=after) as trouble:
            rows = await _read_run(progress, duty.is_due, after)
        if trouble:
            # One row can fail the query. The batches ask again, and halving finds it.
            rows = await _read_run(progress, "true", after)
        yield [(row["tenant_id"], row["id"]) for row in rows if row["is_due"]]
        if len(rows) < SCAN_ROWS:
            return
        after = rows[-1]["tenant_id"], rows[-1]["id"]


async def _read_run(progress: Progress, is_due: str, after: Key) -> Sequence[RowMapping]:
    async with progress.database.reading(progress.caller) as tx:
        await tx.keep_to_indexes()
        return await tx.rows(
            f"""
            SELECT tenant_id, id, {is_due} AS is_due FROM quotum.subscriptions AS held
            WHERE (tenant_id, id) > (:tenant_id, :id) ORDER BY tenant_id, id LIMIT {SCAN_ROWS}
            """,
            tenant_id=after[0],
            id=after[1],
            now=tx.now,
        )


async def _settle(progress: Progress, duty: Duty, keys: Sequence[Key]) -> None:
    async with progress.database.writing(progress.caller) as tx:
        await tx.keep_to_indexes()
        if len(keys) > 1:
            await tx.wait_for_locks_at_most(BATCH_PATIENCE_SECONDS)
        tx = await tx.with_gates({tenant_id for tenant_id, _ in keys})
        due = await store.stored_if(tx, [held_id for _, held_id in keys], duty.is_due)
        changed = await duty.act(tx, due) if due else 0
        await runs.count(tx, progress.run, len(due), changed)
