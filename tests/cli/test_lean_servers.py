"""Servers and workers load nothing that only `quotum dev` or tracing needs."""

import re

import pytest

from tests.support.processes import FREE_PORTS, running

UNNEEDED = ("aiosmtpd", "opentelemetry", "platformdirs", "psutil", "quotum.dev", "rattler")


@pytest.mark.parametrize(
    ("command", "ready"), [(("serve", *FREE_PORTS), "serving"), (("worker",), "working")]
)
async def test_a_process_loads_only_what_it_needs(deployment, redis_url, command, ready):
    # Python then names each module that it has loaded.
    env = deployment.env | {"QUOTUM_REDIS_URL": redis_url, "PYTHONVERBOSE": "1"}

    async with running(*command, env=env, forked=False) as process:
        await process.until(lambda: f'"event": "{ready}"' in process.stderr)
        loaded = set(re.findall(r"^import '(.+?)' #", process.stderr, re.MULTILINE))

    assert "asyncpg" in loaded
    assert not loaded.intersection(UNNEEDED)
