"""Builds what Stripe sends, and sends it to a server that was given SECRET."""

import hashlib
import hmac
import json
import ssl
import time
import uuid
from datetime import datetime

import httpx
from dateutil.relativedelta import relativedelta

from quotum_client.v1.entitlement_service_pb2 import GatewayEventOutcome
from tests.support.deployment import START

SECRET = "whsec_ZqXw7Kp2Vn9Rj4TyUm8G"


def _with_seconds(fields):
    return {k: int(v.timestamp()) if isinstance(v, datetime) else v for k, v in fields.items()}


def metered(price="price_tokens", meter="mtr_tokens_used", interval="month", start=None, end=None):
    """An item to give among the prices. It has the subscription's period, unless given a start."""
    recurring = {"interval": interval, "interval_count": 1, "usage_type": "metered", "meter": meter}
    period = start and {
        "current_period_start": start,
        "current_period_end": end or start + relativedelta(**{f"{interval}s": 1}),
    }
    return {
        "id": f"si_{price}",
        "object": "subscription_item",
        "price": {"id": price, "object": "price", "recurring": recurring},
        **_with_seconds(period or {}),
    }


def _licensed(price):
    return {
        "id": f"si_{price}",
        "object": "subscription_item",
        "price": {"id": price, "object": "price"},
        "quantity": 1,
    }


def subscription(
    customer, status="active", *prices, start=START, end=None, period_on="items", **fields
):
    """The period is on the "items", as since 2025, on the "subscription", or on "neither".

    Other fields are set as given, and may be datetimes.
    """
    end = end or start + relativedelta(months=1)
    period = _with_seconds({"current_period_start": start, "current_period_end": end})
    items = [
        (period if period_on == "items" else {})
        | (price if isinstance(price, dict) else _licensed(price))
        for price in prices or ["price_pro_monthly"]
    ]
    return _with_seconds(
        {
            "id": f"sub_of_{customer}",
            "object": "subscription",
            "customer": customer,
            "status": status,
            "items": {"object": "list", "data": items, "has_more": False},
            "billing_cycle_anchor": START,
            "cancel_at": None,
            "cancel_at_period_end": False,
            "ended_at": None,
            "metadata": {},
            "pause_collection": None,
            "trial_end": end if status == "trialing" else None,
            **(period if period_on == "subscription" else {}),
            **fields,
        }
    )


def invoice(customer, *, old_shape=False, **fields):
    link = {"subscription": f"sub_of_{customer}"}
    link = link if old_shape else {"parent": {"subscription_details": link}}
    return {"id": f"in_of_{customer}", "object": "invoice", "customer": customer, **link, **fields}


def checkout(customer, client_reference_id, **fields):
    return {
        "id": f"cs_of_{customer}",
        "object": "checkout.session",
        "customer": customer,
        "subscription": f"sub_of_{customer}",
        "client_reference_id": client_reference_id,
        **fields,
    }


def event(kind, body, created=START, **fields):
    """A kind without a dot, such as "updated", is a subscription's."""
    return {
        "id": f"evt_{uuid.uuid4().hex}",
        "object": "event",
        "type": kind if "." in kind else f"customer.subscription.{kind}",
        "created": int(created.timestamp()),
        "livemode": False,
        "data": {"object": body},
        **fields,
    }


def update(customer, status="active", *prices, at=START, **fields):
    return event("updated", subscription(customer, status, *prices, **fields), at)


def pack_session(tenant, pack="credits_500", quantity=None, **fields):
    """A paid Checkout Session for ten dollars."""
    name = uuid.uuid4().hex[:12]
    metadata = {"tenant_id": tenant, "pack": pack, "pack_quantity": quantity}
    return checkout(None, None, subscription=None) | {
        "id": f"cs_{name}",
        "mode": "payment",
        "status": "complete",
        "payment_status": "paid",
        "payment_intent": f"pi_{name}",
        "currency": "usd",
        "amount_subtotal": 1000,
        "amount_total": 1000,
        "metadata": {key: value for key, value in metadata.items() if value is not None},
        **fields,
    }


def bought(session):
    return event("checkout.session.completed", session)


def refunded(session, amount_refunded):
    """The amount is that of all its refunds so far."""
    amounts = {"amount": session["amount_total"], "amount_refunded": amount_refunded}
    charge = {"id": "ch_1", "object": "charge", "payment_intent": session["payment_intent"]}
    return event("charge.refunded", charge | amounts)


def disputed(session, status):
    payment = {"charge": "ch_1", "payment_intent": session["payment_intent"]}
    kind = "created" if status == "needs_response" else "closed"
    return event(f"charge.dispute.{kind}", {"id": "dp_1", "status": status, **payment})


def thin_event(kind, related_id, created=START):
    return {
        "id": f"evt_{uuid.uuid4().hex}",
        "object": "v2.core.event",
        "type": kind,
        "created": created.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        "livemode": False,
        "related_object": {"id": related_id, "type": "subscription"},
    }


def encoded(sent):
    return sent if isinstance(sent, bytes) else json.dumps(sent).encode()


def signature(sent, secret=SECRET, age_seconds=0):
    signed_at = int(time.time()) - age_seconds
    digest = hmac.new(secret.encode(), b"%d.%s" % (signed_at, encoded(sent)), hashlib.sha256)
    return f"t={signed_at},v1={digest.hexdigest()}"


def http_client(http_url):
    """Plain HTTP only, which spares it the time to load certificates."""
    no_roots = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    return httpx.AsyncClient(base_url=http_url, trust_env=False, verify=no_roots, timeout=30)


def outcome(answer):
    return GatewayEventOutcome.Name(answer.outcome).removeprefix("GATEWAY_EVENT_OUTCOME_").lower()


async def apply(api, sent, header=None):
    header = signature(sent) if header is None else header
    return await api.ApplyGatewayEvent(gateway="stripe", payload=encoded(sent), signature=header)


async def send(api, *events):
    """In turn, over gRPC. Returns the outcomes, such as `["applied", "stale"]`."""
    return [outcome(await apply(api, each)) for each in events]


async def post_with(client, sent, header=None):
    headers = {"Stripe-Signature": signature(sent) if header is None else header}
    return await client.post("/gateways/stripe", content=encoded(sent), headers=headers)


async def post(http_url, sent, header=None):
    async with http_client(http_url) as client:
        return await post_with(client, sent, header)
