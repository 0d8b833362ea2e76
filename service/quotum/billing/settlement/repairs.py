"""What a person can do about a batch: have it sent again, or void it."""

from quotum.accounts.events.model import EventType
from quotum.base import fields
from quotum.base.db.transactions import Transaction
from quotum.base.errors import Refused
from quotum.base.outbox import store as outbox
from quotum.base.outbox.model import Kind
from quotum.billing.settlement import store
from quotum.billing.settlement.model import (
    MAX_DIGITS,
    OLDEST_ACCEPTED,
    STRIPE_REMEMBERS,
    Batch,
    State,
)
from quotum.billing.settlement.payers import PRESENT_CUSTOMER

_AT_STRIPE = (State.UNKNOWN, State.HELD, State.SETTLED)
_HAS_INVOICE_FAULT = (
    "SELECT quotum.invoice_fault(batch) FROM quotum.cost_batches AS batch WHERE id = :id"
)


async def retry(tx: Transaction, batch_id: str, reason: str) -> Batch:
    """The next sweep sends it."""
    fields.note("reason", reason)
    batch = await store.get_batch(tx, batch_id, lock=True)
    if batch.state in (State.PENDING, State.UNKNOWN):
        return batch
    if batch.state not in (State.WAITING, State.HELD, State.FAILED, State.VOIDED):
        raise Refused("NOT_RETRYABLE", f"The batch is {batch.state}, so it is not sent again.")
    if batch.reason == "billed_by_hand":
        raise Refused("NOT_RETRYABLE", "The batch was billed by hand, so it is not sent again.")
    if batch.reason == "too_large" or abs(batch.value) >= 10**MAX_DIGITS:
        raise Refused(
            "VALUE_TOO_LARGE",
            f"Stripe takes at most {MAX_DIGITS} digits. Invoice what is really owed by hand, and"
            " void the batch.",
        )
    if batch.stamped_at <= tx.now - OLDEST_ACCEPTED:
        raise Refused(
            "USAGE_TOO_OLD",
            "Stripe takes no usage older than 35 days. Invoice it by hand, and void the batch.",
        )
    if batch.state is State.HELD and batch.reason == "not_compared":
        raise Refused(
            "NOT_COMPARED",
            "Stripe may have it, and could count it twice. Wait until a settlement sweep has"
            " compared it with Stripe's summary.",
        )
    if batch.reason == "written_off" or batch.state is State.HELD:
        customer, reissues = "customer_id", "reissues"  # Stripe may still know it for a duplicate.
    else:
        customer, reissues = PRESENT_CUSTOMER, f"reissues + {int(bool(batch.first_sent_at))}"
    changed = await store.change(
        tx,
        f"""
        state = 'pending', reason = '', detail = '', customer_id = {customer},
        reissues = {reissues}, identifier = quotum.batch_identifier(window_reference, {reissues}),
        first_sent_at = NULL, settled_at = NULL, external_reference = '', is_late = false
        """,
        f"id = :id AND {customer} <> ''",
        EventType.COST_BATCH_RETRIED,
        why=reason,
        id=batch.id,
    )
    if not changed:
        raise Refused(
            "NO_STRIPE_CUSTOMER", "Give its tenant a stripe_customer_id, with UpdateTenant."
        )
    return changed[0]


async def void(tx: Transaction, batch_id: str, reason: str) -> Batch:
    """One that Stripe may have is `voiding` until a worker has cancelled it there."""
    fields.reason(reason)
    batch = await store.get_batch(tx, batch_id, lock=True)
    if batch.state in (State.VOIDING, State.VOIDED):
        return batch
    if batch.state in _AT_STRIPE and can_be_cancelled(tx, batch):
        job = {"cost_batch_id": batch.id, "reason": reason}
        await outbox.add(tx, Kind.VOID, Kind.VOID, [(batch.tenant_id, job)])
        (batch,) = await store.change(
            tx,
            "state = 'voiding', state_before_void = state",
            "id = :id",
            EventType.COST_BATCH_VOID_REQUESTED,
            why=reason,
            id=batch.id,
        )
        return batch
    cause = await _cause_of_void(tx, batch)
    return (await mark_voided(tx, "id = :id", batch.id, cause, reason))[0]


async def effect_of_void(tx: Transaction, batch: Batch) -> str | None:
    """The reason that a void would leave on the batch now, if it would do anything."""
    if batch.state in (State.VOIDING, State.VOIDED):
        return None
    if batch.state in _AT_STRIPE and can_be_cancelled(tx, batch):
        return "canceled"
    try:
        return await _cause_of_void(tx, batch)
    except Refused:
        return None


async def _cause_of_void(tx: Transaction, batch: Batch) -> str:
    """For one that cannot be cancelled at Stripe."""
    if await tx.value(_HAS_INVOICE_FAULT, id=batch.id):
        return "billed_by_hand"
    if batch.state is State.UNBILLED:
        raise Refused("NOTHING_TO_VOID", "The batch is unbilled, so it is never sent.")
    if batch.state is State.SETTLED:
        raise Refused(
            "TOO_LATE_TO_VOID",
            "Stripe cancels an event only within 24 hours. Refund the usage, or credit it there.",
        )
    return "written_off" if batch.state in _AT_STRIPE and batch.last_sent_at else "never_counted"


def can_be_cancelled(tx: Transaction, batch: Batch) -> bool:
    return batch.last_sent_at is not None and tx.now < batch.last_sent_at + STRIPE_REMEMBERS


async def mark_voided(
    tx: Transaction, condition: str, batch_id: str, cause: str, reason: str
) -> list[Batch]:
    voided = await store.change(
        tx,
        "state = 'voided', state_before_void = NULL, reason = :cause, detail = ''",
        condition,
        EventType.COST_BATCH_VOIDED,
        why=reason,
        id=batch_id,
        cause=cause,
    )
    await store.add_to_totals(tx, voided=len(voided))
    return voided
