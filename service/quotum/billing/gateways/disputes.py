"""Tells of payments that their payers dispute. Rights go on following the subscription."""

from dataclasses import dataclass
from urllib.parse import quote

from quotum.accounts.events import log
from quotum.accounts.events.model import Event, EventType
from quotum.base.caller import Caller
from quotum.base.db.transactions import Database, Transaction
from quotum.base.outbox import store as outbox
from quotum.base.outbox.model import DONE, Job, Kind, Result, Status
from quotum.billing.gateways import inbox, payloads
from quotum.billing.gateways.owners import tenants_of_customer
from quotum.billing.gateways.reports import Charge, Dispute, GatewayEvent
from quotum.billing.gateways.states import Oddity
from quotum.billing.gateways.stripe import objects
from quotum.billing.gateways.stripe.api import StripeApi
from quotum.plans.subscriptions.model import Gateway

_CHARGEBACKS = ("PAYMENT_CHARGEBACK_REQUESTED", "PAYMENT_CHARGEBACK_DISPUTE")


def warnings_of_dispute(event: GatewayEvent) -> list[tuple[Oddity, str]]:
    if isinstance(event.report, Dispute):
        words = f"The dispute {event.report.id!r} is {event.report.status or 'reported'}."
    elif event.type in _CHARGEBACKS:
        words = "The payer disputes this payment."
    else:
        return []
    return [(Oddity.DISPUTE, f"{words} Look at it in {event.gateway.title()}.")]


async def ask_for_payer(tx: Transaction, dispute: Dispute) -> None:
    """A dispute at Stripe names only its charge, so the worker has to ask whose that is."""
    await outbox.add(tx, Kind.DISPUTE, Kind.DISPUTE, [("", dispute.model_dump())])


async def announce_chargeback(tx: Transaction, event: GatewayEvent, tenant_id: str) -> None:
    if event.type in _CHARGEBACKS and isinstance(event.report, Charge):
        charge, status = event.report.id, event.type.removeprefix("PAYMENT_").lower()
        dispute = Dispute(id=charge, status=status, charge_id=charge)
        await _announce(tx, event.gateway, dispute, tenant_id)


@dataclass(frozen=True, slots=True)
class DisputeJobs:
    database: Database
    stripe: StripeApi | None

    async def announce(self, job: Job) -> Result:
        if self.stripe is None:
            return Result(Status.DROPPED, "Set QUOTUM_STRIPE_API_KEY to learn who disputes.")
        dispute = Dispute.model_validate(job.payload)
        if not dispute.charge_id:
            body = await self.stripe.call("get", f"/v1/disputes/{quote(dispute.id, safe='')}")
            dispute = payloads.checked(objects.Dispute, body, "dispute").report()
        body = await self.stripe.call("get", f"/v1/charges/{quote(dispute.charge_id, safe='')}")
        charge = payloads.checked(objects.Owned, body, "charge")
        async with self.database.writing(Caller("worker", job.id)) as tx:
            await inbox.take_turn(tx, Gateway.STRIPE, dispute.id)
            payment = await inbox.history(tx, Gateway.STRIPE, dispute.payment_id)
            buyers = {each.tenant_id for each in payment if each.tenant_id}
            tenant_ids = buyers or await tenants_of_customer(
                tx, Gateway.STRIPE, charge.customer or "", charge.named_tenant
            )
            tx = await tx.with_gates(tenant_ids)
            for tenant_id in sorted(tx.gated) or [""]:
                await _announce(tx, Gateway.STRIPE, dispute, tenant_id)
        return DONE


async def _announce(tx: Transaction, gateway: Gateway, dispute: Dispute, tenant_id: str) -> None:
    """Once for each status, though a gateway sends several events about it."""
    data = {"gateway": gateway, "dispute_id": dispute.id}
    data |= {"charge_id": dispute.charge_id, "status": dispute.status}
    reason = "the payer disputes a payment"
    event = Event(EventType.PAYMENT_DISPUTED, tenant_id, reason=reason, data=data)
    await log.append_once(tx, event)
