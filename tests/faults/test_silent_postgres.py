import asyncio
from urllib.parse import urlsplit

from tests.support.proxy import proxying
from tests.support.receivers import partner_server
from tests.support.workers import working


async def test_servers_and_workers_go_on_after_a_failover_that_closes_no_connection(
    deployment, redis_url, monkeypatch
):
    monkeypatch.setattr("quotum.base.db.watchdog.CHECK_TIMEOUT_SECONDS", 5)
    address = urlsplit(deployment.runtime_url).netloc.rpartition("@")[2]
    async with proxying(address) as old_host, proxying(old_host.address) as front:
        url = deployment.runtime_url.replace(address, front.address)
        async with (
            partner_server() as partner,
            deployment.server(database_url=url) as api,
            working(deployment, redis_url, database_url=url),
        ):
            await partner.subscribe(api, "tenant.created")
            is_up = asyncio.Queue()
            api.replica.backend.watchdog.listeners.append(is_up.put)

            with old_host.holding_answers():
                front.target = address
                assert [await is_up.get(), await is_up.get()] == [False, True]

                await api.new_tenant()
                await partner.has_received(1)
