"""Fills a development database with what a first call needs."""

from pathlib import Path

from quotum.accounts.keys.keys import create_key, find_live_key
from quotum.accounts.keys.scopes import Scope
from quotum.accounts.tenants.model import Tenant
from quotum.accounts.tenants.store import create_tenant, list_tenants
from quotum.base.caller import Caller
from quotum.base.db.transactions import Database, Transaction
from quotum.dev.secrets import KeptSecrets
from quotum.dev.seed_companies import seed_companies
from quotum.plans.catalog.applying import apply_catalog
from quotum.plans.catalog.model import Catalog
from quotum.plans.catalog.reading import read_catalog
from quotum.plans.catalog.store import load_catalog

DEMO_TENANT = "demo"


async def seed(database: Database, catalog: Catalog | None, kept: KeptSecrets) -> None:
    """Without a catalog, one that was applied before stays, and a new database gets the demo."""
    async with database.writing(Caller("dev")) as tx:
        if catalog is not None:
            await apply_catalog(tx, catalog)
        elif await load_catalog(tx) is None:
            await _seed_demo(tx)
        kept.admin_key = await _live_key(tx, kept.admin_key, Scope.ADMIN)
        kept.service_key = await _live_key(tx, kept.service_key, Scope.CONSUME, Scope.READ)


async def example_subject(database: Database) -> tuple[str | None, str | None]:
    """A tenant and a dimension to show in a call, as far as there are any."""
    async with database.reading(Caller("dev")) as tx:
        tenants = (await list_tenants(tx, page_size=1, page_token="")).items
        stored = await load_catalog(tx)
    dimensions = stored.catalog.dimensions if stored else {}
    return next((tenant.id for tenant in tenants), None), next(iter(dimensions), None)


async def _seed_demo(tx: Transaction) -> None:
    """`demo` sorts before the companies, so the printed call uses it."""
    catalog = read_catalog(Path(__file__).parent / "demo_catalog.yaml")
    if await tx.value("SELECT environment = 'production' FROM quotum.deployment"):
        await apply_catalog(tx, catalog)
    else:
        await seed_companies(tx, catalog)
    await create_tenant(tx, Tenant(DEMO_TENANT, name="Demo"))


async def _live_key(tx: Transaction, secret: str, *scopes: Scope) -> str:
    if await find_live_key(tx, secret):
        return secret
    return (await create_key(tx, scopes, name="quotum dev")).secret
