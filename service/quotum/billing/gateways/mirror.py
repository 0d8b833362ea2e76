"""Makes a subscription what the gateway's history says. The caller holds the tenant's gate."""

from dataclasses import replace

from quotum.accounts.events.model import EventType
from quotum.base.db.transactions import Transaction
from quotum.base.ids import new_id
from quotum.billing.gateways.plans import PriceList
from quotum.billing.gateways.states import GatewayState
from quotum.plans.subscriptions import store
from quotum.plans.subscriptions.changes import Change, differences
from quotum.plans.subscriptions.model import COLUMNS, Gateway, Status, Subscription
from quotum.plans.subscriptions.transitions import Cause
from quotum.plans.subscriptions.trials import end_trials_replaced_by


async def mirror(
    tx: Transaction,
    tenant_id: str,
    gateway: Gateway,
    subject: str,
    state: GatewayState,
    stored: Subscription | None,
    price_list: PriceList,
    reason: str,
    is_import: bool,
) -> list[str]:
    """Returns the names of the columns that changed."""
    change = stored and Change.caught_up(stored, tx.now)
    if change and state.status.is_final and change.after.status is Status.PAUSED:
        # It only waited for this word, so partners are not told of a pause first.
        change = Change(change.before, change.before, tx.now)
    held = change.after if change else None
    blank = Subscription(
        tenant_id=tenant_id,
        id=new_id("sub"),
        plan="",
        plan_version=None,
        status=Status.INCOMPLETE,
        billing_interval=state.interval,
        billing_anchor=state.anchor,
        gateway=gateway,
        gateway_subscription_id=subject,
        imported_at=tx.now if is_import else None,
        created_at=tx.now,
    )
    if change and held and not held.status.is_final:
        _follow(change, await as_reported(tx, held, state, price_list), reason)
        await store.save(tx, change)
        await end_trials_replaced_by(tx, change.after, is_purchase=not held.activated_at)
        return _differences(held, change.after)

    if change and held:
        # Whether it ended in arrears decides `payment_required`, and may be learnt afterwards.
        is_over = state.status.is_final or state.cancel_is_final
        if is_over and state.past_due_since != held.past_due_since:
            change.after = replace(held, past_due_since=state.past_due_since)
            change.log(EventType.SUBSCRIPTION_UPDATED, reason, differences(held, change.after))
        await store.save(tx, change)
        if not (state.cancel_is_final and price_list.by_name(state.plan)):
            return _differences(held, change.after)
    wanted = await store.as_the_clock_leaves(tx, _with_state(blank, state, price_list))
    # An ended one stays so. If a payment for it turns up late, a new one covers what that bought.
    if held and wanted.status.is_final:
        return []
    await store.insert(tx, wanted, reason=reason)
    await end_trials_replaced_by(tx, wanted, is_purchase=not is_import)
    return ["id"]


async def as_reported(
    tx: Transaction, held: Subscription, state: GatewayState, price_list: PriceList
) -> Subscription:
    """What a live mirror should now be. This only reads."""
    wanted = await store.as_the_clock_leaves(tx, _with_state(held, state, price_list))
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


def _with_state(held: Subscription, state: GatewayState, price_list: PriceList) -> Subscription:
    version = held.plan_version
    if state.plan != held.plan:
        sold = price_list.by_name(state.plan)
        version = sold.version if sold else None
    start, end = state.period or (None, None)
    quantity, add_ons = state.quantities or (held.quantity, held.add_ons)
    return replace(
        held,
        plan=state.plan,
        plan_version=version,
        quantity=quantity,
        add_ons=add_ons,
        status=state.status,
        billing_interval=state.interval,
        billing_anchor=state.anchor,
        period_start=start,
        period_end=end,
        trial_ends_at=state.trial_ends_at,
        past_due_since=state.past_due_since,
        cancel_at=state.cancel_at,
        cancel_is_final=state.cancel_is_final,
        pause_at=state.pause_at,
        gateway_status=state.gateway_status,
        activated_at=held.activated_at or state.activated_at,
        ended_at=state.ended_at,
    )


def _follow(change: Change, wanted: Subscription, reason: str) -> None:
    """Logs each difference once, under the event type that says most about it."""
    held, logged = change.after, len(change.events)
    bought = {"quantity": wanted.quantity, "add_ons": wanted.add_ons}
    if (wanted.plan, *bought.values()) != (held.plan, held.quantity, held.add_ons):
        data: dict[str, object] = {
            "from_plan": held.plan,
            "plan_version": wanted.plan_version,
            **bought,
        }
        change.take(Cause.CHANGE_PLAN, reason, data, plan=wanted.plan)
    if wanted.cancel_at != held.cancel_at and not wanted.status.is_final:
        cause = Cause.SCHEDULE_CANCEL if wanted.cancel_at else Cause.UNDO_CANCEL
        if change.allows(cause):
            change.take(cause, reason, {"cancel_at": wanted.cancel_at})
    data = differences(held, wanted)
    if wanted.status is not held.status or (data["fields"] and len(change.events) == logged):
        change.take(Cause.reported(wanted.status), reason, data)
    change.after = wanted


def _differences(before: Subscription, after: Subscription) -> list[str]:
    return [name for name in COLUMNS if getattr(before, name) != getattr(after, name)]
