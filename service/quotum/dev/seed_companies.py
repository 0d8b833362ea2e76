"""Invented companies with a past, so that the console has something to show.

None has an e-mail address or a gateway's customer id, so nothing about them is ever sent anywhere.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from dateutil.relativedelta import relativedelta

from quotum.accounts.tenants.model import Tenant
from quotum.accounts.tenants.store import create_tenant
from quotum.base.db.clock import set_test_clock
from quotum.base.db.connections import driver_connection
from quotum.base.db.transactions import Transaction
from quotum.dev.seed_sales import seed_sales
from quotum.dev.seed_work import begin_deliveries, finish_work
from quotum.limits.decisions.requests import Operation, encoded, request, use
from quotum.limits.grants.grants import create_grant
from quotum.limits.rights.overrides import Kind, Override, set_override
from quotum.plans.catalog.applying import apply_catalog
from quotum.plans.catalog.model import Catalog
from quotum.plans.subscriptions.lifecycle import Lifecycle
from quotum.plans.subscriptions.starting import Terms, subscribe


@dataclass(frozen=True, slots=True)
class _Company:
    id: str
    name: str
    plan: str
    usage: Mapping[str, int]
    """In the present window, or for a stock, in all."""


def _usage(api_calls: int, tokens: int, projects: int, seats: int) -> dict[str, int]:
    return {"api_calls": api_calls, "tokens": tokens, "projects": projects, "seats": seats}


# None holds Enterprise, which the recipes take out of the catalog.
_ESTABLISHED = (
    _Company("fernhill", "Fernhill Analytics", "pro", _usage(10_680, 212_400, 14, 12)),
    _Company("ipe-roxo", "Ipê Roxo Logística", "pro", _usage(4_310, 96_000, 9, 6)),
    _Company("larkmoor", "Larkmoor Robotics", "pro", _usage(1_840_000, 431_000, 16, 7)),
    _Company("mossgate", "Mossgate Studio", "", _usage(100, 0, 2, 0)),
    _Company("saltwick", "Saltwick Freight", "pro", _usage(6_920, 148_000, 22, 4)),
)
_NEWCOMER = _Company("tidewren", "Tidewren Health", "pro", _usage(1_260, 41_500, 3, 2))
# Of the present usage, for each earlier month.
_PERCENTS = (31, 44, 40, 58, 69, 63, 82)
_STOCKS = ("projects", "seats")


async def seed_companies(tx: Transaction, catalog: Catalog) -> None:
    """Applies the catalog too. It winds the test clock back, which no other transaction sees."""
    now, frozen_at = tx.now, await tx.value("SELECT frozen_at FROM quotum.deployment")
    tx = await _at(tx, now - relativedelta(months=len(_PERCENTS), days=9))
    await apply_catalog(tx, _earlier(catalog))
    await apply_catalog(tx, catalog)
    held = {company.id: await _sign_up(tx, company) for company in _ESTABLISHED}
    tx = await tx.with_gates(held)
    await set_override(tx, "larkmoor", Override(Kind.LIMIT, "api_calls", None, None, "By contract"))
    for month, percent in enumerate(_PERCENTS):
        tx = await _at(tx, now - relativedelta(months=len(_PERCENTS) - month))
        await _consume(tx, _ESTABLISHED, percent, _PERCENTS[:month])

    tx = await _at(tx, now - timedelta(days=11))
    await begin_deliveries(tx)
    await _sign_up(tx, _NEWCOMER, trial=True)
    expiry = now + timedelta(days=45)
    await create_grant(tx, "fernhill", "api_calls", 2_500, expiry, "Goodwill after an outage")
    await set_override(tx, "fernhill", Override(Kind.LIMIT, "seats", 12, None, "Agreed at renewal"))
    for tenant_id, days in (("saltwick", 5), ("ipe-roxo", 2)):
        tx = await _at(tx, now - timedelta(days=days))
        lifecycle = await Lifecycle.of(tx, tenant_id, held[tenant_id], "The card was declined")
        await lifecycle.record_payment(succeeded=False, idempotency_key="")

    tx = await _at(tx, now)
    await seed_sales(tx, "fernhill")
    await _consume(tx, _ESTABLISHED, 100, _PERCENTS)
    await _consume(tx, (_NEWCOMER,), 100, ())
    await finish_work(tx)
    await set_test_clock(tx, frozen_at, production=False)


def _earlier(catalog: Catalog) -> Catalog:
    pro = catalog.plans["pro"]
    smaller = pro.model_copy(update={"limits": {**pro.limits, "api_calls": 5000}})
    return catalog.model_copy(update={"plans": {**catalog.plans, "pro": smaller}})


async def _at(tx: Transaction, moment: datetime) -> Transaction:
    return replace(tx, now=await set_test_clock(tx, moment, production=False))


async def _sign_up(tx: Transaction, company: _Company, trial: bool = False) -> str:
    """Returns the id of its subscription, if it takes one."""
    await create_tenant(tx, Tenant(company.id, name=company.name))
    if not company.plan:
        return ""
    return (await subscribe(tx, company.id, Terms(company.plan, trial=trial), production=False)).id


async def _consume(
    tx: Transaction, companies: tuple[_Company, ...], percent: int, earlier: tuple[int, ...]
) -> None:
    requests = []
    for company in companies:
        items = []
        for dimension, present in company.usage.items():
            held = present * max(earlier, default=0) // 100 if dimension in _STOCKS else 0
            if (quantity := present * percent // 100 - held) > 0:
                items.append((dimension, quantity))
        key = f"usage-{tx.now:%Y-%m}"
        requests.append(request(company.id, key, use(tx.caller, Operation.CONSUME, items)))
    driver = await driver_connection(tx.connection)
    await driver.execute(
        "SELECT quotum.decide(quotum.decoded($1, $2, $3, $4), true)", *encoded(requests)
    )
