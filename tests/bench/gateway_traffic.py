"""Signed Stripe events at a steady rate, each of which changes a mirrored subscription."""

import asyncio
import time
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import UTC, datetime
from itertools import count

from tests.support import stripe_events as stripe
from tests.support.deployment import connected

EVENTS_PER_SECOND = 20
# A tenant's events are seconds apart, so none ties with the one before it.
MIRRORED_TENANTS = 100
GATEWAY_SETTINGS = {"QUOTUM_STRIPE_WEBHOOK_SECRETS": stripe.SECRET}

_CHANGES = """
    SELECT count(*) FROM quotum.billing_events
    WHERE actor = 'stripe'
        AND type IN ('subscription.created', 'payment.failed', 'payment.recovered')
"""


class GatewayTraffic:
    """The events concern tenants who are being decided for, the hot one included."""

    def __init__(self, deployment, servers):
        self._deployment, self._servers = deployment, servers
        self._anchor = datetime.now(UTC)
        self._sent, self._seconds = 0, 0

    @asynccontextmanager
    async def posting(self):
        """Posts on schedule, to each server in turn, whether or not earlier posts are answered."""
        async with AsyncExitStack() as stack:
            clients = [
                await stack.enter_async_context(stripe.http_client(each.http_url))
                for each in self._servers
            ]
            started = time.perf_counter()

            async def keep_posting():
                for number in count(1):
                    posts.create_task(self._post(clients[number % len(clients)], self._sent))
                    self._sent += 1
                    await asyncio.sleep(started + number / EVENTS_PER_SECOND - time.perf_counter())

            async with asyncio.TaskGroup() as posts:
                schedule = posts.create_task(keep_posting())
                yield
                schedule.cancel()
            # This includes the wait for the last answers, so a backlog lowers the rate.
            self._seconds += time.perf_counter() - started

    async def report(self, report, words="", **target):
        async with connected(self._deployment.owner_url) as owner:
            assert await owner.fetchval(_CHANGES) == self._sent, "an event changed no subscription"
        rate = self._sent / self._seconds
        report.figure(f"Gateway events applied a second{words}", rate, f"{rate:.1f}", **target)

    async def _post(self, client, number):
        lap, place = divmod(number, MIRRORED_TENANTS)
        event = stripe.update(
            f"cus_{place}",
            "past_due" if lap % 2 else "active",
            at=datetime.now(UTC),
            start=self._anchor,
            billing_cycle_anchor=self._anchor,
            metadata={"tenant_id": self._deployment.tenants[place]},
        )
        reply = await stripe.post_with(client, event)
        assert reply.json().get("outcome") == "applied", reply.text


@asynccontextmanager
async def gateway_traffic(deployment, server, report):
    traffic = GatewayTraffic(deployment, [server])
    async with traffic.posting():
        yield
    await traffic.report(report, at_least=EVENTS_PER_SECOND - 0.5)
