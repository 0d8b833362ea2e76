"""Adds jobs, lists them, and sets finished ones going again."""

from collections.abc import Mapping, Sequence
from dataclasses import fields as columns_of
from typing import Any

from pydantic_core import to_json
from sqlalchemy import RowMapping

from quotum.base import fields
from quotum.base.db.pages import Cursor, Page
from quotum.base.db.transactions import Transaction
from quotum.base.errors import NotFound
from quotum.base.outbox.model import DELIVERIES, Attempt, Job, Kind, Status

COLUMNS = ", ".join(f"outbox.{each.name}" for each in columns_of(Job))

_START_AGAIN = """
    UPDATE quotum.outbox SET status = 'pending', failures = 0, due_at = :now, finished_at = NULL,
        subject = NULL
"""


async def add(
    tx: Transaction, kind: Kind, queue: str, jobs: Sequence[tuple[str, Mapping[str, object]]]
) -> list[str]:
    """Takes the tenant and payload of each, and returns their ids."""
    return await tx.values(
        """
        INSERT INTO quotum.outbox (tenant_id, kind, queue, payload, created_at, due_at)
        SELECT job ->> 0, :kind, :queue, job -> 1, :now, :now
        FROM jsonb_array_elements(:jobs) AS job
        RETURNING id
        """,
        kind=kind,
        queue=queue,
        jobs=to_json(jobs).decode(),
        now=tx.now,
    )


async def add_once(
    tx: Transaction, kind: Kind, queue: str, subject: str, payload: Mapping[str, object]
) -> None:
    """Joins the subject's pending job, if it has one. One that is running will run again."""
    await tx.execute(
        """
        INSERT INTO quotum.outbox (tenant_id, kind, queue, subject, payload, created_at, due_at)
        VALUES ('', :kind, :queue, :subject, :payload, :now, :now)
        ON CONFLICT (queue, subject) WHERE status = 'pending' AND subject IS NOT NULL
        DO UPDATE SET is_wanted_again = true, failures = 0, due_at = :now
        """,
        kind=kind,
        queue=queue,
        subject=subject,
        payload=to_json(payload).decode(),
        now=tx.now,
    )


async def get_job(tx: Transaction, job_id: str) -> Job:
    row = await tx.row(
        f"SELECT {COLUMNS} FROM quotum.outbox WHERE id = :id",
        id=fields.identifier("delivery_id", job_id),
    )
    if row is None:
        raise NotFound("DELIVERY_NOT_FOUND", f"There is no delivery {job_id!r}.")
    return job_of(row)


async def attempts_of(tx: Transaction, job_id: str) -> list[Attempt]:
    rows = await tx.rows(
        """
        SELECT number, attempted_at, duration_ms, status_code, detail
        FROM quotum.attempts WHERE job_id = :id ORDER BY number
        """,
        id=job_id,
    )
    return [Attempt(**row) for row in rows]


async def list_deliveries(
    tx: Transaction,
    endpoint_id: str,
    tenant_id: str,
    status: Status | None,
    page_size: int,
    page_token: str,
    every_job: bool = False,
) -> Page[Job]:
    """Newest first. Unless `every_job`, work for a gateway is listed only after trouble."""
    cursor = Cursor(page_size, page_token, 2**63 - 1)
    rows = await tx.rows(
        f"""
        SELECT {COLUMNS} FROM quotum.outbox
        WHERE sequence < :after
            {"" if every_job else "AND (kind = ANY (:deliveries) OR failures > 0)"}
            {"AND queue = :queue" if endpoint_id else ""}
            {"AND tenant_id = :tenant_id" if tenant_id else ""}
            {f"AND status = '{status}'" if status else ""}
        ORDER BY sequence DESC LIMIT :limit
        """,
        deliveries=DELIVERIES,
        queue=fields.line("endpoint_id", endpoint_id),
        tenant_id=fields.line("tenant_id", tenant_id),
        after=cursor.after,
        limit=cursor.limit,
    )
    return cursor.page([job_of(row) for row in rows], lambda job: job.sequence)


async def replay(tx: Transaction, job_id: str) -> Job:
    """It keeps its id, so a receiver that has it already can tell."""
    if (await get_job(tx, job_id)).status is Status.PENDING:
        await tx.execute(
            "UPDATE quotum.outbox SET due_at = least(due_at, :now) WHERE id = :id",
            id=job_id,
            now=tx.now,
        )
    else:
        await tx.execute(
            f"{_START_AGAIN} WHERE id = :id AND status <> 'pending'", id=job_id, now=tx.now
        )
    return await get_job(tx, job_id)


async def replay_failed(tx: Transaction, endpoint_id: str) -> int:
    replayed = await tx.execute(
        f"{_START_AGAIN} WHERE status = 'failed' AND :queue IN ('', queue)",
        queue=fields.line("endpoint_id", endpoint_id),
        now=tx.now,
    )
    return replayed.rowcount


async def measure(tx: Transaction) -> dict[str, Mapping[Any, Any]]:
    """The `depth`, `age_seconds` and `failed` of each kind that has any."""
    rows = await tx.rows(
        """
        SELECT kind, count(due_at) AS depth, count(*) - count(due_at) AS failed,
            greatest(date_part('epoch', CAST(:now AS timestamptz) - min(due_at)), 0) AS age_seconds
        FROM (
            SELECT kind, due_at FROM quotum.outbox WHERE status = 'pending'
            UNION ALL SELECT kind, NULL FROM quotum.outbox WHERE status = 'failed'
        ) AS unfinished
        GROUP BY kind
        """,
        now=tx.now,
    )
    return {row["kind"]: row for row in rows}


def job_of(row: RowMapping) -> Job:
    typed: dict[str, Any] = {"kind": Kind(row["kind"]), "status": Status(row["status"])}
    return Job(**{**row, **typed})
