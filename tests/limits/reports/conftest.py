import pytest

from quotum.limits.reports.summing import sum_usage
from tests.support.pricing import price_list


@pytest.fixture(autouse=True)
async def priced(deployment, api):
    await api.set_clock("2030-03-01T00:00")
    await deployment.apply(price_list())


@pytest.fixture
async def team(api):
    tenant = await api.new_tenant()
    await api.subscribe(tenant, "team", quantity=2)
    return tenant


@pytest.fixture
async def add_up(deployment):
    """Does what a worker does every few seconds."""
    async with deployment.database() as database:
        yield lambda: sum_usage(database)


@pytest.fixture(params=["from the ledger", "from the totals"])
async def settled(request, add_up):
    async def nothing():
        pass

    return add_up if request.param == "from the totals" else nothing
