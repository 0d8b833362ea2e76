import asyncio
import json
from datetime import timedelta

import pytest

from quotum.limits.grants import grants as granting
from tests.billing.gateways.mirrors import day, parked
from tests.billing.purchases.shop import TEN_DOLLARS, catalog, grants, left, told
from tests.support.api import fails, when
from tests.support.deployment import START
from tests.support.stripe_events import apply, bought, event, pack_session, refunded, send


async def test_a_session_grants_once_whichever_of_its_events_comes_first(api, buyer):
    session = pack_session(buyer, customer="cus_new")
    completed = bought(session)
    succeeded = event("checkout.session.async_payment_succeeded", session)

    assert await send(api, succeeded, completed, completed) == ["applied", "stale", "duplicate"]

    [grant] = await grants(api, buyer)
    assert (grant.quantity, grant.prepaid, grant.HasField("expires_at")) == (500, True, False)
    assert (await api.consume(buyer, credits=500)).allowed
    [purchase] = await told(api, buyer, "purchased")
    assert (purchase["session_id"], purchase["grant_ids"]["credits"]) == (session["id"], grant.id)
    assert (await api.GetTenant(tenant_id=buyer)).tenant.stripe_customer_id == "cus_new"


async def test_events_that_race_grant_once_and_miss_no_refund(api, buyer):
    session = pack_session(buyer)
    events = [bought(session), refunded(session, 200), bought(session), bought(session)]

    await asyncio.gather(*(apply(api, each) for each in events))

    assert await left(api, buyer) == [400]


async def test_a_delayed_payment_grants_only_once_it_succeeds(api, buyer):
    good, bad = (pack_session(buyer, payment_status="unpaid") for _ in range(2))
    failures = [event("checkout.session.async_payment_failed", bad) for _ in range(2)]
    await send(api, bought(good), *failures, bought(bad))
    assert (await left(api, buyer), await parked(api)) == ([], [])
    assert [each["session_id"] for each in await told(api, buyer, "payment_failed")] == [bad["id"]]

    paid = good | {"payment_status": "paid"}
    await send(api, event("checkout.session.async_payment_succeeded", paid))
    assert await left(api, buyer) == [500]


async def test_discounts_and_the_buyers_own_currency_do_not_hinder(api, buyer):
    free = {"payment_status": "no_payment_required", "payment_intent": None, "amount_total": 0}
    conversion = {"source_currency": "usd", "amount_subtotal": 1000}
    converted = {"currency": "eur", "amount_subtotal": 930, "currency_conversion": conversion}

    await send(api, *(bought(pack_session(buyer, **fields)) for fields in (free, converted)))

    assert await left(api, buyer) == [500, 500]


async def test_several_packs_of_several_dimensions_expire_together(api, buyer):
    await send(api, bought(pack_session(buyer, "bundle", quantity="3", amount_subtotal=3000)))

    assert await left(api, buyer) == [300, 153, 15]
    assert {when(each.expires_at) for each in await grants(api, buyer)} == {day(30)}
    await api.set_clock(day(30))
    assert not (await api.consume(buyer, credits=1)).allowed


async def test_a_paid_pack_is_not_lost_to_the_limit_on_grants(api, buyer, monkeypatch):
    monkeypatch.setattr(granting, "MAX_ACTIVE", 1)
    await api.grant(buyer, "credits", 1)
    with fails("INVALID_ARGUMENT", "TOO_MANY_GRANTS"):
        await api.grant(buyer, "credits", 1)

    await send(api, bought(pack_session(buyer)))

    assert await left(api, buyer) == [1, 500]


async def test_only_the_vendors_metadata_picks_a_pack(api, buyer):
    by_reference = pack_session(buyer, None, client_reference_id="credits_500", customer="cus_1")
    of_a_plan = pack_session(buyer, mode="setup", payment_status="no_payment_required")
    assert await send(api, bought(by_reference), bought(of_a_plan)) == ["ignored"] * 2
    assert await left(api, buyer) == []

    payment_link = pack_session(None, client_reference_id=buyer)
    assert await send(api, bought(payment_link)) == ["applied"]


