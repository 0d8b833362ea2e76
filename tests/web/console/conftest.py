from pathlib import Path

import pytest

from quotum import dev
from quotum.base.caller import Caller
from quotum.dev.seed_companies import seed_companies
from quotum.plans.catalog.reading import read_catalog
from tests.support.console import console_at


@pytest.fixture
async def console(api):
    async with console_at(api.replica.http_url, api.key) as signed_in:
        yield signed_in


@pytest.fixture
async def companies(api):
    """The demo data of `quotum dev`."""
    catalog = read_catalog(Path(dev.__file__).parent / "demo_catalog.yaml")
    async with api.replica.backend.database.writing(Caller("dev")) as tx:
        await seed_companies(tx, catalog)
