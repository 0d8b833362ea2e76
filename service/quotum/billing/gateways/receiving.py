"""Verifies, stores, deduplicates and applies an inbound event, in one transaction."""

from dataclasses import dataclass, field, replace

import structlog
from prometheus_client import Counter

from quotum.base import fields
from quotum.base.caller import Caller
from quotum.base.db.retrying import Retrier
from quotum.base.db.transactions import Transaction
from quotum.base.errors import Invalid, QuotumError
from quotum.base.settings import Settings, listed, revealed
from quotum.billing.gateways import disputes, inbox, payloads
from quotum.billing.gateways.asaas import events as asaas
from quotum.billing.gateways.recomputing import recompute
from quotum.billing.gateways.reports import Dispute, GatewayEvent
from quotum.billing.gateways.states import Obstacle, Oddity, Outcome
from quotum.billing.gateways.stripe import events as stripe
from quotum.billing.gateways.stripe.meters import ERROR_EVENTS
from quotum.plans.subscriptions.model import Gateway

SIGNATURE_HEADERS = {Gateway.STRIPE: stripe.SIGNATURE_HEADER, Gateway.ASAAS: asaas.TOKEN_HEADER}

_log = structlog.get_logger()
_EVENTS = Counter("quotum_gateway_events", "Gateway events received.", ["gateway", "outcome"])
_WARNINGS = Counter(
    "quotum_gateway_warnings", "Things in gateway events that need a look.", ["gateway", "kind"]
)
for _gateway in Gateway:
    for _outcome in (*Outcome, "refused"):
        _EVENTS.labels(_gateway, _outcome)
    for _kind in Oddity:
        _WARNINGS.labels(_gateway, _kind)


@dataclass(frozen=True, slots=True)
class Receipt:
    outcome: Outcome
    parked_for: Obstacle | None = None
    warnings: list[str] = field(default_factory=list)
    oddities: list[Oddity] = field(default_factory=list)


def gateway_named(name: str) -> Gateway:
    try:
        return Gateway(fields.identifier("gateway", name).lower())
    except ValueError:
        raise Invalid("UNKNOWN_GATEWAY", f"gateway must be {' or '.join(Gateway)}.") from None


async def receive(
    retrier: Retrier,
    settings: Settings,
    caller: Caller,
    gateway: Gateway,
    payload: bytes,
    signature: str,
) -> Receipt:
    try:
        event = _verified(settings, gateway, payload, signature)
    except QuotumError:
        _EVENTS.labels(gateway, "refused").inc()
        raise
    receipt = await retrier.write(
        "gateway_event", caller, lambda tx: _apply(tx, event, settings.is_production)
    )
    for kind in receipt.oddities:
        _WARNINGS.labels(gateway, kind).inc()
    _EVENTS.labels(gateway, receipt.outcome).inc()
    emit = _log.warning if receipt.parked_for or receipt.warnings else _log.info
    emit(
        "gateway event received",
        gateway=gateway,
        event_id=event.id,
        type=event.type,
        outcome=receipt.outcome,
        parked_for=receipt.parked_for,
        warnings=receipt.warnings,
        correlation_id=caller.correlation_id,
    )
    return receipt


def _verified(settings: Settings, gateway: Gateway, payload: bytes, signature: str) -> GatewayEvent:
    if len(payload) > payloads.MAX_PAYLOAD_BYTES:
        raise payloads.PayloadTooLarge
    if gateway is Gateway.ASAAS:
        asaas.verify(signature, revealed(settings.asaas_webhook_token))
        return asaas.read(payload)
    stripe.verify(payload, signature, listed(settings.stripe_webhook_secrets))
    return stripe.read(payload, settings.is_production)


async def _apply(tx: Transaction, event: GatewayEvent, production: bool) -> Receipt:
    await inbox.take_turn(tx, event.gateway, event.subject or event.id)
    dispute = event.report if isinstance(event.report, Dispute) else None
    kept = event if event.subject else replace(event, report=None)
    is_new = await inbox.add(tx, kept)
    if is_new and dispute:
        await disputes.ask_for_payer(tx, dispute)
    if is_new and event.gateway is Gateway.STRIPE and event.type in ERROR_EVENTS:
        await inbox.ask_for_meter_errors(tx, event)
        return Receipt(Outcome.APPLIED)
    if kept.report is None:
        return _receipt(event, Outcome.IGNORED, []) if is_new else Receipt(Outcome.DUPLICATE)
    # Sending a parked event again tries it again.
    if not is_new and not await inbox.is_parked(tx, event):
        return Receipt(Outcome.DUPLICATE)
    reason = f"{event.type} {event.id}"
    recomputed = await recompute(tx, event.gateway, event.subject, reason, production=production)
    await inbox.ask_for_refresh(tx, event.gateway, event.subject)
    await disputes.announce_chargeback(tx, event, recomputed.tenant_id)

    verdict = recomputed.verdicts.get(event.id, Outcome.DUPLICATE)
    if isinstance(verdict, Obstacle) and not is_new:
        return Receipt(Outcome.DUPLICATE, verdict)
    return _receipt(event, verdict, [] if verdict is Outcome.STALE else recomputed.oddities)


def _receipt(
    event: GatewayEvent, verdict: Outcome | Obstacle, oddities: list[tuple[Oddity, str]]
) -> Receipt:
    oddities = oddities + disputes.warnings_of_dispute(event)
    warnings, kinds = [words for _, words in oddities], [kind for kind, _ in oddities]
    if isinstance(verdict, Obstacle):
        return Receipt(Outcome.PARKED, verdict, warnings, kinds)
    return Receipt(verdict, None, warnings, kinds)
