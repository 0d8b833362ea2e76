"""Lets an admin give up on a parked event."""

from quotum.accounts.events import log
from quotum.accounts.events.model import Event, EventType
from quotum.base import fields
from quotum.base.db.transactions import Transaction
from quotum.base.errors import Invalid, NotFound, Refused
from quotum.billing.gateways import inbox
from quotum.billing.gateways.states import Outcome
from quotum.plans.subscriptions.model import Gateway

# A fetch's id holds that of its subscription, and more.
MAX_EVENT_ID_LENGTH = 300


async def get_event(tx: Transaction, gateway: Gateway, event_id: str) -> inbox.StoredEvent:
    stored = await inbox.find(tx, gateway, fields.line("id", event_id, MAX_EVENT_ID_LENGTH))
    if stored is None:
        raise NotFound("GATEWAY_EVENT_NOT_FOUND", f"{gateway.title()} sent no event {event_id!r}.")
    return stored


async def dismiss(tx: Transaction, gateway: Gateway, event_id: str, reason: str) -> None:
    """The event stays in its subscription's history, so rights are what they would have been."""
    if not fields.note("reason", reason).strip():
        raise Invalid("INVALID_FIELD", "reason is required. Say why the event does not matter.")
    stored = await get_event(tx, gateway, event_id)
    event = stored.event
    await inbox.take_turn(tx, gateway, event.subject)
    if not await inbox.is_parked(tx, event):
        raise Refused("EVENT_NOT_PARKED", "The event is not parked, so there is nothing to do.")
    await inbox.record_verdicts(tx, gateway, stored.tenant_id, {event_id: Outcome.IGNORED})
    data = {"gateway": gateway, "event_id": event_id, "parked_for": stored.parked_for}
    kind = EventType.GATEWAY_EVENT_DISMISSED
    await log.append(tx, Event(kind, stored.tenant_id, reason=reason, data=data))
