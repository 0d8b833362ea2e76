"""A simulation agrees with really running the usage, whatever happened."""

import random
from collections import Counter
from contextlib import suppress
from datetime import timedelta

import grpc
import pytest

from quotum.admin.simulation import simulating
from tests.support.api import at, items
from tests.support.pricing import price_list

START = at("2030-03-01T06:00")
USES = {"images": 40, "small_tokens": 90_000, "requests": 7, "minutes": 150, "projects": 5}


class Customer:
    """Every choice comes from a call's own seed, so that another tenant can make the same calls."""

    def __init__(self, api, tenant):
        self.api, self.tenant = api, tenant
        self.denied, self.reservations, self.grants = Counter(), {}, []
        self.subscription = None

    def _use(self, chance):
        names = chance.sample(list(USES), chance.choice([1, 1, 2]))
        by = {"member": chance.choice("ab"), "workspace": chance.choice("xy")}
        return by, {name: chance.randint(1, USES[name]) for name in names}

    def _note(self, answer):
        if not answer.allowed:
            self.denied[self.tenant[-1], answer.denied_dimension] += 1
        return answer.allowed

    async def consume(self, key, now, seed):
        chance = random.Random(seed)
        by, use = self._use(chance)
        late = max(now - timedelta(hours=30), START) if chance.random() < 0.1 else None
        return self._note(await self.api.consume(self.tenant, key, occurred_at=late, by=by, **use))

    async def record(self, key, now, seed):
        by, use = self._use(random.Random(seed))
        await self.api.RecordUsage(
            tenant_id=self.tenant, idempotency_key=key, items=items(**use), entities=by
        )

    async def reserve(self, key, now, seed):
        by, use = self._use(random.Random(seed))
        answer = await self.api.reserve(self.tenant, key, seconds=200_000, by=by, **use)
        self.reservations[key] = answer, use
        return self._note(answer)

    async def settle(self, key, now, reserved):
        answer, use = self.reservations[reserved]
        await self.api.settle(self.tenant, answer, **{name: n // 2 for name, n in use.items()})

    async def refund(self, key, now, consumed):
        await self.api.refund(self.tenant, consumed, key)

    async def release(self, key, now, seed):
        await self.api.release(self.tenant, key, by=self._use(random.Random(seed))[0], projects=2)

    async def correct(self, key, now, seed):
        await self.api.SetUsage(
            tenant_id=self.tenant, dimension="minutes", used=seed % 300, reason="recount"
        )

    async def grant(self, key, now, seed):
        dimension = ["credits", "minutes", "projects"][seed % 3]
        ends = (now + timedelta(days=1 + seed % 20)).isoformat()
        prepaid = dimension == "minutes" and seed % 2 == 0
        quantity = 2 if dimension == "projects" else 150
        self.grants.append(
            await self.api.grant(self.tenant, dimension, quantity, ends, prepaid=prepaid)
        )

    async def revoke(self, key, now, seed):
        if self.grants:
            await self.api.RevokeGrant(
                tenant_id=self.tenant, grant_id=self.grants.pop().id, reason="mistake"
            )

    async def override(self, key, now, seed):
        name = ["credits", "minutes", "daily_credits"][seed % 3]
        ends = now + timedelta(days=1 + seed % 9)
        await self.api.override(self.tenant, "LIMIT", name, limit=seed % 900, expires_at=ends)

    async def budget(self, key, now, seed):
        await self.api.SetBudget(
            tenant_id=self.tenant, dimension="member_credits", entity="a", limit=400
        )

    async def change_plan(self, key, now, seed):
        plan = ["pro", "pro", "team", "team", None][seed % 5]
        held = {"tenant_id": self.tenant, "subscription_id": self.subscription}
        if self.subscription and plan:
            await self.api.ChangePlan(**held, plan=plan, at_period_end=seed % 7 == 0)
        elif self.subscription:
            await self.api.CancelSubscription(**held)
            self.subscription = None
        else:
            self.subscription = (await self.api.subscribe(self.tenant, plan or "pro")).id

    async def lease(self, key, now, seed):
        by = {"member": "b"}
        if (await self.api.renew(self.tenant, key, "images", wanted=5, by=by)).ceiling >= 3:
            await self.api.renew(self.tenant, key, "images", used=2, wanted=5, by=by)
            if seed % 3:
                await self.api.renew(self.tenant, key, "images", used=3, by=by)


STEPS = {"consume": 24, "reserve": 5, "settle": 4, "refund": 3, "release": 3, "grant": 3} | (
    dict.fromkeys(["record", "correct", "revoke", "override", "budget"], 1) | {"change_plan": 2}
)


def invent(seed, steps, length=130):
    chance, now = random.Random(seed), START
    calls = [(n, "change_plan", f"first{n}", now, n * 2) for n in range(2)]
    keys = {(n, step): [] for n in range(2) for step in steps}
    for number, step in enumerate(chance.choices(list(steps), list(steps.values()), k=length)):
        now += timedelta(seconds=chance.choice([1, 1, 20, 4000, 50_000, 150_000]))
        who, argument = chance.randrange(2), chance.randrange(10**6)
        if about := {"settle": "reserve", "refund": "consume"}.get(step):
            if not keys[who, about]:
                continue
            argument = keys[who, about].pop()
        keys[who, step].append(f"k{number}")
        calls.append((who, step, f"k{number}", now, argument))
    return calls


async def run(api, prefix, calls):
    """Returns the calls that succeeded, and the denials."""
    await api.set_clock(START)
    customers = [Customer(api, await api.new_tenant(id=f"{prefix}{n}")) for n in range(2)]
    succeeded = []
    for call in calls:
        who, step, key, now, argument = call
        await api.set_clock(now)
        with suppress(grpc.aio.AioRpcError):
            if await getattr(customers[who], step)(key, now, argument) is not False:
                succeeded.append(call)
    return succeeded, sum((each.denied for each in customers), Counter())


def stricter(chance):
    catalog = price_list()
    for plan in catalog["plans"].values():
        for name, limit in plan["limits"].items():
            if limit != "unlimited":
                plan["limits"][name] = int(limit * chance.choice([0.15, 0.3, 0.6, 1.5]))
    catalog["dimensions"]["images"]["costs"]["credits"] = chance.choice([3, 6])
    catalog["plans"]["pro"]["rollover"]["credits"]["max"] = 100
    return catalog


@pytest.fixture(autouse=True)
async def priced(deployment, api, monkeypatch):
    await api.set_clock(START - timedelta(days=1))
    await deployment.apply(price_list())
    # So that pages end, and runs of entries end within requests.
    monkeypatch.setattr(simulating, "TENANTS_AT_ONCE", 1)
    monkeypatch.setattr(simulating, "ENTRIES_AT_ONCE", 7)


@pytest.mark.parametrize("seed", range(2))
async def test_the_catalog_in_force_denies_nothing_anew(api, simulate, seed):
    _, denied = await run(api, "a", invent(seed, STEPS | {"lease": 4}))
    assert denied, "the history must reach its limits"

    for days in (100, 25, 8):
        report = await simulate(price_list(), days)
        assert report.requests > 0
        assert (report.denied, report.denied_in_force_too) == ([], 0)
        assert report.lost_features == report.overage_by_tenant == []


@pytest.mark.parametrize("seed", range(2, 5))
async def test_another_catalog_denies_what_it_really_would(deployment, api, simulate, seed):
    usage, _ = await run(api, "a", invent(seed, STEPS))
    other = stricter(random.Random(seed))
    report = await simulate(other, days=100)

    await api.set_clock(START - timedelta(hours=1))
    await deployment.apply(other)
    _, denied = await run(api, "b", usage)
    assert denied.total() >= 5, "the history must reach the other catalog's limits"
    assert len({dimension for _, dimension in denied}) >= 2, "and more than one of them"
    assert {(each.tenant_id[-1], each.dimension): each.count for each in report.denied} == denied
