import pytest

from tests.support.asaas_events import TOKEN
from tests.support.stripe_events import SECRET


@pytest.fixture
async def api(warm_api):
    return await warm_api(stripe_webhook_secrets=SECRET, asaas_webhook_token=TOKEN)


@pytest.fixture
def prune(api):
    async def at_moment(worker, moment):
        await api.set_clock(moment)
        run = await worker.sweep("retention")
        assert (run.status, run.failed, run.findings) == ("succeeded", 0, [])
        return run

    return at_moment
