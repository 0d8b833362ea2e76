import asyncio
import time
from contextlib import AsyncExitStack

from quotum.billing.gateways.asaas.api import AsaasApi
from quotum.billing.gateways.stripe.api import StripeApi
from tests.support import fake_asaas, fake_stripe


async def test_calls_are_spaced_out_and_a_429_is_waited_out_for_longer_each_time():
    async def check(fake, api, calls_per_second):
        fake.holds({"id": "sub_1"})
        fake.failures = [429, 429]
        assert await api.subscription("sub_1") == {"id": "sub_1"}
        first, second, third = fake.requested_at
        assert second - first >= 0.25
        assert third - second >= 1

        started = time.monotonic()
        await asyncio.gather(*(api.subscription("sub_1") for _ in range(3)))
        assert fake.requested_at[-1] - started >= 2 / calls_per_second

    async with AsyncExitStack() as stack:
        stripe = await stack.enter_async_context(fake_stripe.fake_stripe())
        asaas = await stack.enter_async_context(fake_asaas.fake_asaas())
        stripe_api = StripeApi(fake_stripe.KEY, stripe.url, production=False)
        asaas_api = AsaasApi(fake_asaas.KEY, asaas.url)
        stack.push_async_callback(stripe_api.close)
        stack.push_async_callback(asaas_api.close)
        await asyncio.gather(check(stripe, stripe_api, 10), check(asaas, asaas_api, 5))
