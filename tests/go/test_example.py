"""examples/go, built with the Debian packages that docs/guides/languages.md lists."""

import asyncio
import subprocess

import pytest

from tests.support.examples import ROOT


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("go") / "consume"
    subprocess.run([ROOT / "examples/go/build", path], check=True, timeout=600)
    return path


@pytest.fixture
def consume(program, api):
    async def run(tenant, quantity):
        ended = await asyncio.to_thread(
            subprocess.run,
            [program, tenant, "api_calls", str(quantity)],
            env={"QUOTUM_ADDRESS": api.replica.grpc_address, "QUOTUM_API_KEY": api.key},
            capture_output=True,
            text=True,
        )
        return ended.returncode, ended.stdout + ended.stderr

    return run


async def test_uses_are_allowed_up_to_the_limit(api, consume):
    tenant = await api.new_tenant()

    assert await consume(tenant, 40) == (0, "allowed, used: 40\n")
    assert await consume(tenant, 40) == (0, "allowed, used: 80\n")
    assert await consume(tenant, 40) == (2, "denied: DENIAL_REASON_LIMIT_EXCEEDED\n")
    assert await api.used(tenant, "api_calls") == 80


async def test_an_error_tells_its_reason(consume):
    status, printed = await consume("nobody", 1)

    assert (status, printed.partition(":")[0]) == (1, "TENANT_NOT_FOUND")
