"""Valid inputs, from which the mutations start."""

import yaml

from tests.support import asaas_events as asaas
from tests.support import stripe_events as stripe
from tests.support.deployment import CATALOG, START

CATALOG_TEXTS = [path.read_text() for path in (CATALOG, CATALOG.parent / "releases/catalog.yaml")]
CATALOGS = [yaml.safe_load(text) for text in CATALOG_TEXTS]

SHEETS = [
    [line.split("|") for line in sheet]
    for sheet in (
        [
            "tenant_id|name|email|time_zone|locale|register_number|usage_api_calls|usage_projects",
            "acme|Acme Ltd|billing@example.com|America/Sao_Paulo|pt-BR|9007199254740993|640|2",
            "globex|Globex, Inc.||UTC|en|12|1 000|",
        ],
        [
            "Tenant ID|Plan|Status|Interval|Quantity|Valid until|started_at|trial_end|ended_at",
            "acme|pro|trialing|month|3||2027-01-10 08:30|January 24, 2027 6:00 pm|",
            "club|pro||annual|1|31 de dezembro de 2027|||",
            "club|free|canceled||||2026-01-31T00:00:00Z||2026-06-30T12:00:00.5-03:00",
        ],
        [
            "id|plan|status|period_start|period_end|past_due_since|cancel_at|stripe_customer_id"
            "|stripe_subscription_id|asaas_subscription_id",
            "acme|pro|past_due|2027-01-01|2027-02-01|2027-01-02||cus_1|sub_1|",
            "globex|pro|active|2027-01-05|2027-02-05||2027-03-05|||sub_2",
        ],
    )
]

_SUBSCRIPTION = stripe.subscription(
    {"id": "cus_1"}, "trialing", "price_1", "price_2", id="sub_1", cancel_at=START
) | {"metadata": {"tenant_id": "acme"}, "start_date": 1800000000}
STRIPE = [
    event | {"id": "evt_1", "account": None, "context": None}
    for event in (
        stripe.event("updated", _SUBSCRIPTION),
        stripe.event("deleted", stripe.subscription("cus_1", period_on="subscription")),
        stripe.event("invoice.payment_failed", stripe.invoice("cus_1")),
        stripe.event("invoice.payment_failed", stripe.invoice("cus_1", old_shape=True)),
        stripe.event("checkout.session.completed", stripe.checkout("cus_1", "acme")),
        stripe.bought(stripe.pack_session("acme", quantity="1", id="cs_1", payment_intent="pi_1")),
        stripe.refunded(stripe.pack_session("acme", payment_intent="pi_1"), 500),
        stripe.thin_event("v1.customer.subscription.updated", "sub_1"),
    )
]
ASAAS = [
    event | {"id": "evt_1"}
    for event in (
        asaas.event("CREATED", asaas.subscription("cus_1", dateCreated="15/01/2027")),
        asaas.event("RECEIVED", asaas.payment("cus_1", externalReference="pro")),
        asaas.event("UPDATED", asaas.payment("cus_1", status="OVERDUE", deleted=False)),
    )
]
