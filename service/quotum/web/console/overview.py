"""What needs a look: sweeps, backlogs, and tenants near a limit or past due."""

from starlette.responses import Response

from quotum.base.sweeps import runs
from quotum.base.sweeps.schedule import Sweep
from quotum.limits.usage.near_limits import LOWERINGS, WARNINGS, list_near_limits
from quotum.plans.subscriptions.past_due import list_past_due
from quotum.web.console import queries
from quotum.web.console.lists import PAGE_SIZE, Listing, columns, from_snapshots
from quotum.web.console.serving import route
from quotum.web.console.visit import Visit

SHOWN = 6

_NEAR = Listing(
    "near_limits",
    columns(
        "tenant_id tenant_name quota.dimension quota.used quota.limit quota.level warned_at"
        " quota.entity cause"
    ),
)
_PAST_DUE = Listing("past_due", columns("tenant_id tenant_name plan past_due_since grace_ends_at"))


async def overview(visit: Visit) -> Response:
    async with visit.reading() as tx:
        sweeps = []
        for sweep in Sweep:
            last = success = await runs.latest(tx, sweep)
            if last and last.error:
                success = await runs.latest(tx, sweep, succeeded=True)
            sweeps.append((sweep, last, success))
        # Apart, or a day's expired trials would push every warning off the page.
        near = [
            each
            for types in (WARNINGS, LOWERINGS)
            for each in (await list_near_limits(tx, PAGE_SIZE, "", types)).items
        ]
        past_due = await list_past_due(tx, SHOWN, "")
        backlogs = await queries.count_backlogs(tx)
    return visit.render(
        "overview",
        sweeps=sweeps,
        backlogs=backlogs,
        most=queries.MAX_COUNTED,
        near=sorted(near, key=lambda each: each.warned_at, reverse=True)[:SHOWN],
        past_due=past_due.items,
        now=tx.now,
    )


async def near_limits(visit: Visit) -> Response:
    return await _NEAR.show(visit, from_snapshots(visit, list_near_limits))


async def past_due(visit: Visit) -> Response:
    return await _PAST_DUE.show(visit, from_snapshots(visit, list_past_due))


routes = [route("", overview), route("near-limits", near_limits), route("past-due", past_due)]
