import pytest

from tests.admin.retention.conftest import prune  # noqa: F401
from tests.billing.gateways.conftest import api  # noqa: F401
from tests.billing.gateways.worker.conftest import accounts, hurried, stripe, work  # noqa: F401
from tests.billing.purchases.shop import catalog


@pytest.fixture(autouse=True)
async def priced(deployment):
    await deployment.apply(catalog())


@pytest.fixture
async def buyer(api):  # noqa: F811
    """Its plan gives no credits, so that all it has are those of its packs."""
    tenant = await api.new_tenant()
    await api.override(tenant, "LIMIT", "credits", limit=0)
    return tenant
