"""Ends Quotum's own trial once the tenant pays at a gateway. The caller holds the tenant's gate."""

from quotum.base.db.transactions import Transaction
from quotum.plans.subscriptions import store
from quotum.plans.subscriptions.model import Status, Subscription
from quotum.plans.subscriptions.transitions import Cause


async def end_trials_replaced_by(tx: Transaction, paid: Subscription, is_purchase: bool) -> None:
    """A trial of a higher plan outlasts the renewals of what the tenant had bought before it."""
    if paid.status is not Status.ACTIVE or not paid.plan:
        return
    trial_ids = await tx.values(
        """
        SELECT trial.id FROM quotum.subscriptions AS trial JOIN quotum.plans ON plans.id = plan
        WHERE tenant_id = :tenant_id AND status = 'trialing' AND gateway IS NULL AND (
            rank <= (SELECT rank FROM quotum.plans WHERE id = :plan)
            OR :is_purchase AND date_trunc('second', trial.created_at) <= :paid_at
        )
        """,
        tenant_id=paid.tenant_id,
        plan=paid.plan,
        is_purchase=is_purchase,
        paid_at=paid.activated_at,
    )
    for trial_id in trial_ids:
        change = await store.begin_change(tx, paid.tenant_id, trial_id)
        if change.after.status is Status.TRIALING:
            reason = "the tenant paid at a gateway"
            change.take(Cause.CANCEL, reason, {"replaced_by": paid.id}, cancel_at=None)
            await store.save(tx, change)
