from functools import partial

import pytest

from quotum.billing.gateways import requests
from quotum.billing.gateways.asaas import api as asaas_api
from quotum.billing.gateways.stripe import api as stripe_api
from tests.support.fake_asaas import fake_asaas
from tests.support.fake_stripe import fake_stripe
from tests.support.workers import working


@pytest.fixture(autouse=True)
def hurried(monkeypatch):
    """test_pace.py has the real waits."""
    monkeypatch.setattr(requests, "FIRST_WAIT_SECONDS", 0)
    monkeypatch.setattr(stripe_api, "CALLS_PER_SECOND", 1000)
    monkeypatch.setattr(asaas_api, "CALLS_PER_SECOND", 1000)


@pytest.fixture(scope="module")
async def accounts():
    """A server takes a while to stop, so a module's tests share them."""
    async with fake_stripe() as stripe, fake_asaas() as asaas:
        yield stripe, asaas


@pytest.fixture
def stripe(accounts):
    accounts[0].__init__()
    return accounts[0]


@pytest.fixture
def asaas(accounts):
    accounts[1].__init__()
    return accounts[1]


@pytest.fixture
def work(deployment, redis_url):
    """Starts a worker with the settings given."""
    return partial(working, deployment, redis_url)
