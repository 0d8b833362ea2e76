"""Mixed load. Tenants sign up, run into their limits, upgrade and run into them again, so that
some are at a limit whenever a fault strikes, however fast the machine is."""

import asyncio
import itertools
from functools import partial
from random import Random

from tests.drills import plans
from tests.drills.journal import Call, Kind
from tests.drills.plans import CALLS, EVENTS, IMAGES, SEATS, TOKENS

TENANTS_AT_ONCE = 3
CALLERS_EACH = 4
ERRANDS_EACH = 20
PAUSE_SECONDS = 0.04
PROBE_EVERY_SECONDS = 0.02
BURST = 12
MEMBERS = ("ana", "ana", "bo", "zoë o'neil")
"""One is busier, so that she meets her cap before the pool is empty."""

_METHODS = {
    Kind.CONSUME: "CheckAndConsume",
    Kind.RESERVE: "CheckAndConsume",
    Kind.RELEASE: "Release",
    Kind.SETTLE: "SettleReservation",
    Kind.REFUND: "Refund",
    Kind.CREATE_TENANT: "CreateTenant",
    Kind.SUBSCRIBE: "CreateSubscription",
    Kind.FAIL_PAYMENT: "RecordPayment",
    Kind.PAY: "RecordPayment",
    Kind.UPGRADE: "ChangePlan",
}


class Load:
    """Its tenants' ids begin with its name."""

    def __init__(self, sender, name, seed):
        self.sender, self.name, self.seed = sender, name, seed
        self.calls = []
        self.tenants_done = 0
        self.last_allowed = [0.0] * len(sender.servers)
        """When each server was sent the last probe that it allowed."""
        self.is_ending = False
        self._numbers = itertools.count(1)

    async def run(self):
        """Until it is ending, and the errands under way are done."""
        async with asyncio.TaskGroup() as tasks:
            for server in range(len(self.sender.servers)):
                tasks.create_task(self._probe(server))
            for _ in range(TENANTS_AT_ONCE):
                tasks.create_task(self._serve_tenants())

    async def new_tenant(self, name, plan, server=0):
        caller = _Caller(self, f"{self.name}-{name}", "owner", server)
        await caller.sign_up(plan)
        return caller

    async def _probe(self, server):
        """Keeps to one server and to a tenant far from its limit, so that a gap is Quotum's."""
        caller = await self.new_tenant(f"probe{server}", plans.VAST, server)
        while not self.is_ending:
            call = caller.new(Kind.CONSUME, CALLS, 1)
            if await caller.send(call, is_patient=False):
                self.last_allowed[server] = call.sent_at
            await asyncio.sleep(PROBE_EVERY_SECONDS)

    async def _serve_tenants(self):
        while not self.is_ending:
            number = next(self._numbers)
            caller = partial(_Caller, self, f"{self.name}-{number}")
            owner = caller("owner", number)
            if subscription := await owner.sign_up(plans.SMALL):
                errands = (caller(f"caller{n}", n).run_errands() for n in range(CALLERS_EACH))
                await asyncio.gather(owner.change(subscription), *errands)
            self.tenants_done += 1


