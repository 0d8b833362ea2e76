"""Finds events by tenant, type, actor and time, newest first."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from quotum.accounts.events.log import COLUMNS
from quotum.accounts.events.model import EventType, LoggedEvent
from quotum.base import fields
from quotum.base.db.pages import Cursor, Page
from quotum.base.db.transactions import Transaction

_KEY = "key:"
_END = datetime(9000, 1, 1, tzinfo=UTC)


@dataclass(frozen=True, slots=True)
class EventFilter:
    tenant_id: str = ""
    types: Sequence[EventType] = ()
    actor: str = ""
    """As events name it, or a key's id or name."""
    since: datetime | None = None
    before: datetime | None = None


async def find_events(
    tx: Transaction, wanted: EventFilter, page_size: int, page_token: str
) -> Page[LoggedEvent]:
    """Across tenants, it reads at most a page of each type and actor."""
    cursor = Cursor(page_size, page_token, (wanted.before or _END, 0))
    actors = await _actors(tx, wanted) if wanted.actor else []
    since = "AND occurred_at >= :since" if wanted.since else ""
    if wanted.tenant_id or wanted == EventFilter():
        query = f"""
            SELECT {COLUMNS} FROM quotum.billing_events
            WHERE {"id < :id" if page_token else "true"} {since}
                {"AND occurred_at < :before" if wanted.before else ""}
                {"AND tenant_id = :tenant_id" if wanted.tenant_id else ""}
                {"AND type = ANY (:types)" if wanted.types else ""}
                {"AND actor || '' = ANY (:actors)" if actors else ""}
            ORDER BY id DESC LIMIT :limit
        """
    else:
        await tx.keep_to_indexes()
        query = f"""
            SELECT newest.* FROM unnest(CAST(:types AS text[])) AS kind,
                {"unnest(CAST(:actors AS text[])) AS who," if actors else ""}
                LATERAL (
                    SELECT {COLUMNS} FROM quotum.billing_events
                    WHERE type = kind AND {"actor = who" if actors else "isfinite(occurred_at)"}
                        AND (occurred_at, id) < (:occurred_at, :id) {since}
                    ORDER BY occurred_at DESC, id DESC LIMIT :limit
                ) AS newest
            ORDER BY occurred_at DESC, id DESC LIMIT :limit
        """
    rows = await tx.rows(
        query,
        tenant_id=fields.line("tenant_id", wanted.tenant_id),
        types=list(wanted.types or EventType),
        actors=actors,
        since=wanted.since,
        before=wanted.before,
        occurred_at=cursor.after[0],
        id=cursor.after[1],
        limit=cursor.limit,
    )
    return cursor.page([LoggedEvent(**row) for row in rows], lambda e: (e.occurred_at, e.id))


async def key_names(tx: Transaction, actors: Collection[str]) -> dict[str, str]:
    """By actor. Events hold only a key's id, since its name may be a person's."""
    rows = await tx.rows(
        "SELECT id, name FROM quotum.api_keys WHERE id = ANY (:ids) AND name <> ''",
        ids=[each.removeprefix(_KEY) for each in actors if each.startswith(_KEY)],
    )
    return {_KEY + row["id"]: row["name"] for row in rows}


async def _actors(tx: Transaction, wanted: EventFilter) -> list[str]:
    """There may be a key for every tenant, so a bound key's name counts only in its own tenant."""
    ids = await tx.values(
        """
        SELECT id FROM quotum.api_keys
        WHERE id = :actor
            OR (tenant_id IS NULL OR tenant_id = :tenant_id) AND lower(name) = lower(:actor)
        """,
        actor=fields.line("actor", wanted.actor, fields.MAX_TEXT_LENGTH),
        tenant_id=fields.line("tenant_id", wanted.tenant_id),
    )
    return list({wanted.actor, *(_KEY + each for each in ids)})
