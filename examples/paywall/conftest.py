import asyncio
from pathlib import Path

import pytest
from demo import create_tables
from fastapi.testclient import TestClient
from paywall import create_app

pytest_plugins = ["quotum_client.testing"]


@pytest.fixture(scope="session")
def quotum_catalog():
    return Path(__file__).parent / "catalog.yaml"


@pytest.fixture(scope="session")
def app(quotum_stack):
    asyncio.run(create_tables(quotum_stack))
    notebook = create_app(quotum_stack.async_client(), quotum_stack.owner_database_url)
    with TestClient(notebook) as client:
        yield client


@pytest.fixture
def user(app, quotum_tenant, quotum_clock):
    """Signed in to a new tenant on the free plan. The clock is frozen, so no window ends."""
    app.headers["x-tenant"] = quotum_tenant
    return app


@pytest.fixture
def upgrade(quotum_admin, quotum_tenant):
    """In production, the payment gateway's webhook does this."""
    return lambda: quotum_admin.subscriptions.CreateSubscription(
        tenant_id=quotum_tenant, plan="pro"
    )
