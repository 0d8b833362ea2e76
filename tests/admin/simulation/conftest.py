from contextlib import nullcontext

import pytest
import yaml

from quotum.admin.simulation import simulating
from quotum.base.caller import Caller
from quotum.plans.catalog.reading import parse_catalog


@pytest.fixture
async def simulate(deployment):
    """`await simulate(catalog)`, with the catalog as plain data."""

    async def run(data, days=30, on_progress=lambda count: None):
        catalog = parse_catalog(yaml.dump(data, sort_keys=False).encode(), "catalog.yaml")
        async with deployment.database() as database:
            return await simulating.simulate(
                database,
                deployment.runtime_url,
                Caller("test"),
                catalog,
                days,
                lambda *_: nullcontext(on_progress),
            )

    return run
