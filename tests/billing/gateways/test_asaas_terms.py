"""A charge buys what it was made for, whatever has become of its subscription."""

from itertools import permutations

from tests.billing.gateways.mirrors import day, mirrored, new_customer
from tests.support.api import at, when
from tests.support.asaas_events import event, payment, send, subscription
from tests.support.fake_asaas import FakeAsaas

MONTH, YEAR = at("2027-02-15T03"), at("2028-01-15T03")
YEARLY = {"cycle": "YEARLY", "value": 490}
ENTERPRISE = {"externalReference": "enterprise", "value": 999}


def moved_then_paid(tenant, **move):
    asaas, held = FakeAsaas(), subscription(tenant)
    asaas.holds(held)
    charge = asaas.charges(held["id"], "2027-01-15")
    return [
        event("CREATED", held),
        event("UPDATED", asaas.updates(held["id"], **move), day(1)),
        event("RECEIVED", asaas.receives(charge), day(2)),
    ]


async def bought(api, tenant):
    return await api.plan(tenant), when((await mirrored(api, tenant)).current_period_end)


async def test_a_charge_paid_after_a_move_buys_its_own_plan_and_cycle_in_any_order(api):
    await api.set_clock(day(2))
    for move in (YEARLY, ENTERPRISE | {"cycle": "YEARLY"}):
        # The shorter ones have lost the subscription's creation.
        for order in [*permutations(range(3)), (1, 2), (2, 1)]:
            tenant = await new_customer(api)
            events = moved_then_paid(tenant, **move)

            await send(api, *(events[place] for place in order))

            assert await bought(api, tenant) == ("pro", MONTH), (move, order)


async def test_a_charge_that_asaas_updated_buys_the_new_terms(api, acme):
    await api.set_clock(day(2))
    await send(api, event("CREATED", payment(acme)))

    await send(api, *moved_then_paid(acme, update_pending_payments=True, **YEARLY))

    assert await bought(api, acme) == ("pro", YEAR)


async def test_the_new_plan_comes_with_its_own_charge(api, acme):
    await api.set_clock(day(31))
    await send(api, *moved_then_paid(acme, **ENTERPRISE))
    assert await api.plan(acme) == "pro"

    await send(api, event("RECEIVED", payment(acme, "2027-02-15", value=999), day(31)))

    assert await api.plan(acme) == "enterprise"


async def test_a_charge_with_interest_or_a_discount_buys_what_it_was_made_for(api):
    await api.set_clock(day(2))
    for fields in (
        {"value": 50.2, "originalValue": 49},
        {"value": 30, "dateCreated": "2027-01-15"},
    ):
        tenant = await new_customer(api)
        *moves, _ = moved_then_paid(tenant, **YEARLY)

        await send(api, *moves, event("RECEIVED", payment(tenant, **fields), day(2)))

        assert await bought(api, tenant) == ("pro", MONTH), fields
