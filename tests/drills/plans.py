"""What the drills' tenants may use. The catalog and the checker both start from this."""

from decimal import Decimal

CALLS = "calls"
EVENTS = "events"
"""Sent through the client, whose retries the journal cannot see. It is never refunded and no plan
has more of it, so an attempt that is still on its way cannot pass after its retry was denied."""
SEATS = "seats"
TOKENS = "tokens"
"""Reported to Stripe."""
IMAGES, CREDITS, MEMBER_CREDITS = "images", "credits", "member_credits"
"""An action with no limit of its own, its pool, and the pool's cap for each member."""
CREDITS_AN_IMAGE = Decimal("2.5")

SMALL, LARGE, VAST, LEASING = "small", "large", "vast", "leasing"
LIMITS = {
    SMALL: {CALLS: 20, EVENTS: 120, SEATS: 3, TOKENS: 500, CREDITS: 35, MEMBER_CREDITS: 15},
    LARGE: {CALLS: 40, EVENTS: 120, SEATS: 5, TOKENS: 1000, CREDITS: 55, MEMBER_CREDITS: 21},
    VAST: {CALLS: 10**9, EVENTS: 10**9},
    LEASING: {TOKENS: 12_000},
}

_FLOW = {"kind": "flow", "window": "billing_period"}
CATALOG = {
    "dimensions": {
        CALLS: {**_FLOW},
        EVENTS: {**_FLOW},
        SEATS: {"kind": "stock"},
        TOKENS: {**_FLOW, "meter": {"event_name": "tokens_used"}},
        CREDITS: {**_FLOW},
        IMAGES: {"kind": "flow", "costs": {CREDITS: float(CREDITS_AN_IMAGE)}},
        MEMBER_CREDITS: {"caps": CREDITS, "per": "member"},
    },
    "plans": {plan: {"name": plan.title(), "limits": limits} for plan, limits in LIMITS.items()},
}


def customer_of(tenant):
    return f"cus_{tenant.replace('-', '_')}"
