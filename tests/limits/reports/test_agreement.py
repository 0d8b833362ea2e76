"""Queries, the feed and the counters tell the same story, whatever happens."""

import random
from collections import Counter
from datetime import timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest

from tests.support.api import at, when
from tests.support.usage import read_on, sums

ZONES = ["UTC", "Asia/Kathmandu", "America/New_York", "Pacific/Kiritimati"]
RATES = {"images": 4, "large_tokens": Decimal("0.003"), "credits": 1}
START = at("2030-03-01")


class History:
    """Calls at random, and notes what the caller knows that it has used."""

    def __init__(self, api, tenant, chance):
        self.api, self.tenant, self.chance = api, tenant, chance
        self.now, self.zone = START, "UTC"
        self.used, self.refundable, self.held, self.leases = [], [], [], []

    def draw(self):
        action, member, model = map(self.chance.choice, (list(RATES), "ab", "xyz"))
        labels = {"by": {"member": member}, "properties": {"model": model}}
        return action, f"{action} {member} {model}", labels

    def note(self, instant, group, units):
        self.used.append((instant, group, units * RATES[group.split()[0]]))

    async def consume(self):
        action, group, labels = self.draw()
        key, units = str(self.chance.random()), self.chance.randint(2, 9)
        late = max(START, self.now - timedelta(minutes=self.chance.choice([0, 0, 70, 3000])))
        answer = await self.api.consume(
            self.tenant, key, occurred_at=late, **labels, **{action: units}
        )
        assert answer.allowed
        self.note(late, group, units)
        self.refundable.append((key, action, late, group))

    async def refund(self):
        if self.refundable:
            key, action, instant, group = self.refundable.pop(
                self.chance.randrange(len(self.refundable))
            )
            await self.api.refund(self.tenant, key, **{action: 2})
            self.note(instant, group, -2)

    async def reserve(self):
        action, group, labels = self.draw()
        answer = await self.api.reserve(self.tenant, seconds=50_000, **labels, **{action: 9})
        self.held.append((answer, action, self.now, group))

    async def settle(self):
        if self.held:
            answer, action, instant, group = self.held.pop()
            if self.now < when(answer.reserved_until):
                await self.api.settle(self.tenant, answer, **{action: 3})
                self.note(instant, group, 3)

    async def lease(self):
        action, group, labels = self.draw()
        name = str(self.chance.random())
        if (await self.api.renew(self.tenant, name, action, wanted=9, **labels)).ceiling:
            await self.api.renew(self.tenant, name, action, used=2, wanted=9, **labels)
            self.note(self.now, group, 2)
            self.leases.append((name, action, labels, self.now, group))

    async def end_lease(self):
        if self.leases:
            name, action, labels, instant, group = self.leases.pop()
            await self.api.renew(self.tenant, name, action, used=5, **labels)
            self.note(instant, group, 3)

    async def wait(self):
        self.now += timedelta(minutes=self.chance.choice([1, 50, 700, 1500]))
        await self.api.set_clock(self.now)

    async def move(self):
        self.zone = self.chance.choice(ZONES)
        await self.api.UpdateTenant(tenant={"id": self.tenant, "time_zone": self.zone})

    def expected(self, bucket, start, end):
        cut = {"hour": {}, "day": {"hour": 0}, "month": {"hour": 0, "day": 1}}[bucket]
        totals = Counter()
        for instant, group, credits in self.used:
            begins = instant.astimezone(ZoneInfo(self.zone)).replace(minute=0, **cut)
            if start <= instant < end:
                totals[f"{begins.astimezone(ZoneInfo('UTC')):%Y-%m-%dT%H:%M} {group}"] += credits
        return {key: total for key, total in totals.items() if total}


@pytest.mark.parametrize("seed", range(4))
async def test_queries_the_feed_and_the_counters_agree(api, team, add_up, owner, seed):
    chance = random.Random(seed)
    history = History(api, team, chance)
    steps = {add_up: 2, history.move: 1, history.consume: 8, history.wait: 4} | dict.fromkeys(
        [history.refund, history.reserve, history.settle, history.lease, history.end_lease], 2
    )
    groups = ("action", "entity.member", "property.model")
    for number, step in enumerate(chance.choices(list(steps), list(steps.values()), k=100)):
        await step()
        if number % 5 == 4:
            bucket = chance.choice(["hour", "day", "month"])
            start, end = sorted(
                START + (history.now - START) * chance.uniform(-0.3, 1.3) for _ in "ab"
            )
            found = await sums(api, team, "credits", *groups, bucket=bucket, start=start, end=end)
            assert found == history.expected(bucket, start, end)

    total = sum(credits for _, _, credits in history.used)
    entries, _ = await read_on(api, page_size=17)
    assert sum(Decimal(entry.pools.get("credits", entry.quantity)) for entry in entries) == total
    assert await sums(api, team, "credits") == {"": total}
    assert total == await owner.fetchval(
        "SELECT sum(used - reserved - coalesce(unreported, 0)) FROM quotum.counters"
        " WHERE dimension = 'credits'"
    )
