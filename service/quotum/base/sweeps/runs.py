"""The record of each run. It is the truth: a message in Redis only names a run to take up."""

from collections.abc import Collection
from dataclasses import dataclass, fields
from datetime import datetime
from enum import StrEnum, auto
from typing import Any

from sqlalchemy import RowMapping

from quotum.base.db.transactions import Transaction
from quotum.base.ids import new_id
from quotum.base.sweeps.schedule import Sweep

MESSAGE_LOST_AFTER_SECONDS = 3
LEASE_SECONDS = 10
MAX_STARTS = 5


class RunStatus(StrEnum):
    QUEUED = auto()
    RUNNING = auto()
    SUCCEEDED = auto()
    FAILED = auto()


@dataclass(frozen=True, slots=True)
class Run:
    id: str
    sweep: str
    status: RunStatus
    queued_at: datetime
    started_at: datetime | None
    ended_at: datetime | None
    starts: int
    selected: int
    changed: int
    failed: int
    findings: list[str]
    error: str


_COLUMNS = ", ".join(each.name for each in fields(Run))
_MESSAGE_END = f"clock_timestamp() + interval '{MESSAGE_LOST_AFTER_SECONDS} seconds'"
_LEASE_END = f"clock_timestamp() + interval '{LEASE_SECONDS} seconds'"
_IS_OURS = "id = :id AND starts = :starts AND status = 'running'"


async def request(tx: Transaction, sweep: Sweep) -> str:
    """Joins a run that is still queued, so that runs do not pile up while no worker does."""
    queued = await tx.value(
        "SELECT id FROM quotum.sweep_runs"
        " WHERE sweep = :sweep AND ended_at IS NULL AND status = 'queued' LIMIT 1",
        sweep=sweep,
    )
    run_id: str = queued or await tx.value(
        f"""
        INSERT INTO quotum.sweep_runs (id, sweep, leased_until) VALUES (:id, :sweep, {_MESSAGE_END})
        RETURNING id
        """,
        id=new_id("run"),
        sweep=sweep,
    )
    return run_id


async def last_requests(tx: Transaction) -> dict[str, datetime]:
    rows = await tx.rows("SELECT sweep, max(queued_at) FROM quotum.sweep_runs GROUP BY sweep")
    return {row["sweep"]: row["max"] for row in rows}


async def _give_up(tx: Transaction, run_id: str, error: str) -> None:
    await tx.execute(
        """
        UPDATE quotum.sweep_runs SET status = 'failed', ended_at = clock_timestamp(), error = :error
        WHERE id = :id AND status = 'queued'
        """,
        id=run_id,
        error=error,
    )


async def requeue_lost(tx: Transaction) -> list[str]:
    """The runs whose message or worker is gone, which need a new message."""
    lost = await tx.rows(
        f"""
        UPDATE quotum.sweep_runs SET status = 'queued', leased_until = {_MESSAGE_END}
        WHERE id = ANY (ARRAY(
            SELECT id FROM quotum.sweep_runs
            WHERE sweep = ANY (:sweeps) AND ended_at IS NULL AND leased_until < clock_timestamp()
            FOR NO KEY UPDATE SKIP LOCKED
        ))
        RETURNING id, starts
        """,
        sweeps=list(Sweep),
    )
    for row in lost:
        if row["starts"] >= MAX_STARTS:
            await _give_up(tx, row["id"], f"{MAX_STARTS} workers stopped while running it.")
    return [row["id"] for row in lost if row["starts"] < MAX_STARTS]


async def take_up(tx: Transaction, run_id: str) -> Run | None:
    row = await tx.row(
        f"""
        UPDATE quotum.sweep_runs SET status = 'running', starts = starts + 1,
            started_at = coalesce(started_at, clock_timestamp()), leased_until = {_LEASE_END}
        WHERE id = :id AND status = 'queued' AND sweep = ANY (:sweeps)
        RETURNING {_COLUMNS}
        """,
        id=run_id,
        sweeps=list(Sweep),
    )
    return None if row is None else _run(row)


async def renew(tx: Transaction, run: Run) -> None:
    await _update(tx, run, f"leased_until = {_LEASE_END}")


async def hand_back(tx: Transaction, run: Run) -> None:
    await _update(tx, run, "status = 'queued', leased_until = clock_timestamp()")


async def count(tx: Transaction, run: Run, selected: int, changed: int, failed: int = 0) -> None:
    await tx.execute(
        """
        UPDATE quotum.sweep_runs
        SET selected = selected + :selected, changed = changed + :changed, failed = failed + :failed
        WHERE id = :id
        """,
        id=run.id,
        selected=selected,
        changed=changed,
        failed=failed,
    )


async def finish(tx: Transaction, run: Run, findings: Collection[str], error: str) -> None:
    await _update(
        tx,
        run,
        "status = :status, ended_at = clock_timestamp(), findings = :findings, error = :error",
        status=RunStatus.FAILED if error else RunStatus.SUCCEEDED,
        findings=list(findings),
        error=error,
    )


async def get_run(tx: Transaction, run_id: str) -> tuple[Run, bool]:
    """Also says whether a worker has it in hand."""
    (row,) = await tx.rows(
        f"""
        SELECT {_COLUMNS}, status = 'running' AND leased_until > clock_timestamp() AS is_held
        FROM quotum.sweep_runs WHERE id = :id
        """,
        id=run_id,
    )
    return _run(row), row["is_held"]


async def latest(tx: Transaction, sweep: Sweep, *, succeeded: bool = False) -> Run | None:
    """The last to have ended."""
    row = await tx.row(
        f"""
        SELECT {_COLUMNS} FROM quotum.sweep_runs
        WHERE sweep = :sweep AND ended_at IS NOT NULL AND (status = 'succeeded' OR NOT :succeeded)
        ORDER BY ended_at DESC LIMIT 1
        """,
        sweep=sweep,
        succeeded=succeeded,
    )
    return None if row is None else _run(row)


async def _update(tx: Transaction, run: Run, assignments: str, **values: object) -> None:
    await tx.execute(
        f"UPDATE quotum.sweep_runs SET {assignments} WHERE {_IS_OURS}",
        id=run.id,
        starts=run.starts,
        **values,
    )


def _run(row: RowMapping) -> Run:
    values: dict[str, Any] = {each.name: row[each.name] for each in fields(Run)}
    values["status"] = RunStatus(row["status"])
    return Run(**values)
