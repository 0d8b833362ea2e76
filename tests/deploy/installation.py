"""A server and a worker as real processes, and what shows that they are well."""

import asyncio
from contextlib import asynccontextmanager, suppress

import grpc
import httpx

from tests.support.processes import quotum, running, serving
from tests.support.waiting import within


class Installation:
    def __init__(self, env, api, http, http_urls):
        self.env, self.api = env, api
        self._http, self._http_urls = http, http_urls

    async def reports(self, *, is_up):
        for url in self._http_urls:
            ready, metrics = [await self._http.get(url + path) for path in ("/readyz", "/metrics")]
            if ready.is_success != is_up or f"quotum_database_up {is_up:d}.0" not in metrics.text:
                return False
        return True

    async def works(self):
        """Enough calls at once to use every pooled connection."""
        await within(10, lambda: self.reports(is_up=True))
        await within(10, self._takes_calls)
        (await quotum("sweep", "downgrade", "--wait", env=self.env)).succeeded()

    async def _takes_calls(self):
        async def use():
            with suppress(grpc.aio.AioRpcError):
                tenant = await self.api.new_tenant("pro")
                await self.api.consume(tenant, api_calls=3)
                return await self.api.used(tenant, "api_calls")

        return await asyncio.gather(*(use() for _ in range(12))) == [3] * 12


@asynccontextmanager
async def installed(env, key):
    """Both must last until they are asked to stop."""
    async with (
        serving(env, key) as server,
        running("worker", "--http-port", "0", env=env) as worker,
        httpx.AsyncClient(timeout=60) as http,
    ):
        http_urls = server.http_url, (await worker.logged("serving"))["http_url"]
        yield Installation(env, server.api, http, http_urls)
        for process in (server, worker):
            assert process.process.poll() is None, process.stderr
            (await process.stop()).succeeded()
