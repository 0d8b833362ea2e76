from contextlib import asynccontextmanager

import httpx
import pytest

from tests.support.receivers import partner_server, smtp_server


@pytest.fixture(autouse=True)
def own_ports(monkeypatch):
    """Below the address guard, so that even a broken one reaches only the test's own servers."""
    ports, strays = set(), []
    send = httpx.AsyncHTTPTransport.handle_async_request

    async def fenced(transport, request):
        if request.url.host != "127.0.0.1" or request.url.port not in ports:
            strays.append(request.url)
            raise httpx.ConnectError("not a server of this test")
        return await send(transport, request)

    monkeypatch.setattr(httpx.AsyncHTTPTransport, "handle_async_request", fenced)
    yield ports
    assert not strays


@pytest.fixture
def own_partner(own_ports):
    @asynccontextmanager
    async def serve():
        async with partner_server() as partner:
            own_ports.add(httpx.URL(partner.url).port)
            yield partner

    return serve


@pytest.fixture
async def partner(own_partner):
    async with own_partner() as serving:
        yield serving


@pytest.fixture
async def mailbox():
    async with smtp_server() as serving:
        yield serving


@pytest.fixture(autouse=True)
def brisk_broker(monkeypatch):
    monkeypatch.setattr("quotum_jobs.broker.LOOK_EVERY_MS", 50)
