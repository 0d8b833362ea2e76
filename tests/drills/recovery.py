"""Whether every process is fit again. Nothing here helps one to be."""

import grpc
import httpx

from quotum.dev.cluster import RUNTIME
from tests.drills.waiting import until
from tests.support.stripe_events import http_client

# More than a server has connections, so that a dead or read-only one cannot hide in its pool.
CALLS_IN_A_ROW = 10

_SESSIONS = "SELECT count(*) FROM pg_stat_activity WHERE usename = $1"


async def until_all_answer(stack, status, names=None):
    """To a probe of readiness."""
    async with http_client("") as http:
        for name in names or stack.http_ports:

            async def answers(url=f"http://{stack.http_ports[name].address}/readyz"):
                stack.require_alive()
                try:
                    return (await http.get(url)).status_code == status
                except httpx.TransportError:
                    return False

            await until(f"{name}'s /readyz to answer {status}", answers, 0.1)


async def until_recovered(stack, servers, tenant):
    await until_all_answer(stack, 200)
    for api in servers:
        await until("each server's pool to work", lambda api=api: _can_write_and_read(api, tenant))

    async def has_left_the_standby():
        postgres = stack.postgres
        async with postgres.connected(postgres.standby) as standby:
            return not await standby.fetchval(_SESSIONS, RUNTIME)

    await until("every process to leave the standby", has_left_the_standby, 0.1)


async def _can_write_and_read(api, tenant):
    try:
        for _ in range(CALLS_IN_A_ROW):
            await api.UpdateTenant(tenant={"id": tenant}, update_mask={"paths": ["name"]})
            await api.ListSubscriptions(tenant_id=tenant)
    except grpc.aio.AioRpcError:
        return False
    return True
