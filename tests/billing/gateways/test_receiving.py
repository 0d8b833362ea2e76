"""What both gateways share: the ways in, refusals, deduplication and what is kept."""

import asyncio
import re
import time

from prometheus_client.parser import text_string_to_metric_families
from structlog.testing import capture_logs

from quotum.billing.gateways.payloads import MAX_PAYLOAD_BYTES
from tests.billing.gateways.mirrors import day, logged, new_customer
from tests.support import asaas_events as asaas
from tests.support import stripe_events as stripe
from tests.support.api import fails, when
from tests.support.stripe_events import SECRET, encoded, signature, update


def payment(customer, **fields):
    return asaas.event("RECEIVED", asaas.payment(customer, **fields))


GRANTING = {stripe: update, asaas: payment}


def holds_part_of(secret, text):
    secret = secret.removeprefix("whsec_")
    return any(secret[start : start + 4] in text for start in range(len(secret) - 3))


async def refused(api, gateway, sent, code, http_status, reason, *credential):
    """Over gRPC and over HTTP. Returns all that the replies said."""
    with fails(code, reason) as caught:
        await gateway.apply(api, sent, *credential)
    reply = await gateway.post(api.replica.http_url, sent, *credential)
    assert (reply.status_code, reply.json()["reason"]) == (http_status, reason)
    return caught.value.details() + reply.text


async def stored(owner):
    return await owner.fetchval("SELECT count(*) FROM quotum.gateway_events")


async def test_http_and_grpc_share_one_inbox_and_every_outcome_is_a_200(api):
    for gateway, granting in GRANTING.items():
        tenant = await new_customer(api)
        sent = granting(tenant)
        unknown = granting(tenant) | {"type": "a.b", "event": "A_B"}

        replies = [
            await gateway.post(api.replica.http_url, each)
            for each in (sent, sent, unknown, granting("cus_stranger"))
        ]

        assert {reply.status_code for reply in replies} == {200}
        outcomes = [reply.json()["outcome"] for reply in replies]
        assert outcomes == ["applied", "duplicate", "ignored", "parked"]
        assert (await gateway.send(api, sent), await api.plan(tenant)) == (["duplicate"], "pro")


async def test_one_event_from_twenty_connections_has_one_effect(api, deployment, acme):
    await stripe.send(api, update(acme, "incomplete", at=day(-1)))
    sent = update(acme)

    async with deployment.server(stripe_webhook_secrets=SECRET) as other:
        urls = [api.replica.http_url, other.replica.http_url] * 10
        replies = await asyncio.gather(*(stripe.post(url, sent) for url in urls))

    assert sorted(reply.json()["outcome"] for reply in replies) == ["applied"] + ["duplicate"] * 19
    assert await logged(api, acme) == ["subscription.created", "subscription.activated"]


async def test_a_billing_event_names_the_gateway_and_its_event(api, acme):
    sent = update(acme)

    await stripe.post(api.replica.http_url, sent)

    [created] = await api.events(acme, "subscription.created")
    assert (created.actor, created.reason) == ("stripe", f"{sent['type']} {sent['id']}")
    assert created.correlation_id


async def test_a_forged_or_stale_event_changes_nothing_and_reveals_no_secret(api, owner, acme):
    sent = update(acme)
    old = signature(sent, age_seconds=310)
    cases = [
        (stripe, sent, "BAD_SIGNATURE", signature(sent, "whsec_wrong")),
        (stripe, sent, "BAD_SIGNATURE", signature(update(acme, "trialing"))),
        (stripe, sent, "BAD_SIGNATURE", ""),
        (stripe, sent, "BAD_SIGNATURE", "t=soon,v1"),
        (stripe, b"\xff\xfe", "BAD_SIGNATURE", signature(sent)),
        (stripe, sent, "STALE_SIGNATURE", old),
        (stripe, sent, "STALE_SIGNATURE", signature(sent, age_seconds=-3600)),
        (stripe, sent, "STALE_SIGNATURE", f"{old},t={int(time.time())}"),
        (stripe, sent, "STALE_SIGNATURE", old.replace(",", "=0,")),
        (asaas, payment(acme), "BAD_SIGNATURE", ""),
        (asaas, payment(acme), "BAD_SIGNATURE", asaas.TOKEN[:-1]),
    ]

    with capture_logs() as logs:
        said = [
            await refused(api, gateway, body, "UNAUTHENTICATED", 401, reason, credential)
            for gateway, body, reason, credential in cases
        ]

    assert "gateway event refused" in str(logs)
    assert not any(holds_part_of(secret, f"{said} {logs}") for secret in (SECRET, asaas.TOKEN))
    assert (await stored(owner), await api.plan(acme)) == (0, "free")


async def test_a_gateway_without_a_secret_takes_nothing(deployment):
    async with deployment.server() as api:
        for gateway, granting in GRANTING.items():
            sent = granting("acme")
            await refused(api, gateway, sent, "UNAUTHENTICATED", 401, "GATEWAY_NOT_CONFIGURED", "")


async def test_any_of_several_secrets_and_of_several_signatures_will_do(deployment):
    async with deployment.server(stripe_webhook_secrets="whsec_old, whsec_new") as api:
        for secret in ("whsec_old", "whsec_new"):
            sent = update("cus_1")
            header = signature(sent, secret).replace(",", f",v1={'0' * 64},v0=x,") + ",hint=y"

            assert stripe.outcome(await stripe.apply(api, sent, header)) == "parked"


