"""The fixtures that all tests share."""

import asyncio
import gc
from contextlib import aclosing
from urllib.parse import urlsplit

import pytest
import redis
import uvloop

from quotum.base.process import spare_the_collector
from quotum.base.settings import Settings
from quotum.base.telemetry.logs import configure_logs
from quotum.dev import binaries
from quotum.dev.postgres import running_postgres
from quotum.dev.valkey import running_valkey
from tests.support.browser import running_browser, watched_page
from tests.support.deployment import Deployment, connected
from tests.support.patience import PATIENT, places
from tests.support.recycling import Recycler
from tests.support.transports import each_transport  # noqa: F401
from tests.support.workers import working

# As in production.
asyncio.set_event_loop_policy(uvloop.EventLoopPolicy())

# No test crashes this Postgres or its machine. Those that do have their own.
_SPARING = {"fsync": "off", "full_page_writes": "off"}


@pytest.fixture(scope="session", autouse=True)
def logs():
    configure_logs("info")


@pytest.fixture(scope="session", autouse=True)
def collector():
    """Servers run in this process, whose heap of collected tests is slow to walk."""
    spare_the_collector()
    gc.enable()


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    """Override it where Quotum must give up in this process as it does in production."""
    for place in places(PATIENT):
        monkeypatch.setattr(*place)


@pytest.fixture(scope="session")
def postgres_bin(request):
    return binaries.postgres_bin(Settings().postgres_bin, major=request.config.option.postgres)


@pytest.fixture(scope="session")
async def postgres(request, tmp_path_factory, postgres_bin):
    with running_postgres(tmp_path_factory.mktemp("stores"), postgres_bin) as running:
        await _spare_the_disk(running)
        if request.config.option.postgres > 15:
            await _cheapen_passwords(running)
        yield running


async def _spare_the_disk(postgres):
    async with connected(postgres.superuser_url()) as superuser:
        for name, value in _SPARING.items():
            await superuser.execute(f"ALTER SYSTEM SET {name} = {value}")
        await superuser.execute("SELECT pg_reload_conf()")


async def _cheapen_passwords(postgres):
    """A test opens about ten connections, and most of the cost of each is hashing its password."""
    async with connected(postgres.superuser_url()) as superuser:
        await superuser.execute("ALTER ROLE ALL SET scram_iterations = 1; SET scram_iterations = 1")
        for url in map(urlsplit, (postgres.superuser_url(), postgres.owner_url())):
            await superuser.execute(f"ALTER ROLE {url.username} PASSWORD '{url.password}'")


@pytest.fixture(scope="session")
def valkey(tmp_path_factory):
    program = binaries.valkey_server(Settings().valkey_server)
    with running_valkey(tmp_path_factory.mktemp("stores"), program) as running:
        yield running


@pytest.fixture
def redis_url(valkey):
    with redis.Redis.from_url(valkey.url) as client:
        client.flushall()
    return valkey.url


@pytest.fixture(scope="session")
async def template(postgres):
    return await Deployment.create(postgres)


@pytest.fixture(scope="session")
async def recycler(template):
    async with aclosing(Recycler(template)) as recycler:
        yield recycler


@pytest.fixture
async def deployment(recycler):
    """A database with only the test catalog in it, and the clock frozen at START."""
    return await recycler.deployment()


@pytest.fixture
def warm_api(deployment, recycler):
    """`await warm_api(**settings)`. Use `deployment.server()` where a server must be new."""
    return recycler.api


@pytest.fixture
async def api(warm_api):
    return await warm_api()


@pytest.fixture
async def other_api(deployment, recycler):
    """A second replica."""
    return await recycler.api(replica=2)


@pytest.fixture
async def worker(deployment, redis_url):
    async with working(deployment, redis_url) as running:
        yield running


@pytest.fixture
async def owner(deployment):
    async with deployment.connected(deployment.owner_url) as connection:
        yield connection


@pytest.fixture
async def runtime(deployment):
    async with deployment.connected(deployment.runtime_url) as connection:
        yield connection


@pytest.fixture
async def superuser(deployment):
    async with deployment.connected(deployment.superuser_url) as connection:
        yield connection


@pytest.fixture(scope="session")
async def browser():
    async with running_browser() as running:
        yield running


@pytest.fixture
async def page(browser):
    """It fails the test on a console error, unless `page.expect_error(pattern)` announced it."""
    async with watched_page(browser) as watched:
        yield watched
