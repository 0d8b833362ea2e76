import pytest

from quotum.base.db.connections import create_engine, driver_connection
from tests.admin.audit.rehearsing import Rehearsal, disk_safety
from tests.admin.imports.conftest import run_import  # noqa: F401
from tests.billing.gateways.conftest import api  # noqa: F401


@pytest.fixture(scope="module")
async def safe_disk(postgres):
    """The tests' Postgres spares the disk, which is a P0."""
    async with disk_safety(postgres, "on"):
        yield


@pytest.fixture(scope="module")
async def engines():
    """By URL. Most tests get the same database, and so can share a connection."""
    kept = {}
    yield kept
    for engine in kept.values():
        await engine.dispose()


@pytest.fixture
async def rehearsal(deployment, engines):
    """It sees what the test commits, until its first write to the same rows."""
    url = deployment.superuser_url
    if url not in engines:
        engines[url] = create_engine(url, pool_size=1)
    async with engines[url].connect() as connection:
        await connection.exec_driver_sql("DISCARD PLANS")  # This also begins the transaction.
        yield Rehearsal(deployment, connection, await driver_connection(connection))
