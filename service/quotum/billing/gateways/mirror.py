"""Makes a subscription what the gateway's history says. The caller holds the tenant's gate."""

from dataclasses import replace

from quotum.accounts.events.model import EventType
from quotum.base.db.transactions import Transaction
from quotum.base.ids import new_id
from quotum.billing.gateways.pictures import Picture
from quotum.billing.gateways.plans import PlanBook
from quotum.plans.subscriptions import store
from quotum.plans.subscriptions.changes import Change
from quotum.plans.subscriptions.model import COLUMNS, Gateway, Status, Subscription
from quotum.plans.subscriptions.transitions import Cause
from quotum.plans.subscriptions.trials import end_trials_replaced_by


async def mirror(
    tx: Transaction,
    tenant_id: str,
    gateway: Gateway,
    subject: str,
    picture: Picture,
    stored: Subscription | None,
    book: PlanBook,
    reason: str,
    is_import: bool,
) -> list[str]:
    """Returns the names of the columns that changed."""
    change = stored and Change.caught_up(stored, tx.now)
    if change and picture.status.is_final and change.after.status is Status.PAUSED:
        # It only waited for this word, so partners are not told of a pause first.
        change = Change(change.before, change.before, tx.now)
    held = change.after if change else None
    blank = Subscription(
        tenant_id=tenant_id,
        id=new_id("sub"),
        plan="",
        plan_version=None,
        status=Status.INCOMPLETE,
        billing_interval=picture.interval,
        billing_anchor=picture.anchor,
        gateway=gateway,
        gateway_subscription_id=subject,
        imported_at=tx.now if is_import else None,
        created_at=tx.now,
    )
    if change and held and not held.status.is_final:
        _follow(change, await as_reported(tx, held, picture, book), reason)
        await store.save(tx, change)
        await end_trials_replaced_by(tx, change.after, is_purchase=not held.activated_at)
        return _differences(held, change.after)

    if change and held:
        # Whether it ended in arrears decides `payment_required`, and may be learnt afterwards.
        is_over = picture.status.is_final or picture.cancel_is_final
        if is_over and picture.past_due_since != held.past_due_since:
            change.after = replace(held, past_due_since=picture.past_due_since)
            change.log(EventType.SUBSCRIPTION_UPDATED, reason, {"fields": ["past_due_since"]})
        await store.save(tx, change)
        if not (picture.cancel_is_final and book.by_name(picture.plan)):
            return _differences(held, change.after)
    wanted = await store.as_the_clock_leaves(tx, _painted(blank, picture, book))
    # An ended one stays so. If a payment for it turns up late, a new one covers what that bought.
    if held and wanted.status.is_final:
        return []
    await store.insert(tx, wanted, reason=reason)
    await end_trials_replaced_by(tx, wanted, is_purchase=not is_import)
    return ["id"]


async def as_reported(
    tx: Transaction, held: Subscription, picture: Picture, book: PlanBook
) -> Subscription:
    """What a live mirror should now be. This only reads."""
    wanted = await store.as_the_clock_leaves(tx, _painted(held, picture, book))
    # Whatever the policy says by now, grace that has run out does not start again.
    is_same_debt = wanted.past_due_since == held.past_due_since
    if is_same_debt and (held.status, wanted.status) == (Status.UNPAID, Status.PAST_DUE):
        return replace(wanted, status=Status.UNPAID)
    return wanted


async def reject_revival(tx: Transaction, gateway: Gateway, subject: str, status: Status) -> None:
    stored = await store.stored_mirror(tx, gateway, subject)
    if stored and stored.status.is_final:
        change = Change.caught_up(stored, tx.now)
        change.take(Cause.reported(status))
        await store.save(tx, change)


def _painted(held: Subscription, picture: Picture, book: PlanBook) -> Subscription:
    version = held.plan_version
    if picture.plan != held.plan:
        sold = book.by_name(picture.plan)
        version = sold.version if sold else None
    start, end = picture.period or (None, None)
    quantity, add_ons = picture.quantities or (held.quantity, held.add_ons)
    return replace(
        held,
        plan=picture.plan,
        plan_version=version,
        quantity=quantity,
        add_ons=add_ons,
        status=picture.status,
        billing_interval=picture.interval,
        billing_anchor=picture.anchor,
        period_start=start,
        period_end=end,
        trial_ends_at=picture.trial_ends_at,
        past_due_since=picture.past_due_since,
        cancel_at=picture.cancel_at,
        cancel_is_final=picture.cancel_is_final,
        pause_at=picture.pause_at,
        gateway_status=picture.gateway_status,
        activated_at=held.activated_at or picture.activated_at,
        ended_at=picture.ended_at,
    )


def _follow(change: Change, wanted: Subscription, reason: str) -> None:
    """Logs each difference once, under the event type that says most about it."""
    held, logged = change.after, len(change.events)
    bought = {"quantity": wanted.quantity, "add_ons": wanted.add_ons}
    if (wanted.plan, *bought.values()) != (held.plan, held.quantity, held.add_ons):
        data = {"from_plan": held.plan, "plan_version": wanted.plan_version, **bought}
        change.take(Cause.CHANGE_PLAN, reason, data, plan=wanted.plan)
    if wanted.cancel_at != held.cancel_at and not wanted.status.is_final:
        cause = Cause.SCHEDULE_CANCEL if wanted.cancel_at else Cause.UNDO_CANCEL
        if change.allows(cause):
            change.take(cause, reason, {"cancel_at": wanted.cancel_at})
    differences = _differences(held, wanted)
    if wanted.status is not held.status or (differences and len(change.events) == logged):
        change.take(Cause.reported(wanted.status), reason, {"fields": differences})
    change.after = wanted


def _differences(before: Subscription, after: Subscription) -> list[str]:
    return [name for name in COLUMNS if getattr(before, name) != getattr(after, name)]
