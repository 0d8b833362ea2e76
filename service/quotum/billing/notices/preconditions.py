"""Asked before every attempt at a delivery: a retry may come hours after the notice."""

from datetime import datetime

from quotum.accounts.events.model import EventType
from quotum.base.db.transactions import Transaction
from quotum.base.outbox.model import Job

ALERTS = (EventType.QUOTA_THRESHOLD_REACHED, EventType.QUOTA_LOW, EventType.QUOTA_DENIED)

# What must still be so, and what has happened if it is not.
_PRECONDITIONS: dict[str, tuple[str, str]] = {
    EventType.MEMBERSHIP_EXPIRED: (
        "quotum.renewal_of(held, :now) IS NULL",
        "The membership was renewed.",
    ),
    EventType.TRIAL_WARNING_SENT: (
        "status = 'trialing' AND trial_ends_at > :now AND quotum.grants_at(held, :now)"
        " AND trial_ends_at = CAST(:told AS timestamptz)",
        "The trial has ended, or was extended.",
    ),
    EventType.DUNNING_NOTICE_SENT: (
        # Arrears that began later are new ones, with a deadline of their own.
        "status = 'past_due' AND quotum.grants_at(held, :now)"
        " AND past_due_since <= CAST(:told AS timestamptz) AND NOT EXISTS ("
        "    SELECT FROM quotum.notices WHERE (tenant_id, subscription_id) = (held.tenant_id, id)"
        "        AND kind = 'dunning' AND noted_at > :noted_at"
        ")",
        "The payment was made, grace is over, or a later reminder took its place.",
    ),
}
# One notice stood for them all, so it holds while any of them is left.
_ENDED_TOGETHER = """
    SELECT subscription_id FROM quotum.notices
    WHERE (tenant_id, kind, noted_at) = (:tenant_id, 'membership_expiry', :noted_at)
        AND renewed_by IS NULL
"""


async def objection_to_mail(tx: Transaction, job: Job) -> str:
    """Empty if it should go out."""
    if job.payload["type"] in ALERTS:
        end = job.payload["data"].get("window_end")
        return "The window has ended." if end and datetime.fromisoformat(end) <= tx.now else ""
    condition, otherwise = _PRECONDITIONS[job.payload["type"]]
    data = job.payload["data"]
    told = data.get("trial_ends_at") or data.get("past_due_since")
    holds = await tx.value(
        f"""
        SELECT coalesce({condition}, false) FROM quotum.subscriptions AS held
        WHERE tenant_id = :tenant_id AND (id = :id OR :is_expiry AND id IN ({_ENDED_TOGETHER}))
        ORDER BY id <> :id LIMIT 1
        """,
        tenant_id=job.tenant_id,
        id=job.payload["subscription_id"],
        told=told and datetime.fromisoformat(told),
        is_expiry=job.payload["type"] == EventType.MEMBERSHIP_EXPIRED,
        noted_at=job.created_at,
        now=tx.now,
    )
    if holds is None:
        return "The subscription was deleted."
    return "" if holds else otherwise


async def objection_to_webhook(tx: Transaction, job: Job) -> str:
    """Other webhooks tell of what happened. A partner acts on this one without asking back."""
    is_guarded = job.payload["type"] == EventType.MEMBERSHIP_EXPIRED
    return await objection_to_mail(tx, job) if is_guarded else ""
