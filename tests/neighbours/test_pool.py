"""The pool serves in order, and no one kind of work can fill it."""

import asyncio

import pytest

from quotum.accounts.keys.widget_tokens import Viewer
from quotum.base.caller import Caller
from quotum.base.db.connections import POOL_SIZE
from quotum.base.db.retrying import Retrier
from quotum.base.db.transactions import Database
from quotum.base.settings import Isolation
from quotum.web.widgets import outlook
from tests.support.noise import started

CALLER = Caller("test")


async def test_no_newcomer_takes_the_connection_that_another_waits_for(deployment):
    database = Database(deployment.runtime_url, pool_size=1)
    served, has_begun = [], asyncio.Event()

    async def read(name):
        async with database.reading(CALLER):
            served.append(name)
            has_begun.set()

    reads = started([read("holder"), read("waiter")])
    try:
        await has_begun.wait()
        while len(served) < 2:
            reads += started([read("newcomer")])
            await asyncio.sleep(0)
    finally:
        for each in reads:
            each.cancel()
        await asyncio.gather(*reads, return_exceptions=True)
        await database.close()

    assert served[:2] == ["holder", "waiter"]


@pytest.mark.parametrize("kind", ["gateway events", "widgets"])
async def test_a_flood_leaves_a_connection_for_others(deployment, monkeypatch, kind):
    may_end = asyncio.Event()

    async def linger(*_):
        await may_end.wait()
        raise LookupError

    monkeypatch.setattr(outlook, "get_entitlements", linger)
    async with deployment.database() as database:
        retrier = Retrier(database, database, Isolation.SERIALIZABLE)
        call = {
            "gateway events": lambda: retrier.write("gateway_event", CALLER, linger),
            "widgets": lambda: outlook.read_outlook(database, Viewer("noisy", {})),
        }[kind]
        flood = started(call() for _ in range(POOL_SIZE))
        await asyncio.sleep(0)

        try:
            async with asyncio.timeout(20), database.reading(CALLER) as tx:
                assert await tx.value("SELECT true")
        finally:
            may_end.set()
            ends = await asyncio.gather(*flood, return_exceptions=True)
    assert {type(end) for end in ends} == {LookupError}
