"""An AsyncClient, a Client and a sidecar, each a process, with leases on one tenant's tokens."""

import asyncio
import sys
from contextlib import AsyncExitStack, asynccontextmanager

import grpc

from quotum_client._replicas import CHANNEL_OPTIONS
from quotum_client.v1 import entitlement_service_pb2 as pb
from quotum_client.v1.entitlement_service_pb2_grpc import EntitlementServiceStub
from tests.drills import holder, plans
from tests.drills.journal import Outcome, Race, Use
from tests.drills.programs import HeldPort
from tests.drills.waiting import until, waiting_for
from tests.support.proxy import proxying

# Seconds between a holder's calls. At the first, the limit is a minute away. At the second, a block
# that was sized for the first outlasts its term.
STEADY, SLOW, FLAT_OUT = 0.02, 0.15, 0
# More than half of a first block, so that it has been sized to the pace.
LEASED_IN_A_ROW = 30

_AGE = """
    UPDATE quotum.reservations SET expires_at = quotum.business_time()
    WHERE tenant_id = $1 AND status = 'open'
"""


class Holders:
    def __init__(self, stack, race, proxies):
        self._stack, self._race, self._proxies = stack, race, proxies
        folder = stack.keeper.folder
        self._pace = folder / f"{race.tenant}.pace"
        self._records = {
            kind: folder / f"{race.tenant}-{kind}.record" for kind in ("async", "sync", "sidecar")
        }
        for record in self._records.values():
            record.touch()
        self.sidecar_port = HeldPort()
        self._clients = [self._client("async"), self._client("sync")]
        listen = ["--listen", self.sidecar_port.address, "--lease", plans.TOKENS]
        self._sidecar = self._program(
            "sidecar", "listening", "-m", "quotum_client.sidecar", *listen
        )
        self.programs = [*self._clients, self._sidecar]

    async def start(self):
        await asyncio.gather(*(each.start() for each in self.programs))

    def set_pace(self, seconds):
        draft = self._pace.with_suffix(".draft")
        draft.write_text(str(seconds))
        draft.replace(self._pace)

    def cut_off(self):
        for proxy in self._proxies:
            proxy.go_away()

    def reconnect(self):
        for proxy, address in zip(self._proxies, self._stack.addresses, strict=True):
            proxy.target = address

    async def age_leases(self):
        """As if the minute had passed after which they lapse. The next call finds that out."""
        async with self._stack.postgres.connected() as connection:
            await connection.execute(_AGE, self._race.tenant)

    async def until_leasing(self):
        before = {record: len(_uses(record)) for record in self._records.values()}

        def is_leasing(record):
            answered = [use for use in _uses(record)[before[record] :] if use.answered_at]
            return sum(use.is_leased for use in answered[-LEASED_IN_A_ROW:]) == LEASED_IN_A_ROW

        def are_leasing():
            for program in self.programs:
                program.require_alive()
            return all(map(is_leasing, before))

        await until("every holder to decide from a lease", are_leasing, 0.1)

    def uses(self):
        return [use for record in self._records.values() for use in _uses(record)]

    async def call_sidecar(self, channel):
        consume = EntitlementServiceStub(channel).CheckAndConsume

        async def ask(quantity):
            items = [{"dimension": plans.TOKENS, "quantity": quantity}]
            request = pb.CheckAndConsumeRequest(tenant_id=self._race.tenant, items=items)
            try:
                return await consume(request, timeout=holder.TIMEOUT_SECONDS, wait_for_ready=True)
            except grpc.aio.AioRpcError as error:
                if error.code().name not in ("UNAVAILABLE", "DEADLINE_EXCEEDED"):
                    self._race.errors.append(f"{error.code().name} {error.details()}")
                return None

        await holder.use_up(ask, self._records["sidecar"], self._pace)

    async def finish(self, sidecars_caller):
        self.set_pace(FLAT_OUT)
        async with waiting_for("the sidecar's caller to find nothing left"):
            await sidecars_caller
        self._sidecar.terminate()
        for program in self.programs:
            await program.until_done()

    def _client(self, kind):
        arguments = kind, self._race.tenant, plans.TOKENS, self._records[kind], self._pace
        return self._program(kind, holder.READY, "-P", holder.__file__, *arguments)

    def _program(self, kind, ready_when, *arguments):
        variables = {
            "QUOTUM_ADDRESS": ",".join(proxy.address for proxy in self._proxies),
            "QUOTUM_API_KEY": self._stack.key,
        }
        name, command = f"{self._race.tenant}-{kind}", [sys.executable, *arguments]
        return self._stack.program(name, ready_when, command, lambda: {"variables": variables})


@asynccontextmanager
async def holding(drill):
    """The block begins once each has a lease. After it they race to the limit, and then end."""
    stack, owner = drill.stack, await drill.load.new_tenant("holders", plans.LEASING)
    drill.race = race = Race(owner.tenant, plans.LIMITS[plans.LEASING][plans.TOKENS])
    async with AsyncExitStack() as exits:
        proxies = [await exits.enter_async_context(proxying(each)) for each in stack.addresses]
        holders = Holders(stack, race, proxies)
        exits.callback(holders.sidecar_port.close)
        exits.callback(lambda: race.uses.extend(holders.uses()))
        holders.set_pace(STEADY)
        await holders.start()
        channel = grpc.aio.insecure_channel(holders.sidecar_port.address, CHANNEL_OPTIONS)
        await exits.enter_async_context(channel)
        tasks = await exits.enter_async_context(asyncio.TaskGroup())
        sidecars_caller = tasks.create_task(holders.call_sidecar(channel))
        await holders.until_leasing()
        yield holders
        await holders.finish(sidecars_caller)


def _uses(record):
    uses = []
    for line in record.read_text().split("\n")[:-1]:
        what, quantity, at = line.split()
        if what == holder.ASKED:
            uses.append(Use(int(quantity), float(at)))
        else:
            uses[-1].answered_at, uses[-1].is_leased = float(at), what == holder.LEASED
            uses[-1].outcome = Outcome.DENIED if what == holder.DENIED else Outcome.ACKNOWLEDGED
    return uses
