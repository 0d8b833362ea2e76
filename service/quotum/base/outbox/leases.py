"""Hands due jobs to one worker at a time, and records what came of them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from pydantic_core import to_json

from quotum.base.db.transactions import Transaction
from quotum.base.outbox.model import DELIVERIES, MAX_ATTEMPTS, Job, Result, Status, wait_seconds
from quotum.base.outbox.store import COLUMNS, job_of

LEASE_SECONDS = 10

_LEASE_END = f"clock_timestamp() + interval '{LEASE_SECONDS} seconds'"


@dataclass(frozen=True, slots=True)
class Finished:
    job: Job
    result: Result
    attempted_at: datetime
    duration_ms: int

    @property
    def status(self) -> Status:
        is_last = self.job.failures + 1 >= MAX_ATTEMPTS
        return (
            Status.FAILED
            if self.result.status is Status.PENDING and is_last
            else self.result.status
        )


async def due_queues(tx: Transaction) -> list[tuple[str, str]]:
    """Each with the kind of its jobs. It reads one index entry for a queue, however long."""
    rows = await tx.rows(
        """
        WITH RECURSIVE heads AS (
            SELECT '' COLLATE "C" AS queue, '' AS kind, CAST(NULL AS timestamptz) AS due_at
            UNION ALL
            SELECT next.* FROM heads, LATERAL (
                SELECT queue, kind, due_at FROM quotum.outbox
                WHERE status = 'pending' AND queue > heads.queue
                ORDER BY queue, due_at LIMIT 1
            ) AS next
        )
        SELECT queue, kind FROM heads WHERE due_at <= :now
        """,
        now=tx.now,
    )
    return [(row["queue"], row["kind"]) for row in rows]


async def claim(
    tx: Transaction, worker: str, queue: str, count: int, besides: Collection[str]
) -> list[Job]:
    rows = await tx.rows(
        f"""
        UPDATE quotum.outbox
        SET leased_by = :worker, leased_until = {_LEASE_END}, is_wanted_again = false
        WHERE id = ANY (ARRAY(
            SELECT id FROM quotum.outbox
            WHERE status = 'pending' AND queue = :queue AND due_at <= :now AND id <> ALL (:besides)
                AND (leased_until IS NULL OR leased_until < clock_timestamp())
            ORDER BY due_at, sequence LIMIT :count
            FOR NO KEY UPDATE SKIP LOCKED
        ))
        RETURNING {COLUMNS}
        """,
        worker=worker,
        queue=queue,
        count=count,
        besides=list(besides),
        now=tx.now,
    )
    return [job_of(row) for row in rows]


async def renew(tx: Transaction, worker: str, job_ids: Collection[str]) -> None:
    await tx.execute(
        f"""
        UPDATE quotum.outbox SET leased_until = {_LEASE_END}
        WHERE id = ANY (ARRAY(
            SELECT id FROM quotum.outbox WHERE id = ANY (:ids) AND leased_by = :worker
            FOR NO KEY UPDATE SKIP LOCKED
        ))
        """,
        ids=list(job_ids),
        worker=worker,
    )


async def record(tx: Transaction, worker: str, finished: Sequence[Finished]) -> None:
    """A worker that has lost its lease records nothing."""
    ids = [each.job.id for each in finished]
    await tx.execute(
        """
        WITH recorded AS (
            UPDATE quotum.outbox SET
                status = CASE WHEN is_wanted_again THEN 'pending' ELSE told.status END,
                finished_at = CASE
                    WHEN NOT is_wanted_again AND told.status <> 'pending'
                    THEN CAST(:now AS timestamptz)
                END,
                due_at = CASE WHEN is_wanted_again THEN due_at ELSE told.retry_at END,
                attempts = attempts + CAST(told.status <> 'dropped' AS integer),
                failures = failures + CAST(told.status IN ('pending', 'failed') AS integer),
                detail = told.detail,
                leased_by = NULL,
                leased_until = NULL
            FROM json_to_recordset(:told) AS told (
                job_id text, status text, retry_at timestamptz, attempted_at timestamptz,
                duration_ms integer, status_code integer, detail text
            )
            WHERE id = ANY (:ids) AND id = told.job_id AND leased_by = :worker
            RETURNING told.*, attempts
        )
        INSERT INTO quotum.attempts
        SELECT job_id, attempts, attempted_at, duration_ms, status_code, detail
        FROM recorded WHERE status <> 'dropped'
        """,
        told=to_json([_told(each) for each in finished]).decode(),
        ids=ids,
        worker=worker,
        now=tx.now,
    )
    if finished[0].job.kind not in DELIVERIES:
        await tx.execute(
            "DELETE FROM quotum.outbox"
            " WHERE id = ANY (:ids) AND status IN ('delivered', 'dropped')",
            ids=ids,
        )


def _told(finished: Finished) -> dict[str, object]:
    wait = timedelta(seconds=wait_seconds(finished.job.failures + 1))
    return {
        "job_id": finished.job.id,
        "status": finished.status,
        "retry_at": finished.attempted_at + wait,
        "attempted_at": finished.attempted_at,
        "duration_ms": finished.duration_ms,
        "status_code": finished.result.status_code,
        "detail": finished.result.detail,
    }
