"""A pytest plugin that gives your tests a real Quotum.

Turn it on in your top conftest.py, with `pytest_plugins = ["quotum_client.testing"]`.
"""

import secrets
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path

import pytest

from quotum_client import Client
from quotum_client.testing._clock import Clock
from quotum_client.testing._stack import Stack, running_stack

__all__ = ["Clock", "Stack", "running_stack"]


@pytest.fixture(scope="session")
def quotum_catalog() -> Path | str | None:
    """Override it to return your catalog's path. None gives the demo catalog."""
    return None


@pytest.fixture(scope="session")
def quotum_settings() -> Mapping[str, str]:
    """Override it to give the stack QUOTUM_* variables."""
    return {}


@pytest.fixture(scope="session")
def quotum_stack(
    quotum_catalog: Path | str | None, quotum_settings: Mapping[str, str]
) -> Iterator[Stack]:
    """`quotum dev` on free ports, with no sweep running unasked."""
    with running_stack(quotum_catalog, quotum_settings) as stack:
        yield stack


@pytest.fixture(scope="session")
def quotum_client(quotum_stack: Stack) -> Iterator[Client]:
    """A Client with the scopes consume and read."""
    with quotum_stack.client() as client:
        yield client


@pytest.fixture(scope="session")
def quotum_admin(quotum_stack: Stack) -> Iterator[Client]:
    """A Client with every scope."""
    with quotum_stack.client(api_key=quotum_stack.admin_key) as client:
        yield client


@pytest.fixture
def quotum_tenant(quotum_admin: Client) -> str:
    """The id of a new tenant, with no subscription and no usage."""
    tenant_id = f"test-{secrets.token_hex(8)}"
    quotum_admin.tenants.CreateTenant(tenant={"id": tenant_id})
    return tenant_id


@pytest.fixture
def quotum_clock(quotum_admin: Client) -> Iterator[Clock]:
    """Business time, frozen at the present until you move it. It runs again after the test."""
    yield Clock(quotum_admin, datetime.now(UTC))
    quotum_admin.operations.SetTestClock()
