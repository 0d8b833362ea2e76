"""What caps for each entity cost a decision, and whether many entities cost more than few."""

import random
import uuid
from functools import partial

from tests.bench.load import calls_per_second, median_microseconds
from tests.bench.population import LIMIT, populated, roomy_catalog
from tests.support.api import items
from tests.support.processes import serving

FEW, MANY = 100, 100_000
BATCH, CALLERS = 100, 4

_LIMITED = {
    "credits": {"kind": "flow", "window": "month"},
    "member_credits": {"caps": "credits", "window": "month", "per": "member"},
    "workspace_credits": {"caps": "credits", "window": "month", "per": "workspace"},
}


def _catalog():
    catalog = roomy_catalog()
    catalog["dimensions"] |= _LIMITED
    for plan in (catalog["plans"]["free"], catalog["plans"]["pro"]):
        plan["limits"] |= dict.fromkeys(_LIMITED, LIMIT)
    return catalog


def _named(member):
    return {"member": f"m{member}", "workspace": f"w{member % 10}"}


async def _decide(api, tenant, dimension, callers):
    request = {"tenant_id": tenant, "items": items(**{dimension: 1})}
    answer = await api.BatchCheckAndConsume(
        requests=[request | {"idempotency_key": uuid.uuid4().hex, "entities": by} for by in callers]
    )
    assert all(each.response.allowed for each in answer.results)
    return True


async def entities(postgres, report):
    async with (
        populated(postgres, 2, catalog=_catalog()) as deployment,
        serving(deployment.env, deployment.admin_key) as server,
    ):
        api, (few, many) = server.api, deployment.tenants
        members = {few: FEW, many: MANY}
        print(f"  making {MANY:,} entities ", end="", flush=True)
        for tenant, count in members.items():
            for first in range(0, count, BATCH):
                await _decide(api, tenant, "credits", map(_named, range(first, first + BATCH)))

        def plain():
            return _decide(api, few, "api_calls", [None] * BATCH)

        def capped(tenant):
            callers = random.choices(range(members[tenant]), k=BATCH)
            return _decide(api, tenant, "credits", map(_named, callers))

        async def rate(call):
            return BATCH * await calls_per_second(call, report.seconds, CALLERS)

        calls = {"plain": plain, "few": partial(capped, few), "many": partial(capped, many)}
        rates = await report.interleave({k: partial(rate, c) for k, c in calls.items()}, "calls/s")
        against = f"{MANY:,} entities against {FEW}"
        report.ratio("A decision with two entity caps", rates["few"], rates["plain"], at_least=0.5)
        report.ratio(f"Decisions, {against}", rates["many"], rates["few"], at_least=0.8)

        for name, read in {
            "GetEntitlements": partial(api.GetEntitlements, entities=_named(1)),
            "ListEntities' first page": partial(api.ListEntities, dimension="member_credits"),
        }.items():
            contenders = {
                size: partial(median_microseconds, partial(read, tenant_id=tenant), report.seconds)
                for size, tenant in (("few", few), ("many", many))
            }
            times = await report.interleave(contenders, "µs")
            report.ratio(f"{name}, {against}", times["many"], times["few"], at_most=2)