async def test_production_refuses_test_mode_events(deployment, owner, acme):
    async with deployment.server(environment="production", stripe_webhook_secrets=SECRET) as api:
        reason = "TEST_EVENT_IN_PRODUCTION"
        await refused(api, stripe, update(acme), "FAILED_PRECONDITION", 400, reason)
        assert await stored(owner) == 0

        assert await stripe.send(api, update(acme) | {"livemode": True}) == ["applied"]


async def test_a_malformed_event_is_refused_by_naming_the_field(api, owner, acme):
    thin = stripe.thin_event("v1.customer.subscription.updated", "sub_1")
    for gateway, sent, words in [
        (stripe, b"", "not JSON"),
        (stripe, b"[" * 100_000, "not JSON"),
        (stripe, [], "top level"),
        (stripe, update(acme) | {"id": "evt\0"}, "id"),
        (stripe, update(acme) | {"created": 10**30}, "created"),
        (stripe, update(acme) | {"data": {}}, "data.object"),
        (stripe, update(acme, items="private"), "data.object.items"),
        (stripe, update(acme, cancel_at="private"), "data.object.cancel_at"),
        (stripe, thin | {"created": "0001-01-01T00:00:00+14:00"}, "created"),
        (asaas, b"\xff{", "not JSON"),
        (asaas, payment(acme) | {"payment": None}, "payment"),
        (asaas, payment(acme) | {"dateCreated": "private"}, "dateCreated"),
        (asaas, payment(acme, due="31/02/2027"), "payment.dueDate"),
        (asaas, payment(acme, value=float("nan")), "payment.value"),
    ]:
        said = await refused(api, gateway, sent, "INVALID_ARGUMENT", 400, "MALFORMED_EVENT")

        assert words in said
        assert "private" not in said
    assert await stored(owner) == 0


async def test_an_event_may_fill_the_size_limit_but_not_pass_it(api, acme):
    for gateway, granting in GRANTING.items():
        full = encoded(granting(acme)).ljust(MAX_PAYLOAD_BYTES)

        for too_big in (full + b" ", full.ljust(3 * MAX_PAYLOAD_BYTES)):
            await refused(api, gateway, too_big, "INVALID_ARGUMENT", 413, "PAYLOAD_TOO_LARGE")

        assert (await gateway.post(api.replica.http_url, full)).json()["outcome"] == "applied"


async def test_the_calls_need_their_scopes_and_a_known_gateway(api, acme):
    relay, other = await api.new_key("gateway"), await api.new_key("provision", "read")

    assert await stripe.send(relay, update(acme)) == ["applied"]
    with fails("PERMISSION_DENIED"):
        await stripe.send(other, update(acme))
    with fails("PERMISSION_DENIED"):
        await relay.ListParkedEvents()
    with fails("INVALID_ARGUMENT", "UNKNOWN_GATEWAY"):
        await relay.ApplyGatewayEvent(gateway="cheque", payload=b"{}")


async def test_payment_details_and_secrets_are_neither_stored_nor_logged(api, owner, acme):
    details = {
        "default_payment_method": {"card": {"last4": "private"}},
        "client_secret": "private",
        "customer_email": "private@example.com",
        "metadata": {"note": "private"},
        "creditCard": {"creditCardToken": "private"},
        "description": "private",
    }

    with capture_logs() as logs:
        for customer in (acme, "cus_stranger"):
            await stripe.send(
                api,
                update(customer, **details),
                stripe.event("invoice.payment_failed", stripe.invoice(customer, **details)),
                stripe.event(
                    "checkout.session.completed", stripe.checkout(customer, "x", **details)
                ),
                stripe.event("payment_intent.created", details),
            )
            created = asaas.event("CREATED", asaas.subscription(customer, **details))
            await asaas.send(api, created, payment(customer, **details))

    everything = await owner.fetchval("SELECT schema_to_xml('quotum', true, false, '')::text")
    kept = f"{everything} {logs} {await api.ListParkedEvents()}"
    assert await stored(owner) == 12
    assert "cus_stranger" in everything
    assert not re.search(f"private|{SECRET}|{asaas.TOKEN}", kept)


async def test_parked_events_are_listed_in_pages_oldest_first(api, acme):
    sent = [update("cus_1", at=day(-1)), update(acme, "active", "price_x"), update("cus_3")]
    await stripe.send(api, *sent)
    support = await api.new_key("support")

    first = await support.ListParkedEvents(page_size=2)
    last = await support.ListParkedEvents(page_size=2, page_token=first.next_page_token)

    assert [each.id for each in [*first.events, *last.events]] == [each["id"] for each in sent]
    assert last.next_page_token == ""
    no_tenant, no_plan = first.events
    assert (no_tenant.gateway_customer_id, when(no_tenant.occurred_at)) == ("cus_1", day(-1))
    assert (no_plan.tenant_id, no_plan.report["items"][0]["price_id"]) == (acme, "price_x")


async def test_outcomes_and_warnings_are_counted(api, acme):
    async def counts():
        async with stripe.http_client(api.replica.http_url) as client:
            page = await client.get("/metrics")
        return {
            sample.labels.get("outcome") or sample.labels["kind"]: sample.value
            for family in text_string_to_metric_families(page.text)
            for sample in family.samples
            if sample.name.endswith("_total") and sample.labels.get("gateway") == "stripe"
        }

    before = await counts()
    await stripe.send(api, update(acme, "active", "price_enterprise", "price_x"), update("cus_1"))
    await stripe.post(api.replica.http_url, update(acme), "forged")

    risen = {
        name: now - before[name] for name, now in (await counts()).items() if now != before[name]
    }
    assert risen == {"applied": 1, "parked": 1, "refused": 1, "unknown_price": 1}
