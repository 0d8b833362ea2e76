"""Usage by day, for the chart. It is summed here, since JavaScript has no exact decimals."""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from decimal import Decimal, localcontext
from zoneinfo import ZoneInfo

from starlette.requests import Request

from quotum.accounts.tenants.store import get_tenant
from quotum.backend import Backend
from quotum.base.caller import new_correlation_id
from quotum.base.errors import Invalid
from quotum.limits.reports.queries import Bucket, Query, query_usage
from quotum.web.widgets.usage import viewer_in

USUAL_DAYS, MAX_DAYS = 30, 92
# More colours than these cannot be told apart.
MAX_GROUPS = 5


async def read_history(request: Request) -> object:
    backend: Backend = request.app.state.backend
    viewer, asked = viewer_in(request), request.query_params
    caller, count = viewer.as_caller(new_correlation_id()), _day_count(asked.get("days"))
    group_by = asked.get("group_by", "")
    async with backend.database.reading(caller) as tx:
        zone = ZoneInfo((await get_tenant(tx, viewer.tenant_id)).time_zone)
        today = tx.now.astimezone(zone).date()
    days = [today - timedelta(days=back) for back in reversed(range(count))]
    query = Query(
        viewer.tenant_id,
        asked.get("dimension", ""),
        datetime.combine(days[0], time(), zone),
        datetime.combine(today + timedelta(days=1), time(), zone),
        Bucket.DAY,
        [group_by] if group_by else [],
        max_groups=MAX_GROUPS,
    )
    groups: dict[str | None, dict[date | None, Decimal]] = defaultdict(dict)
    for start, group, quantity in (await query_usage(backend.reports, caller, query)).rows:
        name = None if group is None else group.get(group_by, "")
        groups[name][start and start.astimezone(zone).date()] = quantity
    series = {name: [used.get(day, Decimal()) for day in days] for name, used in groups.items()}
    in_order = sorted(series, key=lambda name: (name is None, -_sum(series[name]), name))
    totals = [_sum(each[place] for each in series.values()) for place in range(count)]
    return {
        "time_zone": zone.key,
        "days": days,
        "all": _series(totals),
        "groups": [{"name": name, **_series(series[name])} for name in in_order],
    }


def _day_count(given: str | None) -> int:
    if not given:
        return USUAL_DAYS
    if not (re.fullmatch(r"[0-9]{1,9}", given) and 1 <= int(given) <= MAX_DAYS):
        raise Invalid("INVALID_FIELD", f"days must be a whole number from 1 to {MAX_DAYS}.")
    return int(given)


def _series(quantities: list[Decimal]) -> dict[str, object]:
    return {"total": f"{_sum(quantities):f}", "by_day": [f"{each:f}" for each in quantities]}


def _sum(quantities: Iterable[Decimal]) -> Decimal:
    with localcontext(prec=60):
        return sum(quantities, Decimal())
