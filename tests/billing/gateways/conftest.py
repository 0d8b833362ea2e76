import pytest

from tests.admin.imports.conftest import run_import  # noqa: F401
from tests.support.asaas_events import TOKEN
from tests.support.stripe_events import SECRET


@pytest.fixture
async def api(warm_api):
    return await warm_api(stripe_webhook_secrets=SECRET, asaas_webhook_token=TOKEN)


@pytest.fixture
async def acme(api):
    """A tenant who is the customer "acme" at both gateways."""
    return await api.new_tenant(id="acme", stripe_customer_id="acme", asaas_customer_id="acme")
