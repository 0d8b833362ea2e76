"""What the sweeps do for a subscription that is due. The rules for being due are in due.sql."""

from typing import Any

from quotum.accounts.events.model import EventType
from quotum.base.db.transactions import Transaction
from quotum.base.outbox import store as outbox
from quotum.base.outbox.model import Kind
from quotum.billing.notices.sending import Notice, announce, note
from quotum.plans.subscriptions.model import Subscription
from quotum.plans.subscriptions.sweeping import Duty


async def _warn_of_trials(tx: Transaction, due: list[Subscription]) -> int:
    notices = [Notice(s, s.trial_ends_at, {"trial_ends_at": s.trial_ends_at}) for s in due]
    await note(tx, "trial_warning", notices)
    return await announce(tx, EventType.TRIAL_WARNING_SENT, "the trial ends soon", notices)


async def _dun(tx: Transaction, due: list[Subscription]) -> int:
    days = await _ask(tx, "due_dunning_day", due)
    notices = []
    for held in due:
        data = {
            "day": days[held.id],
            "past_due_since": held.past_due_since,
            "grace_ends_at": held.outlook.grace_ends_at,
        }
        notices.append(Notice(held, held.past_due_since, data, day=days[held.id]))
    await note(tx, "dunning", notices)
    return await announce(tx, EventType.DUNNING_NOTICE_SENT, "a payment is overdue", notices)


async def _announce_expiries(tx: Transaction, due: list[Subscription]) -> int:
    renewals = await _ask(tx, "renewal_of", due)
    notices = [
        Notice(s, s.outlook.term_ends_at, {"valid_until": s.valid_until}, renewed_by=renewals[s.id])
        for s in sorted(due, key=lambda held: (held.valid_until, held.sequence))
    ]
    await note(tx, "membership_expiry", notices)
    last_of_each = {each.held.tenant_id: each for each in notices if not each.renewed_by}
    reason = "its last day has passed, with no renewal"
    return await announce(tx, EventType.MEMBERSHIP_EXPIRED, reason, list(last_of_each.values()))


async def _cancel_at_gateways(tx: Transaction, due: list[Subscription]) -> int:
    await note(tx, "gateway_cancellation", [Notice(held, held.past_due_since, {}) for held in due])
    jobs = [
        (held.tenant_id, {"gateway": held.gateway, "subject": held.gateway_subscription_id})
        for held in due
    ]
    return len(await outbox.add(tx, Kind.GATEWAY_CANCELLATION, Kind.GATEWAY_CANCELLATION, jobs))


async def _ask(tx: Transaction, function: str, due: list[Subscription]) -> dict[str, Any]:
    answers = await tx.rows(
        f"""
        SELECT id, quotum.{function}(held, :now) AS answer FROM quotum.subscriptions AS held
        WHERE tenant_id = ANY (:tenant_ids) AND id = ANY (:ids)
        """,
        tenant_ids=list(tx.gated),
        ids=[held.id for held in due],
        now=tx.now,
    )
    return {row["id"]: row["answer"] for row in answers}


TRIAL_WARNINGS = Duty(
    "held.status = 'trialing' AND quotum.is_due_trial_warning(held, :now)", _warn_of_trials
)
DUNNING = Duty("held.status = 'past_due' AND quotum.due_dunning_day(held, :now) IS NOT NULL", _dun)
MEMBERSHIP_EXPIRIES = Duty(
    "held.valid_until IS NOT NULL AND held.activated_at IS NOT NULL"
    " AND quotum.is_due_membership_expiry(held, :now)",
    _announce_expiries,
)
GATEWAY_CANCELLATIONS = Duty(
    "held.status = 'unpaid' AND held.gateway IS NOT NULL"
    " AND quotum.is_due_gateway_cancellation(held, :now)",
    _cancel_at_gateways,
)
