"""Appends to the log and reads it."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime

from quotum.accounts.events.model import Event, EventType, LoggedEvent
from quotum.base import fields
from quotum.base.db.pages import Cursor, Page
from quotum.base.db.transactions import Transaction
from quotum.base.errors import Invalid

COLUMNS = ", ".join(LoggedEvent.__dataclass_fields__)


async def append(tx: Transaction, *events: Event) -> None:
    if not events:
        return
    rows = [
        {
            "tenant_id": event.tenant_id,
            "type": event.type,
            "subscription_id": event.subscription_id,
            "from_status": event.from_status,
            "to_status": event.to_status,
            "reason": event.reason,
            "data": event.data,
            "actor": event.actor or tx.caller.actor,
        }
        for event in events
    ]
    await tx.execute(
        f"""
        INSERT INTO quotum.billing_events ({", ".join(rows[0])}, correlation_id, occurred_at)
        SELECT {", ".join(rows[0])}, :correlation_id, :now
        FROM json_populate_recordset(NULL::quotum.billing_events, :rows)
        """,
        rows=json.dumps(rows, default=_as_text),
        correlation_id=tx.caller.correlation_id,
        now=tx.now,
    )


async def append_once(tx: Transaction, event: Event) -> None:
    """Unless the tenant has one of that type with that data. This reads all the tenant's events."""
    if not await tx.value(
        """
        SELECT true FROM quotum.billing_events
        WHERE (tenant_id, type) = (:tenant_id, :type) AND data = CAST(:data AS jsonb) LIMIT 1
        """,
        tenant_id=event.tenant_id,
        type=event.type,
        data=json.dumps(event.data, default=_as_text),
    ):
        await append(tx, event)


def _as_text(value: object) -> str:
    if isinstance(value, datetime):
        return value.astimezone(UTC).isoformat().replace("+00:00", "Z")
    return str(value)


def require_known(field: str, types: Sequence[str]) -> None:
    for name in types:
        if fields.identifier(field, name) not in EventType.__members__.values():
            raise Invalid(
                "UNKNOWN_EVENT_TYPE",
                f"There is no event type {name!r}.{fields.suggestion(name, map(str, EventType))}",
            )


async def list_events(
    tx: Transaction,
    tenant_id: str,
    types: Sequence[str],
    newest_first: bool,
    page_size: int,
    page_token: str,
) -> Page[LoggedEvent]:
    require_known("types", types)
    cursor = Cursor(page_size, page_token, 2**63 - 1 if newest_first else 0)
    rows = await tx.rows(
        f"""
        SELECT {COLUMNS} FROM quotum.billing_events
        WHERE id {"<" if newest_first else ">"} :after
            {"AND tenant_id = :tenant_id" if tenant_id else ""}
            {"AND type = ANY (:types)" if types else ""}
        ORDER BY id {"DESC" if newest_first else ""} LIMIT :limit
        """,
        tenant_id=tenant_id,
        types=list(types),
        after=cursor.after,
        limit=cursor.limit,
    )
    return cursor.page([LoggedEvent(**row) for row in rows], lambda event: event.id)
