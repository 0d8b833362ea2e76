"""A folder that the last release's own `quotum dev` made, opened by this one."""

import asyncio
import os
import subprocess
import sys
from datetime import timedelta

from tests.support import guards
from tests.support.api import fails
from tests.support.deployment import CATALOG, START, connected
from tests.support.processes import dev_stack
from tests.support.releases import LAST_RELEASE_COMMIT, checked_out

OLD_CLIENT = """
import sys
from quotum_client import Client
with Client(sys.argv[1], api_key=sys.argv[2]) as quotum:
    answers = [quotum.check_and_consume("acme", {"api_calls": n}) for n in (5, 100)]
print([(each.allowed, each.quotas[0].remaining) for each in answers])
"""


async def test_its_keys_reservations_grants_guards_and_client_go_on_working(tmp_path):
    old = checked_out(LAST_RELEASE_COMMIT, tmp_path)
    folder, options = tmp_path / "data", ("--catalog", CATALOG, "--no-schedule")
    async with dev_stack(folder, *options, env=old, forked=False) as stack:
        api = stack.api
        await api.set_clock(START)
        await api.grant(await api.new_tenant(id="acme"), "api_calls", 25)
        first = await api.consume("acme", "first", api_calls=60)
        lapsing = await api.reserve("acme", seconds=60, api_calls=10)
        reserved = await api.reserve("acme", seconds=600, api_calls=40)
        async with connected(stack.facts["owner_database_url"]) as owner:
            await owner.execute("CREATE TABLE projects (id serial, tenant text)")
            await owner.execute("SELECT quotum.install_guard('projects', 'tenant', 'projects')")
            await owner.execute(guards.insert("acme", "acme"))
        stack.press_ctrl_c()
        (await stack.finished()).succeeded()

    async with dev_stack(folder, *options) as stack:
        api = stack.api
        assert "cannot run on the new schema" in stack.stderr
        await api.set_clock(START + timedelta(seconds=60))
        first.replayed = True
        assert await api.consume("acme", "first", api_calls=60) == first
        with fails("FAILED_PRECONDITION", "RESERVATION_LAPSED"):
            await api.settle("acme", lapsing)
        assert (await api.settle("acme", reserved, api_calls=35)).quotas[0].remaining == 30
        assert [each.remaining for each in (await api.ListGrants(tenant_id="acme")).grants] == [25]
        assert (await api.refund("acme", "first", api_calls=10)).quotas[0].used == 85

        async with connected(stack.facts["owner_database_url"]) as owner:
            await owner.execute(guards.insert("acme"))
            with guards.refused():
                await owner.execute(guards.insert("acme"))

        command = [sys.executable, "-c", OLD_CLIENT, stack.facts["grpc_address"], api.key]
        printed = await asyncio.to_thread(subprocess.check_output, command, env=os.environ | old)
        assert printed.decode().strip() == "[(True, 35), (False, 35)]"
