"""Usage by day, for the chart. It is summed here, since JavaScript has no exact decimals."""

import re
from collections.abc import Iterable
from decimal import Decimal, localcontext

from starlette.requests import Request

from quotum.accounts.tenants.store import get_tenant
from quotum.backend import Backend
from quotum.base.caller import new_correlation_id
from quotum.base.errors import Invalid
from quotum.limits.reports.daily import USUAL_DAYS, daily_query, daily_series, last_days
from quotum.web.widgets.usage import viewer_in

MAX_DAYS = 92


async def read_history(request: Request) -> object:
    backend: Backend = request.app.state.backend
    viewer, asked = viewer_in(request), request.query_params
    caller, count = viewer.as_caller(new_correlation_id()), _day_count(asked.get("days"))
    async with backend.database.reading(caller) as tx:
        tenant = await get_tenant(tx, viewer.tenant_id)
        days = last_days(tenant, tx.now, count)
    query = daily_query(tenant, asked.get("dimension", ""), days, asked.get("group_by", ""), {})
    series = {
        name: [used.get(day, Decimal()) for day in days]
        for name, used in await daily_series(backend.reports, caller, query)
    }
    totals = [_sum(each[place] for each in series.values()) for place in range(count)]
    return {
        "time_zone": tenant.time_zone,
        "days": days,
        "all": _series(totals),
        "groups": [{"name": name, **_series(each)} for name, each in series.items()],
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