async def test_a_session_waits_for_its_pack_and_for_the_tenant_that_it_names(
    api, deployment, buyer, work
):
    await api.new_tenant(stripe_customer_id="cus_1")
    newcomers = pack_session("newcomer", customer="cus_1", client_reference_id=buyer)
    events = bought(pack_session(buyer, "small")), bought(newcomers), refunded(newcomers, 100)
    assert await send(api, *events) == ["parked", "parked", "ignored"]
    assert await parked(api) == ["unknown_pack", "unknown_tenant"]

    async with work() as worker:
        await worker.idle()
        await deployment.apply(catalog(small={"grants": {"credits": 7}, "prices": TEN_DOLLARS}))
        await api.new_tenant(id="newcomer")
        await worker.idle()

    assert [await left(api, buyer), await left(api, "newcomer"), await parked(api)] == [
        [7],
        [450],
        [],
    ]
    assert [each["parked_for"] for each in await told(api, buyer, "parked")] == ["unknown_pack"]


async def test_a_retired_pack_is_granted_while_its_dimensions_take_grants(api, deployment, buyer):
    selling = catalog(gems={"grants": {"gems": 1}, "prices": TEN_DOLLARS})
    selling["dimensions"]["gems"] = {"kind": "stock"}
    await deployment.apply(selling)
    await deployment.apply(catalog() | {"packs": {}})

    events = bought(pack_session(buyer)), bought(pack_session(buyer, "gems"))

    assert await send(api, *events) == ["applied", "parked"]


@pytest.mark.parametrize(
    ("obstacle", "oddities"),
    [
        ("wrong_price", [{"amount_subtotal": 999}, {"currency": "brl"}, {"quantity": "2"}]),
        ("invalid_quantity", [{"quantity": each} for each in ("0", "1.5", "-1", "9" * 18)]),
    ],
)
async def test_what_is_not_the_packs_price_waits_for_a_person(api, buyer, obstacle, oddities):
    sessions = [pack_session(buyer, **each) for each in oddities]
    await send(api, *map(bought, sessions))
    assert await parked(api) == [obstacle] * len(sessions)

    await send(api, *(refunded(each, 1000) for each in sessions))
    assert (await parked(api), await left(api, buyer)) == ([], [])


async def test_a_dismissed_session_is_never_granted(api, deployment, buyer, work, prune):
    session = pack_session(buyer, "small")
    await send(api, sent := bought(session))
    await api.DismissParkedEvent(gateway="stripe", id=sent["id"], reason="Granted by hand")
    await deployment.apply(catalog(small={"grants": {"credits": 7}, "prices": TEN_DOLLARS}))
    async with work() as worker:
        await prune(worker, START + timedelta(days=400))

    assert await send(api, bought(session)) == ["ignored"]
    assert await left(api, buyer) == []


async def test_a_purchase_is_exported_and_erased_with_its_tenant(api, owner, buyer, stripe, work):
    session = pack_session(buyer)
    await send(api, refunded(session, 100), bought(session))
    records = (await api.ExportTenant(tenant_id=buyer)).records
    [purchase] = [json.loads(each.json) for each in records if each.kind == "purchases"]
    assert purchase["pack"] == "credits_500"

    await api.EraseTenant(tenant_id=buyer)

    later = bought(session), refunded(session, 1000), bought(pack_session(buyer))
    assert await send(api, *later) == ["ignored"] * 3
    async with work(**stripe.settings) as worker:
        await worker.idle()
    assert stripe.requests == []
    assert await owner.fetch("SELECT * FROM quotum.gateway_events WHERE subject <> ''") == []
    assert await owner.fetch("SELECT * FROM quotum.purchases") == []
