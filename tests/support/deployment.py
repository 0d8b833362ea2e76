"""A migrated database of a test's own, and servers on it."""

import copy
import uuid
from contextlib import asynccontextmanager
from datetime import timedelta
from pathlib import Path

import asyncpg
import grpc
import yaml

from quotum.accounts.keys.keys import create_key
from quotum.base.caller import Caller
from quotum.base.db.clock import set_test_clock
from quotum.base.db.transactions import Database
from quotum.base.schema.migrate import migrate
from quotum.base.settings import Environment, Settings
from quotum.plans.catalog.applying import apply_catalog
from quotum.plans.catalog.reading import parse_catalog, read_catalog
from quotum.replica import running_replica
from tests.support.api import Api, at

CATALOG = Path(__file__).parent.parent / "catalog.yaml"
START = at("2027-01-15T12:00:00")
ENCRYPTION_KEY = "Gv7Qm2Xc9Lp4Zt8Rk1Hy6Bn3Wd5Fs0Ja"

_SET_UP_AHEAD = timedelta(days=20)
_CATALOG_DATA = yaml.safe_load(CATALOG.read_bytes())


def catalog_data():
    """The test catalog as plain data, to be changed and given to `Deployment.apply`."""
    return copy.deepcopy(_CATALOG_DATA)


@asynccontextmanager
async def connected(url):
    connection = await asyncpg.connect(url)
    try:
        yield connection
    finally:
        connection.terminate()


class Deployment:
    def __init__(self, postgres, name, admin_key=None):
        self.postgres = postgres
        self.name = name
        self.admin_key = admin_key
        self.runtime_url = postgres.runtime_url(name)
        self.owner_url = postgres.owner_url(name)
        self.superuser_url = postgres.superuser_url(name)
        # A recycled one replaces these two with its spares'.
        self.open_database, self.connected = Database, connected

    @classmethod
    async def empty(cls, postgres, template="template0", admin_key=None):
        name = f"test_{uuid.uuid4().hex}"
        async with connected(postgres.superuser_url()) as superuser:
            await superuser.execute(
                f"CREATE DATABASE {name} TEMPLATE {template} OWNER quotum_owner"
            )
        return cls(postgres, name, admin_key)

    @classmethod
    async def create(cls, postgres, frozen_at=START):
        """Migrated, with the test catalog and an admin key."""
        deployment = await cls.empty(postgres)
        await migrate(deployment.owner_url, deployment.runtime_url, Environment.DEVELOPMENT)
        async with deployment.database() as database:
            # Or what is made next would lie in a test's future, once today is later than START.
            async with database.writing(Caller("test")) as tx:
                await set_test_clock(tx, frozen_at and frozen_at - _SET_UP_AHEAD, production=False)
            async with database.writing(Caller("test")) as tx:
                await apply_catalog(tx, read_catalog(CATALOG))
                await set_test_clock(tx, frozen_at, production=False)
                deployment.admin_key = (await create_key(tx, ["admin"])).secret
        return deployment

    async def copy(self):
        return await self.empty(self.postgres, self.name, self.admin_key)

    async def drop(self):
        async with connected(self.postgres.superuser_url()) as superuser:
            await superuser.execute(f"DROP DATABASE {self.name} WITH (FORCE)")

    @property
    def env(self):
        """The variables with which a `quotum` command joins it."""
        return {
            "QUOTUM_ENVIRONMENT": "development",
            "QUOTUM_DATABASE_URL": self.runtime_url,
            "QUOTUM_OWNER_DATABASE_URL": self.owner_url,
            "QUOTUM_ENCRYPTION_KEYS": ENCRYPTION_KEY,
        }

    def settings(self, **changes):
        usual = {
            "environment": "development",
            "database_url": self.runtime_url,
            "encryption_keys": ENCRYPTION_KEY,
        }
        return Settings(**{**usual, "grpc_port": 0, "http_port": 0, **changes})

    @asynccontextmanager
    async def database(self):
        database = self.open_database(self.runtime_url)
        try:
            yield database
        finally:
            await database.close()

    @asynccontextmanager
    async def server(self, **settings):
        """A replica in this process. Yields an admin's client, whose `replica` is that server."""
        async with (
            running_replica(self.settings(**settings)) as replica,
            grpc.aio.insecure_channel(replica.grpc_address) as channel,
        ):
            api = Api(channel, self.admin_key)
            api.replica = replica
            yield api

    async def apply(self, data):
        catalog = parse_catalog(
            yaml.dump(data, Dumper=yaml.CSafeDumper, sort_keys=False, encoding="utf-8"),
            "catalog.yaml",
        )
        async with self.database() as database, database.writing(Caller("test")) as tx:
            return await apply_catalog(tx, catalog)
