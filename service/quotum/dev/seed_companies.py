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
from quotum.base.db.transactions import Transaction
from quotum.billing.purchases.purchases import grant_pack
from quotum.dev.seed_sales import seed_sales
from quotum.dev.seed_usage import DAYS, Usage, lease_messages
from quotum.dev.seed_work import begin_deliveries, finish_work
from quotum.limits.grants.grants import create_grant
from quotum.limits.rights.overrides import Kind, Override, set_budget, set_override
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
    _Company("quillon", "Quillon Press", "pro", _usage(0, 0, 9, 1)),
    _Company("saltwick", "Saltwick Freight", "pro", _usage(6_920, 148_000, 22, 4)),
)
_NEWCOMER = _Company("tidewren", "Tidewren Health", "pro", _usage(1_260, 41_500, 3, 2))
_NEWCOMERS_DAYS = 11
# Each failed payment, by how many days ago it was.
_DECLINED = {5: "saltwick", 2: "ipe-roxo"}


async def seed_companies(tx: Transaction, catalog: Catalog) -> None:
    """Applies the catalog too. It winds the test clock back, which no other transaction sees."""
    now, frozen_at = tx.now, await tx.value("SELECT frozen_at FROM quotum.deployment")
    tx = await _at(tx, now - relativedelta(months=3, days=9))
    await apply_catalog(tx, _earlier(catalog))
    await apply_catalog(tx, catalog)
    held = {company.id: await _sign_up(tx, company) for company in _ESTABLISHED}
    tx = await tx.with_gates(held)
    await set_override(tx, "larkmoor", Override(Kind.LIMIT, "api_calls", None, None, "By contract"))
    usage = Usage(now)
    for company in _ESTABLISHED:
        await usage.spread(tx, company.id, company.usage)
    usage.spend_credits(tx, "fernhill")

    for ago in reversed(range(DAYS)):
        tx = await _at(tx, now - timedelta(days=ago))
        if ago == _NEWCOMERS_DAYS:
            await begin_deliveries(tx)
            await _sign_up(tx, _NEWCOMER, trial=True)
            await usage.spread(tx, _NEWCOMER.id, _NEWCOMER.usage, ago + 1)
            await _favor(tx, "fernhill", catalog)
        if declined := _DECLINED.get(ago):
            lifecycle = await Lifecycle.of(tx, declined, held[declined], "The card was declined")
            await lifecycle.record_payment(succeeded=False, idempotency_key="")
        await usage.consume(tx, ago)

    await set_budget(tx, "fernhill", "member_credits", "cy", 700)
    await lease_messages(tx, "fernhill")
    await (await Lifecycle.of(tx, "quillon", held["quillon"], "Closed for the season")).pause()
    await seed_sales(tx, "fernhill")
    await finish_work(tx)
    await set_test_clock(tx, frozen_at, production=False)


async def _favor(tx: Transaction, tenant_id: str, catalog: Catalog) -> None:
    expiry = tx.now + timedelta(days=56)
    await create_grant(tx, tenant_id, "api_calls", 2_500, expiry, "Goodwill after an outage")
    await set_override(tx, tenant_id, Override(Kind.LIMIT, "seats", 12, None, "Agreed at renewal"))
    [(name, pack)] = catalog.packs.items()
    await grant_pack(tx, tenant_id, "cs_demo", name, pack, 2, "Paid at checkout")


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
