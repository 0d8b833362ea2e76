"""Two servers, two workers, Postgres with a standby, and Valkey, each a real process."""

import asyncio
import json
import secrets
import sys
from contextlib import asynccontextmanager

import grpc

from quotum.accounts.keys.keys import create_key
from quotum.base.caller import Caller
from quotum.base.db.transactions import Database
from quotum.base.schema.migrate import migrate
from quotum.base.settings import Environment, Settings
from quotum.dev import binaries
from quotum.dev.children import Child
from quotum.dev.cluster import OWNER, RUNTIME
from quotum.dev.valkey import CONFIG
from quotum.plans.catalog.applying import apply_catalog
from quotum.plans.catalog.reading import parse_catalog
from tests.drills import plans
from tests.drills.partners import partners
from tests.drills.postgres import Pair
from tests.drills.programs import HeldPort, Program
from tests.drills.switch import switching
from tests.support.api import Api

# Set up for a pooler in every drill, and put behind one in `restart-pooler`.
POOLED = ("server-2", "worker-2")


class Stack:
    def __init__(self, keeper, switch, partners):
        self.keeper, self.switch, self.partners = keeper, switch, partners
        settings = Settings()
        self.postgres = Pair(keeper, binaries.postgres_bin(settings.postgres_bin))
        self.redis = self._valkey(binaries.valkey_server(settings.valkey_server))
        self._encryption_key = secrets.token_hex(32)
        self._ports = [HeldPort(), HeldPort()]
        self.addresses = [port.address for port in self._ports]
        self.http_ports = {}
        self.servers = [
            self._quotum(f"server-{n}", "serve", "--grpc-port", port.number)
            for n, port in enumerate(self._ports, start=1)
        ]
        self.workers = [self._quotum(f"worker-{n}", "worker") for n in (1, 2)]

    async def start(self):
        await asyncio.gather(self.postgres.start_primary(), self.redis.start())
        await self._set_up_database()
        self.point_at_primary()
        programs = [each.start() for each in (*self.servers, *self.workers)]
        await asyncio.gather(self.postgres.add_standby(), *programs)
        async with self.admin() as api:
            self.partners.secret = (await self.partners.receiver.subscribe(api)).secret

    def point_at_primary(self):
        self.switch.port = self.postgres.primary.port.number

    def require_alive(self):
        stores = self.postgres.primary, self.postgres.standby, self.redis
        for program in filter(None, (*self.servers, *self.workers, *stores)):
            program.require_alive()

    @asynccontextmanager
    async def admin(self):
        options = [("grpc.use_local_subchannel_pool", 1)]
        async with grpc.aio.insecure_channel(self.addresses[0], options) as channel:
            yield Api(channel, self.key)

    async def _set_up_database(self):
        runtime_url = self.postgres.url(RUNTIME)
        await migrate(self.postgres.url(OWNER), runtime_url, Environment.DEVELOPMENT)
        catalog = parse_catalog(json.dumps(plans.CATALOG).encode(), "catalog.yaml")
        database = Database(runtime_url)
        async with database.writing(Caller("drills")) as tx:
            await apply_catalog(tx, catalog)
            self.key = (await create_key(tx, ["admin"])).secret
        await database.close()

    def _valkey(self, program):
        self._redis_port, password = HeldPort(), secrets.token_hex(16)
        self.redis_url = f"redis://:{password}@{self._redis_port.address}/0"
        return self.program(
            "valkey",
            "Ready to accept connections",
            [program, "-", "--port", self._redis_port.number],
            lambda: {"stdin": f"{CONFIG}requirepass {password}\n"},
        )

    def _quotum(self, name, *arguments):
        self.http_ports[name] = port = HeldPort()
        command = [sys.executable, "-m", "quotum", *arguments, "--http-port", port.number]
        return self.program(
            name, '"serving"', command, lambda: {"variables": self._variables(name)}
        )

    def _variables(self, name):
        address = self.switch.side_address if name in POOLED else self.switch.address
        return {
            "QUOTUM_ENVIRONMENT": "development",
            "QUOTUM_DATABASE_URL": self.postgres.url(RUNTIME, address),
            "QUOTUM_PREPARED_STATEMENTS": "false" if name in POOLED else "true",
            "QUOTUM_REDIS_URL": self.redis_url,
            "QUOTUM_ENCRYPTION_KEYS": self._encryption_key,
            **self.partners.stripe.env,
        }

    def program(self, name, ready_when, command, options):
        folder = self.keeper.folder

        def spawn():
            log = folder / f"{name}.log"
            return Child(list(map(str, command)), log=log, cwd=folder, **options())

        return Program(name, self.keeper, spawn, ready_when)


@asynccontextmanager
async def running_stack(keeper):
    """The janitor ends its processes."""
    async with switching() as switch, partners() as others:
        stack = Stack(keeper, switch, others)
        await stack.start()
        yield stack
