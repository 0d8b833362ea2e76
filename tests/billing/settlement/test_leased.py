"""Leased usage is billed as it is reported."""

from datetime import timedelta

from quotum_client import AsyncClient
from tests.admin.audit.rehearsing import checked
from tests.billing.settlement.scenes import PREPAID_CHECKS, payer, unlimited
from tests.support.deployment import START


async def test_stripe_gets_all_that_was_allowed_and_nothing_of_a_dead_holders_block(
    deployment, api, stripe, settle
):
    await deployment.apply(unlimited())
    acme, allowed, leased = await payer(api, "acme"), 0, 0
    async with AsyncClient(api.replica.grpc_address, api_key=api.key, lease={"tokens"}) as client:
        while leased < 200:
            leased += (await client.consume(acme, {"tokens": 3})).leased
            allowed += 3
    await api.renew(acme, "dead", "tokens", wanted=500)
    await api.renew(acme, "dead", "tokens", used=7, wanted=500)

    await settle()
    assert stripe.meters.totals() == {"cus_acme": allowed + 7}

    await api.set_clock(START + timedelta(minutes=2))
    await api.consume(acme, tokens=1)
    await settle()

    assert stripe.meters.totals() == {"cus_acme": allowed + 8}
    assert await api.used(acme, "tokens") == allowed + 8 + 500
    assert {each.status for each in await checked(deployment, *PREPAID_CHECKS)} == {"passed"}
