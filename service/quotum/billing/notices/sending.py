"""Notes that a notice was given, with its billing event and its e-mail."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from pydantic_core import to_json

from quotum.accounts.events import log
from quotum.accounts.events.model import Event, EventType
from quotum.base.db.transactions import Transaction
from quotum.base.outbox import store as outbox
from quotum.base.outbox.model import Kind
from quotum.plans.subscriptions.model import Subscription


@dataclass(frozen=True, slots=True)
class Notice:
    held: Subscription
    about: datetime | None
    data: Mapping[str, object]
    day: int = 0
    renewed_by: str | None = None


async def note(tx: Transaction, kind: str, notices: Sequence[Notice]) -> None:
    rows = [
        {
            "tenant_id": each.held.tenant_id,
            "subscription_id": each.held.id,
            "kind": kind,
            "about": each.about,
            "day": each.day,
            "renewed_by": each.renewed_by,
            "noted_at": tx.now,
        }
        for each in notices
    ]
    await tx.execute(
        "INSERT INTO quotum.notices"
        " SELECT * FROM json_populate_recordset(NULL::quotum.notices, :rows)",
        rows=to_json(rows).decode(),
    )


async def announce(tx: Transaction, kind: EventType, reason: str, notices: Sequence[Notice]) -> int:
    """The webhook follows from the event. It and the e-mail are separate jobs, and fail apart."""
    events, mails = [], []
    for notice in notices:
        held, data = notice.held, {"plan": notice.held.plan, **notice.data}
        events.append(Event(kind, held.tenant_id, held.id, held.status, held.status, reason, data))
        mails.append((held.tenant_id, {"type": kind, "subscription_id": held.id, "data": data}))
    await log.append(tx, *events)
    if await tx.value("SELECT send_emails FROM quotum.catalog"):
        await outbox.add(tx, Kind.MAIL, Kind.MAIL, mails)
    return len(notices)
