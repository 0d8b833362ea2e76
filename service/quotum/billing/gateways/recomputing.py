"""Recomputes a subscription or a payment from all that is stored about it, and applies that."""

from collections.abc import Collection, Sequence
from datetime import datetime

from quotum.base.db.transactions import Transaction
from quotum.billing.gateways import inbox
from quotum.billing.gateways.asaas import history as asaas
from quotum.billing.gateways.mirror import mirror, reject_revival
from quotum.billing.gateways.owners import find_tenant, link_customer
from quotum.billing.gateways.plans import PriceList
from quotum.billing.gateways.reports import GatewayEvent, Imported, Source
from quotum.billing.gateways.states import Obstacle, Outcome, Reading, Recomputed
from quotum.billing.gateways.stripe import history as stripe
from quotum.billing.gateways.stripe.payments import is_payment, recompute_payment
from quotum.billing.gateways.tombstones import concerns_the_erased, forget
from quotum.plans.subscriptions import store
from quotum.plans.subscriptions.model import Gateway, Status, Subscription


async def recompute(
    tx: Transaction,
    gateway: Gateway,
    subject: str,
    reason: str,
    *,
    production: bool,
    is_import: bool = False,
) -> Recomputed:
    """The caller has taken the subscription's turn, and no gate."""
    stored_events = await inbox.history(tx, gateway, subject)
    history = [each.event for each in stored_events]
    parked = [each.event.id for each in stored_events if each.outcome is Outcome.PARKED]
    if await concerns_the_erased(tx, gateway, subject, history):
        await forget(tx, gateway, subject)
        return Recomputed(dict.fromkeys(parked, Outcome.IGNORED))
    if is_payment(gateway, subject):
        return await recompute_payment(tx, subject, stored_events, reason)
    tenant_id = await find_tenant(tx, gateway, subject, history) if history else None
    if tenant_id is not None:
        tx = await tx.with_gates([tenant_id])
    price_list = await PriceList.load(tx, production)
    if tenant_id is None or not tx.gated:
        if gateway is Gateway.STRIPE and stripe.needs_no_tenant(history, price_list):
            await inbox.record_verdicts(tx, gateway, "", dict.fromkeys(parked, Outcome.IGNORED))
            return Recomputed(dict.fromkeys(parked, Outcome.IGNORED))
        return Recomputed(dict.fromkeys(parked, Obstacle.UNKNOWN_TENANT))
    await link_customer(tx, gateway, tenant_id, max(each.customer_id for each in history))

    held = await store.stored_mirror(tx, gateway, subject)
    if held and held.gateway_status is None:
        baseline = as_imported(held, gateway, subject, tx.now)
        if await inbox.add(tx, baseline):
            history.append(baseline)
            parked.append(baseline.id)
    reading = await read_history(tx, gateway, tenant_id, history, parked, held, price_list)

    changed = []
    if state := reading.state:
        changed = await mirror(
            tx, tenant_id, gateway, subject, state, held, price_list, reason, is_import
        )
    if gateway is Gateway.STRIPE:
        await tx.execute("SELECT quotum.record_items(:tenant, :id)", tenant=tenant_id, id=subject)
    for event_id in parked:
        if status := reading.revivals.get(event_id):
            await reject_revival(tx, gateway, subject, status)
    verdicts = {event_id: reading.verdicts[event_id] for event_id in parked}
    await inbox.record_verdicts(tx, gateway, tenant_id, verdicts)
    return Recomputed(verdicts, tenant_id, changed, reading.oddities)


async def read_history(
    tx: Transaction,
    gateway: Gateway,
    tenant_id: str,
    history: Sequence[GatewayEvent],
    undecided: Collection[str],
    held: Subscription | None,
    price_list: PriceList,
) -> Reading:
    if gateway is Gateway.STRIPE:
        return stripe.read_history(history, price_list, held)
    has_tried = await store.has_had_trial(tx, tenant_id, besides=held.id if held else "")
    return asaas.read_history(history, price_list, held, undecided, not has_tried, tx.now)


def as_imported(held: Subscription, gateway: Gateway, subject: str, now: datetime) -> GatewayEvent:
    """The gateway's first word would otherwise wipe out what only the import knew."""
    start, end = held.period_start, held.period_end
    if not (start and end):
        start, end = held.outlook.current_period_start, held.outlook.current_period_end
    report = Imported(
        status=_before_deadlines(held, now),
        interval=held.billing_interval,
        anchor=held.billing_anchor,
        period=(start, end) if start and end else None,
        trial_ends_at=held.trial_ends_at,
        past_due_since=held.past_due_since,
        cancel_at=held.cancel_at,
        open_since=held.outlook.current_period_start,
    )
    return GatewayEvent(
        gateway,
        f"import_{held.id}",
        "import",
        held.created_at,
        subject,
        report=report,
        source=Source.IMPORT,
    )


def _before_deadlines(held: Subscription, now: datetime) -> Status:
    """The clock will act again, so it must not matter whether its work was recorded already."""
    has_run_out = held.status is Status.PAUSED and held.cancel_at and held.cancel_at <= now
    if (has_run_out or held.status is Status.UNPAID) and not held.activated_at:
        return Status.TRIALING
    if has_run_out:
        return Status.PAST_DUE if held.past_due_since else Status.ACTIVE
    return held.status
