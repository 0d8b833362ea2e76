"""Whether grants and reservations that have ended slow a tenant's decisions."""

from datetime import UTC, datetime, timedelta
from functools import partial

from tests.bench.load import Consumer, calls_per_second, median_microseconds
from tests.bench.population import populated
from tests.support.processes import serving

EACH = 1000


async def leftovers(postgres, report):
    async with (
        populated(postgres, 2) as deployment,
        serving(deployment.env, deployment.admin_key) as server,
    ):
        api, (clean, cluttered) = server.api, deployment.tenants
        await _clutter(api, cluttered)
        consumers = {
            "none": Consumer([api.channel], api.key, [clean]),
            "ended ones": Consumer([api.channel], api.key, [cluttered]),
        }
        measured = {}
        for measure, unit in ((calls_per_second, "calls/s"), (median_microseconds, "µs")):
            contenders = {n: partial(measure, c, report.seconds) for n, c in consumers.items()}
            measured[unit] = await report.interleave(contenders, unit)
        rates, times = measured.values()
        what = f"with {EACH:,} ended grants and {EACH:,} reservations"
        report.ratio(f"Throughput {what}", rates["ended ones"], rates["none"], at_least=0.8)
        report.ratio(f"One caller's speed {what}", times["none"], times["ended ones"], at_least=0.8)


async def _clutter(api, tenant):
    """Half of the grants are spent and half expire. Half of the reservations lapse."""
    then = datetime.now(UTC) - timedelta(minutes=2)
    await api.set_clock(then)
    await api.override(
        tenant, "LIMIT", "api_calls", limit=0, expires_at=then + timedelta(minutes=1)
    )
    for _ in range(EACH // 2):
        await api.grant(tenant, "api_calls", 2)
        await api.settle(tenant, await api.reserve(tenant, api_calls=2), api_calls=2)
    for _ in range(EACH // 2):
        await api.grant(tenant, "api_calls", 2, (then + timedelta(minutes=1)).isoformat())
        assert (await api.reserve(tenant, api_calls=1)).allowed
    await api.SetTestClock()
