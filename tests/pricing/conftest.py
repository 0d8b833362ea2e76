import pytest

from tests.support.pricing import price_list


@pytest.fixture(autouse=True)
async def priced(deployment, api):
    await api.set_clock("2030-03-01T00:00")
    await deployment.apply(price_list())


@pytest.fixture
async def free(api):
    return await api.new_tenant()


@pytest.fixture
async def pro(api):
    tenant = await api.new_tenant()
    await api.subscribe(tenant, "pro")
    return tenant


@pytest.fixture
async def uncapped(api, pro):
    """On Pro, with no limit for a session."""
    await api.override(pro, "LIMIT", "session_credits", unlimited=True)
    return pro


@pytest.fixture
async def team(api):
    tenant = await api.new_tenant()
    await api.subscribe(tenant, "team", quantity=2)
    return tenant
