import pytest

from quotum.base.caller import Caller
from quotum.base.sweeps import runs
from quotum.base.sweeps.progress import Progress
from quotum.base.sweeps.schedule import Sweep
from quotum.billing.orders.generating import sweep_orders
from tests.billing.orders.shop import Shop


@pytest.fixture
async def shop(api):
    return await Shop.open(api)


@pytest.fixture
def sweep(api):
    """Runs the sweep's own work, after moving the clock, with no worker to wait for."""
    database = api.replica.backend.database

    async def at_moment(moment=None):
        if moment:
            await api.set_clock(moment)
        async with database.writing(Caller("test")) as tx:
            run, _ = await runs.get_run(tx, await runs.request(tx, Sweep.ORDERS))
        await sweep_orders(progress := Progress(database, run))
        return progress.findings

    return at_moment
