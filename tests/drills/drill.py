"""One fault under load of its own, from calm to recovery."""

import asyncio
import itertools
import time
from random import Random

from tests.drills import plans
from tests.drills.flood import Flood
from tests.drills.journal import Kind
from tests.drills.load import Load
from tests.drills.recovery import until_recovered
from tests.drills.waiting import until, waiting_for

SHORT_SECONDS = 1.5
FULL_SECONDS = 6
STEADY_BATCHES_A_SECOND = 12


class Drill:
    def __init__(self, stack, sender, name, seed, is_full, answered_before):
        self.stack, self.name, self.is_full = stack, name, is_full
        self.load = Load(sender, name, seed)
        self.random = Random(f"{seed} {name}")
        self.seconds = FULL_SECONDS if is_full else SHORT_SECONDS
        self.floods = []
        self.race = None
        self._answered_before = answered_before
        self.note = ""
        self.gap_seconds = self.servers_back_seconds = self.workers_back_seconds = None
        self._recovery = None

    async def run(self, fault):
        async with asyncio.TaskGroup() as self._tasks:
            load = self._tasks.create_task(self.load.run())
            await until(
                "a first denial", lambda: any(c.was_denied or c.error for c in self.load.calls)
            )
            if self.is_full:
                steady = await self.new_flood("steady")
                self._tasks.create_task(
                    steady.trickle(STEADY_BATCHES_A_SECOND, lambda: self.load.is_ending)
                )
            await asyncio.sleep(self.random.uniform(0, 0.3))
            struck_at = time.monotonic()
            await fault(self)
            if not self._recovery:
                self.over()
            await self.until_back()
            self.gap_seconds = self._longest_gap(struck_at, time.monotonic())
            self.load.is_ending = True
            async with waiting_for("the patient callers' answers"):
                await load
        self.stack.require_alive()

    def calls(self):
        return [*self.load.calls, *(call for flood in self.floods for call in flood.calls())]

    def answered(self):
        """How many requests of floods have been decided, in this drill and those before it."""
        return self._answered_before + sum(flood.answered for flood in self.floods)

    async def new_flood(self, name, tenants=10):
        callers = [await self.load.new_tenant(f"{name}{n}", plans.VAST) for n in range(tenants)]
        channels = self.load.sender.flood_channels
        self.floods.append(Flood(channels, self.stack.key, [each.tenant for each in callers]))
        return self.floods[-1]

    async def until_back(self):
        self.servers_back_seconds, self.workers_back_seconds = [await e for e in self._recovery]
        await self.until_recovered()

    async def until_recovered(self):
        await until_recovered(self.stack, self.load.sender.servers, f"{self.name}-probe0")

    def victims(self, programs):
        """Each in turn, or in a short run one of them."""
        return self.random.sample(programs, len(programs) if self.is_full else 1)

    async def last(self, *, at_least=0, times=1):
        for earlier in self._recovery or ():
            earlier.cancel()
        self._recovery = None
        await asyncio.sleep(max(self.seconds * times, at_least))

    def over(self):
        """Recovery is timed from here, or else from the fault's return."""
        now, back = time.monotonic(), (self._servers_back, self._workers_back)
        self._recovery = [self._tasks.create_task(each(now)) for each in back]

    async def acknowledged(self, count):
        """Waits until so many calls, sent from now on, have been."""
        calls, first = self.load.calls, len(self.load.calls)
        await until(
            f"{count} acknowledgements",
            lambda: sum(call.acknowledged_at is not None for call in calls[first:]) >= count,
        )

    async def _servers_back(self, since):
        load = self.load
        await until("each server to allow a call", lambda: min(load.last_allowed) > since)
        return time.monotonic() - since

    async def _workers_back(self, since):
        workers, accepted = self.stack.workers, self.stack.partners.accepted
        swept, delivered = [_sweeps_ended(each) for each in workers], len(accepted)

        def have_swept():
            self.stack.require_alive()
            return all(_sweeps_ended(each) > n for each, n in zip(workers, swept, strict=True))

        await until("each worker to finish a sweep", have_swept, 0.05)
        await until("a webhook to arrive", lambda: len(accepted) > delivered)
        return time.monotonic() - since

    def _longest_gap(self, start, end):
        allowed = (call.acknowledged_at for call in self.load.calls if call.kind is Kind.CONSUME)
        times = [start, *sorted(at for at in allowed if at and start < at < end), end]
        return max(later - earlier for earlier, later in itertools.pairwise(times))


def _sweeps_ended(worker):
    return worker.output().count('"sweep ended"')
