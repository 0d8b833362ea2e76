"""Opens Stripe's hosted pages: Checkout Sessions and portal sessions."""

import re
from typing import Any
from urllib.parse import quote

from pydantic import BaseModel, ValidationError

from quotum.base.db.idempotency import fingerprint, key_reused
from quotum.base.errors import QuotumError, Refused
from quotum.billing.gateways.requests import GatewayFailure, unless_missing
from quotum.billing.gateways.stripe.api import StripeApi
from quotum.plans.subscriptions.model import Gateway

CHECKOUT = "checkout/sessions"
PORTAL = "billing_portal/sessions"

_USUAL_CAUSES = {
    CHECKOUT: "Check that the customer and the catalog's prices exist in the key's account, and"
    " that the prices have one currency and one interval.",
    PORTAL: "Check that the customer exists, that the portal's settings are saved, and that they"
    " offer the plan's price.",
}


class Session(BaseModel):
    id: str
    url: str


async def open_session(
    stripe: StripeApi, kind: str, tenant_id: str, idempotency_key: str, parameters: dict[str, Any]
) -> Session:
    """Stripe remembers a key for a day, and for the whole account, so it is made the tenant's."""
    stripe.require_live_key()
    given = {name: value for name, value in parameters.items() if value}
    if idempotency_key:
        given["idempotency_key"] = fingerprint((kind, tenant_id, idempotency_key)).hex()
    try:
        return Session.model_validate(await stripe.call("post", f"/v1/{kind}", **given))
    except ValidationError:
        raise GatewayFailure(Gateway.STRIPE, 200) from None
    except GatewayFailure as failure:
        raise _explained(failure, kind) from None


async def expire(stripe: StripeApi, session_id: str) -> bool:
    """False if it was no longer open."""
    try:
        await stripe.call("post", f"{_address_of(session_id)}/expire")
    except GatewayFailure as failure:
        if failure.status not in (400, 404):
            raise
        return False
    return True


async def subscription_bought(stripe: StripeApi, session_id: str) -> str | None:
    session = await unless_missing(stripe.call("get", _address_of(session_id)))
    return session.get("subscription") if session else None


def _address_of(session_id: str) -> str:
    return f"/v1/{CHECKOUT}/{quote(session_id, safe='')}"


def _explained(failure: GatewayFailure, kind: str) -> QuotumError:
    if failure.status != 400:
        return failure
    if failure.kind == "idempotency_error":
        return key_reused()
    is_a_name = re.fullmatch(r"[a-z_]+(\[[a-z_0-9]+\])*", failure.parameter)
    what = f"the session's {failure.parameter}" if is_a_name else "the session"
    return Refused(
        "STRIPE_REFUSED",
        f"Stripe refused {what}. {_USUAL_CAUSES[kind]} Stripe's request log has its own words.",
    )
