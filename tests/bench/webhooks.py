"""How many webhooks one worker delivers, against a bare loop that posts to the same receiver."""

import asyncio
import json
import sys
import tempfile
import time
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from pathlib import Path

import httpx
import uvloop

from quotum.base.settings import Settings
from quotum.base.telemetry.logs import configure_logs
from quotum.dev import binaries
from quotum.dev.valkey import running_valkey
from quotum_jobs.worker import WEBHOOKS_AT_ONCE
from tests.support.deployment import Deployment, connected
from tests.support.examples import ROOT
from tests.support.http_server import serving_app
from tests.support.processes import quotum, running

DELIVERIES = 2000
ROUND_TIMEOUT_SECONDS = 120

# The costliest kind: it alone is checked for a renewal before each attempt.
_ANNOUNCE = """
    INSERT INTO quotum.billing_events (
        tenant_id, subscription_id, type, actor, correlation_id, occurred_at, data
    )
    SELECT tenant_id, id, 'membership.expired', 'bench', 'bench', now(),
        jsonb_build_object('plan', plan, 'valid_until', valid_until)
    FROM quotum.subscriptions
"""
_IS_WAITING = "SELECT EXISTS (SELECT FROM quotum.outbox WHERE status = 'pending' AND queue = $1)"
_DELIVERED = "SELECT count(*) FROM quotum.outbox WHERE status = 'delivered' AND queue = $1"
_BODY = json.dumps({"type": "membership.expired", "data": "x" * 300})


async def webhooks(postgres, report, deliveries=DELIVERIES):
    configure_logs("warning")
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        program = binaries.valkey_server(Settings().valkey_server)
        valkey = stack.enter_context(running_valkey(folder, program))
        url = await stack.enter_async_context(_receiver())
        members = folder / "members.csv"
        rows = (f"member-{n},pro,2020-01-31\n" for n in range(deliveries))
        members.write_text("".join(["tenant_id,plan,valid_until\n", *rows]))

        contenders = {"A bare httpx loop": partial(_bare_rate, f"{url}/hooks", deliveries)}
        for name, urls in {
            "One worker": [f"{url}/hooks"],
            "One worker, with an endpoint hanging": [f"{url}/hooks", f"{url}/hang"],
        }.items():
            owner, queue = await stack.enter_async_context(_worker(postgres, valkey, members, urls))
            contenders[name] = partial(_worker_rate, owner, queue, deliveries)
        bare, alone, hindered = (await report.interleave(contenders, "a second")).values()
    report.ratio("Webhooks a second, against a bare httpx loop", alone, bare, at_least=0.2)
    report.ratio("The same, with one endpoint hanging", hindered, bare, at_least=0.2)


async def _bare_rate(url, count):
    left = iter(range(count))

    async def keep_posting():
        for _ in left:
            (await client.post(url, content=_BODY)).raise_for_status()

    async with httpx.AsyncClient(trust_env=False) as client:
        started = time.perf_counter()
        await asyncio.gather(*(keep_posting() for _ in range(WEBHOOKS_AT_ONCE)))
        return count / (time.perf_counter() - started)


async def _worker_rate(owner, queue, count):
    """From the events' commit until the last delivery is on record."""
    before = await owner.fetchval(_DELIVERED, queue)
    await owner.execute(_ANNOUNCE)
    started = time.perf_counter()
    async with asyncio.timeout(ROUND_TIMEOUT_SECONDS):
        while await owner.fetchval(_IS_WAITING, queue):
            await asyncio.sleep(0.05)
    elapsed = time.perf_counter() - started
    assert await owner.fetchval(_DELIVERED, queue) == before + count
    return count / elapsed


@asynccontextmanager
async def _worker(postgres, valkey, members, urls):
    """A `quotum worker` on a database of its own. Yields the owner, and the first URL's queue."""
    deployment = await Deployment.create(postgres, frozen_at=None)
    env = deployment.env | {"QUOTUM_REDIS_URL": valkey.url}
    try:
        (await quotum("import", members, env=env)).succeeded()
        async with deployment.server() as api:
            made = [await api.CreateEndpoint(endpoint={"url": url}) for url in urls]
        async with running("worker", env=env) as worker, connected(deployment.owner_url) as owner:
            await worker.logged("working")
            yield owner, made[0].endpoint.id
    finally:
        await deployment.drop()


@asynccontextmanager
async def _receiver():
    """In a process of its own, which ends when its input closes."""
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-m", "tests.bench.webhooks", cwd=ROOT, stdin=pipe, stdout=pipe
    )
    try:
        yield (await process.stdout.readline()).decode().strip()
    finally:
        process.stdin.close()
        await process.wait()


async def _answer(scope, receive, send):
    await receive()
    if scope["path"] == "/hang":
        while (await receive())["type"] != "http.disconnect":
            pass
        return
    await send({"type": "http.response.start", "status": 204})
    await send({"type": "http.response.body"})


async def _receive_until_input_closes():
    async with serving_app(_answer) as url:
        print(url, flush=True)
        await asyncio.to_thread(sys.stdin.read)


if __name__ == "__main__":
    uvloop.run(_receive_until_input_closes())