class _Caller:
    """Does one thing after another for one tenant. The seed fixes its choices."""

    def __init__(self, load, tenant, name, server):
        self.tenant = tenant
        self._load, self._server = load, server
        self._random = Random(f"{load.seed} {tenant} {name}")
        self._keys = (f"{tenant}.{name}.{n}" for n in itertools.count(1))

    def new(self, kind, dimension="", quantity=0, *, key=None, **more):
        call = Call(self.tenant, kind, key or next(self._keys), dimension, quantity, **more)
        self._load.calls.append(call)
        return call

    async def send(self, call, *, is_patient=True, elsewhere=False, **fields):
        if call.kind is not Kind.CREATE_TENANT:
            fields["tenant_id"] = call.tenant
        if call.kind not in (Kind.SETTLE, Kind.UPGRADE):
            fields["idempotency_key"] = call.key
        if call.member and call.kind in (Kind.CONSUME, Kind.RESERVE):
            fields["entities"] = {"member": call.member}
        if call.dimension:
            fields["items"] = [{"dimension": call.dimension, "quantity": call.quantity}]
        return await self._load.sender.unary(
            call, self._server + elsewhere, _METHODS[call.kind], fields, is_patient=is_patient
        )

    async def sign_up(self, plan):
        tenant = {"id": self.tenant, "stripe_customer_id": plans.customer_of(self.tenant)}
        await self.send(self.new(Kind.CREATE_TENANT), tenant=tenant)
        made = await self.send(self.new(Kind.SUBSCRIBE, plan=plan), plan=plan)
        return made and made.subscription.id

    async def change(self, subscription):
        send = partial(self.send, subscription_id=subscription)
        await self._pause(ERRANDS_EACH / 4)
        await send(self.new(Kind.FAIL_PAYMENT), succeeded=False)
        await self._pause(ERRANDS_EACH / 4)
        await send(self.new(Kind.PAY), succeeded=True)
        await self._pause(ERRANDS_EACH / 4)
        await send(self.new(Kind.UPGRADE, plan=plans.LARGE), plan=plans.LARGE)

    async def run_errands(self):
        weights = {
            self._use_calls: 3,
            self._use_tokens: 1,
            self._hold_seats: 2,
            self._reserve_tokens: 2,
            self._burst: 2,
            self._use_images: 2,
            self._reserve_images: 1,
        }
        for errand in self._random.choices(list(weights), weights.values(), k=ERRANDS_EACH):
            if self._load.is_ending:
                return
            await errand()
            await self._pause()

    async def _use_calls(self):
        if await self._ask(call := self.new(Kind.CONSUME, CALLS, self._random.randint(1, 4))):
            await self._perhaps_refund(call)

    async def _use_tokens(self):
        if await self._ask(call := self.new(Kind.CONSUME, TOKENS, self._random.randint(1, 150))):
            await self._perhaps_refund(call)

    async def _hold_seats(self):
        seats = self._random.randint(1, 2)
        if await self._ask(self.new(Kind.CONSUME, SEATS, seats)):
            await self._pause(2)
            await self._ask(self.new(Kind.RELEASE, SEATS, seats))

    async def _use_images(self):
        if await self._ask(call := self._for_a_member(Kind.CONSUME)):
            await self._perhaps_refund(call)

    async def _reserve_images(self):
        await self._reserve(self._for_a_member(Kind.RESERVE))

    def _for_a_member(self, kind):
        member = self._random.choice(MEMBERS)
        return self.new(kind, IMAGES, self._random.randint(1, 3), member=member)

    async def _reserve_tokens(self):
        await self._reserve(self.new(Kind.RESERVE, TOKENS, self._random.randint(20, 200)))

    async def _reserve(self, held):
        if reserved := await self._ask(held, reserve_for={"seconds": 86_400}):
            await self._pause()
            used = self._random.randint(1, held.quantity)
            call = self.new(
                Kind.SETTLE,
                held.dimension,
                used,
                key=held.key,
                held=held.quantity,
                member=held.member,
            )
            if await self._ask(call, reservation_id=reserved.reservation_id):
                await self._perhaps_refund(call)

    async def _burst(self):
        calls = [self.new(Kind.CONSUME, EVENTS, 1) for _ in range(BURST)]
        await asyncio.gather(*map(self._load.sender.batched, calls))
        await asyncio.gather(*map(self._load.sender.batched, self._random.sample(calls, 2)))

    async def _perhaps_refund(self, used):
        if self._random.random() < 0.2:
            quantity = self._random.randint(1, used.quantity)
            refund = self.new(Kind.REFUND, used.dimension, quantity, member=used.member)
            await self._ask(refund, consumption_key=used.key)

    async def _ask(self, call, **fields):
        """Some give up after one attempt, some ask both servers at once, and some ask again."""
        habit, send = self._random.random(), partial(self.send, call, **fields)
        if habit < 0.2:
            return await send(is_patient=False)
        if habit < 0.3:
            here, there = await asyncio.gather(send(), send(elsewhere=True))
            return here or there
        answer = await send()
        if answer and habit < 0.45:
            await send(elsewhere=True)
        return answer

    async def _pause(self, times=1):
        if not self._load.is_ending:
            await asyncio.sleep(self._random.uniform(0.5, 1.5) * times * PAUSE_SECONDS)
