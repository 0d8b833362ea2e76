from contextlib import aclosing

import pytest

from quotum.billing.settlement import sending
from tests.admin.imports.conftest import run_import  # noqa: F401
from tests.billing.settlement.scenes import Shop, metered, payer, unlimited
from tests.support.fake_stripe import fake_stripe
from tests.support.processes import quotum
from tests.support.stripe_events import SECRET
from tests.support.workers import WarmWorker


@pytest.fixture(autouse=True)
def hurried(monkeypatch):
    monkeypatch.setattr(sending, "WAITS_AFTER_NO_ANSWER_SECONDS", (0, 0))
    monkeypatch.setattr(sending, "WAITS_AFTER_RATE_LIMIT_SECONDS", (0.01, 0.05, 0))
    monkeypatch.setattr("quotum.billing.settlement.processing.LOOK_FOR_TURN_EVERY_SECONDS", 0.05)
    monkeypatch.setattr("quotum_jobs.broker.LOOK_EVERY_MS", 50)
    monkeypatch.setattr("quotum.billing.gateways.stripe.api.CALLS_PER_SECOND", 1000)


@pytest.fixture
async def api(warm_api):
    return await warm_api(stripe_webhook_secrets=SECRET)


@pytest.fixture(scope="package")
async def account():
    async with fake_stripe() as stripe:
        yield stripe


@pytest.fixture
def stripe(account):
    account.__init__()
    return account


@pytest.fixture(scope="module")
async def warm_worker():
    async with aclosing(WarmWorker()) as warm:
        yield warm


@pytest.fixture(autouse=True)
async def no_unwanted_worker(request, warm_worker):
    if "worker" not in request.fixturenames:
        await warm_worker.aclose()


@pytest.fixture
async def worker(warm_worker, deployment, redis_url, stripe):
    return await warm_worker.working(deployment, redis_url, **stripe.settings)


@pytest.fixture
def settle(worker):
    async def sweep():
        run = await worker.sweep("settlement")
        assert (run.status, run.failed) == ("succeeded", 0), run
        return run

    return sweep


@pytest.fixture
def command(deployment, stripe):
    return lambda *words: quotum("settlement", *words, env=deployment.env | stripe.env)


@pytest.fixture
async def shop(deployment, api, stripe, worker):
    await deployment.apply(unlimited())
    return Shop(api, stripe.billing, worker)


@pytest.fixture
async def acme(deployment, api):
    """A Pro tenant who is `cus_acme` at Stripe, and whose tokens are metered."""
    await deployment.apply(metered())
    return await payer(api, "acme")
