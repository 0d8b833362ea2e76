import asyncio
import json
import os
import sys

from tests.support.pricing import price_list
from tests.support.releases import LAST_RELEASE_COMMIT, checked_out

_PROGRAM = """
import json, sys
from quotum_client import Client, QuotaExceeded

with Client() as client:
    assert client.consume(sys.argv[1], {"images": 1}).quotas[0].used == 1
    assert not client.check_and_consume(sys.argv[1], {"images": 1})
    for items in ({"images": 1}, {"credits": 200}):
        try:
            client.consume(sys.argv[1], items)
        except QuotaExceeded as denial:
            print(json.dumps([denial.dimension, denial.reason, denial.upgrade_plan, denial.limit]))
"""


async def test_the_released_client_is_denied_by_a_cap_and_by_a_pool(api, deployment, tmp_path):
    await deployment.apply(price_list())
    joined = {"QUOTUM_ADDRESS": api.replica.grpc_address, "QUOTUM_API_KEY": api.key}
    program = await asyncio.create_subprocess_exec(
        *(sys.executable, "-c", _PROGRAM, await api.new_tenant()),
        env=os.environ | joined | checked_out(LAST_RELEASE_COMMIT, tmp_path),
        stdout=asyncio.subprocess.PIPE,
    )

    assert list(map(json.loads, (await program.communicate())[0].splitlines())) == [
        ["daily_credits", "limit_exceeded", "pro", None],
        ["credits", "limit_exceeded", "pro", 150],
    ]
