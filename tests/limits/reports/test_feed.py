import asyncio
import random
from contextlib import AsyncExitStack

import pytest

from quotum.limits.reports import feed
from tests.support.api import at, fails, when
from tests.support.usage import read_on, sums

# As a guard writes in its user's transaction: with no gate, and for as long as the user likes.
WRITE = """
    INSERT INTO quotum.ledger (
        tenant_id, window_start, quantity, used_after, occurred_at, recorded_at, operation,
        dimension, idempotency_key, reference, actor, correlation_id
    ) SELECT $1, '-infinity', 1, 0, now, now, 'guard', 'projects', '', '', 'test', ''
    FROM quotum.business_time() AS now RETURNING id::text
"""


async def test_an_entry_tells_all_of_a_use(api, team):
    by, properties = {"member": "ana"}, {"model": "large"}
    await api.consume(team, "use", by=by, properties=properties, large_tokens=1001)
    await api.set_clock("2030-03-02T00:00")
    await api.refund(team, "use", "undo", large_tokens=1)

    (use, refund), _ = await read_on(api)
    assert (use.tenant_id, use.dimension, use.quantity) == (team, "large_tokens", "1001")
    assert (use.operation, use.idempotency_key, use.pools) == (
        "consume",
        "use",
        {"credits": "3.003"},
    )
    assert (refund.quantity, refund.refunded_key, refund.pools) == (
        "-1",
        "use",
        {"credits": "-0.003"},
    )
    assert (
        (refund.entities, refund.properties) == (use.entities, use.properties) == (by, properties)
    )
    assert when(refund.occurred_at) == at("2030-03-01") < when(refund.recorded_at)


async def test_the_cursor_of_an_empty_page_leads_to_what_comes_later(api, team):
    entries, cursor = await read_on(api)
    assert (entries, bool(cursor)) == ([], True)
    for key in "abc":
        await api.consume(team, key, requests=1)

    entries, cursor = await read_on(api, cursor, page_size=2)
    assert [entry.idempotency_key for entry in entries] == ["a", "b", "c"]
    assert await read_on(api, cursor) == ([], cursor)


async def test_entries_wait_behind_one_that_has_not_committed(api, team, owner, monkeypatch):
    monkeypatch.setattr(feed, "PATIENCE_SECONDS", 0.01)
    async with owner.transaction():
        late = await owner.fetchval(WRITE, team)
        await api.consume(team, requests=1)
        await api.set_clock("2030-03-02T00:00")
        page = await api.ReadLedger()
        assert (list(page.entries), when(page.as_of)) == ([], at("2030-03-01"))

    entries, _ = await read_on(api, page.next_cursor)
    assert [entry.id for entry in entries] == [late, str(int(late) + 1)]


async def test_four_writers_that_commit_out_of_order_are_read_once(api, team, deployment, add_up):
    committed, read = [], []

    async def write(connection, chance):
        for _ in range(25):
            await connection.execute("BEGIN")
            entry = await connection.fetchval(WRITE, team)
            await asyncio.sleep(chance.choice([0, 0, 0.005, 0.04]))
            is_kept = chance.random() < 0.9
            await connection.execute("COMMIT" if is_kept else "ROLLBACK")
            committed.extend([entry] * is_kept)

    async def keep_summing():
        while not writing.done():
            await add_up()

    async with AsyncExitStack() as stack:
        writers = [
            await stack.enter_async_context(deployment.connected(deployment.owner_url))
            for _ in range(4)
        ]
        writing = asyncio.gather(*map(write, writers, map(random.Random, range(4))))
        summing, cursor = asyncio.create_task(keep_summing()), ""
        while not writing.done():
            page = await api.ReadLedger(cursor=cursor)
            read, cursor = [*read, *page.entries], page.next_cursor
        await asyncio.gather(writing, summing)
    read += (await read_on(api, cursor))[0]

    assert committed != sorted(committed, key=int) == [entry.id for entry in read]
    assert await sums(api, team, "projects") == {"": len(committed)}


async def test_a_cursor_older_than_retention_is_refused(api, team, worker):
    await api.consume(team, requests=1)
    _, behind = await read_on(api)
    await api.consume(team, requests=1)
    _, caught_up = await read_on(api)
    await api.set_clock("2031-06-01T00:00")
    await api.consume(team, "recent", requests=1)
    await worker.sweep("retention")

    with fails("FAILED_PRECONDITION", "CURSOR_EXPIRED", "Retention"):
        await api.ReadLedger(cursor=behind)
    for cursor in (caught_up, ""):
        assert [entry.idempotency_key for entry in (await read_on(api, cursor))[0]] == ["recent"]


async def test_a_cursor_from_before_a_restore_is_refused(api, team, superuser):
    await api.consume(team, requests=1)
    (lost,), cursor = await read_on(api)
    await superuser.execute("DELETE FROM quotum.ledger")
    await superuser.execute("SELECT setval('quotum.ledger_id_seq', $1, false)", int(lost.id))
    await api.set_clock("2030-03-02T00:00")

    for _ in range(2):  # Before its id is handed out again, and after.
        with fails("FAILED_PRECONDITION", "CURSOR_OF_ANOTHER_HISTORY"):
            await api.ReadLedger(cursor=cursor)
        await api.consume(team, requests=1)


async def test_long_labels_make_a_page_shorter(api, team):
    properties = {f"name{each}": "\N{PILE OF POO}" * 255 for each in range(16)}
    use = {"tenant_id": team, "items": [{"dimension": "requests", "quantity": 1}]}
    requests = [{**use, "idempotency_key": str(key), "properties": properties} for key in range(80)]
    await api.BatchCheckAndConsume(requests=requests)

    assert len((await api.ReadLedger()).entries) < len((await read_on(api))[0]) == 80


@pytest.mark.parametrize("cursor", ["x", "1", "1_", "9" * 30 + "_0", "-1_0"])
async def test_a_made_up_cursor_is_refused(api, cursor):
    with fails("INVALID_ARGUMENT", "INVALID_CURSOR"):
        await api.ReadLedger(cursor=cursor)
