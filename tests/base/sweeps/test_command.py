import asyncio
import socket

from tests.base.sweeps.scenes import numbered, seed_overdue
from tests.support.examples import example
from tests.support.processes import quotum
from tests.support.workers import working


async def test_a_sweep_that_cannot_start_says_why_and_starts_once_it_can(
    deployment, redis_url, owner
):
    def sweep(*arguments, redis=redis_url):
        return quotum("sweep", *arguments, env=deployment.env | {"QUOTUM_REDIS_URL": redis})

    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        away, alone, unknown, unset, *malformed = await asyncio.gather(
            sweep("dunning", redis=f"redis://:hunter2@127.0.0.1:{deaf.getsockname()[1]}/0"),
            sweep("downgrade", "--wait", "--timeout", "0.2"),
            sweep("duning"),
            sweep("retention", redis=""),
            sweep("retention", redis="redis://:hunter2@127.0.0.1:port"),
            sweep("retention", redis=f"{redis_url}?bogus=1"),
        )

    assert "hunter2" not in away.refused("Redis did not take the sweep", "QUOTUM_REDIS_URL")
    alone.refused("No worker took the sweep in 0.2 seconds", "quotum worker")
    unknown.refused("duning", "membership-expiry", code=2)
    unset.refused("QUOTUM_REDIS_URL is not set")
    assert all("hunter2" not in each.refused("QUOTUM_REDIS_URL") for each in malformed)
    queued = await owner.fetch("UPDATE quotum.sweep_runs SET leased_until = now() RETURNING id")
    async with working(deployment, redis_url) as worker:
        ended = [await worker.ended(row["id"]) for row in queued]
    assert {run.sweep: run.status for run in ended} == dict.fromkeys(
        ("dunning", "downgrade"), "succeeded"
    )


async def test_waiting_prints_the_counts_and_fails_if_an_item_did(
    deployment, redis_url, worker, owner
):
    env = deployment.env | {"QUOTUM_REDIS_URL": redis_url}
    command = example("docs/operating/sweeps.md", "--wait").split()[1:]
    await seed_overdue(owner, 3)
    await owner.execute(
        f"ALTER TABLE quotum.billing_events ADD CONSTRAINT jam CHECK (tenant_id <> '{numbered(2)}')"
    )

    printed = (await quotum(*command, env=env)).refused("tried again next time")
    assert "3 selected, 2 changed, 1 failed." in printed
    assert numbered(2) in printed

    await owner.execute("ALTER TABLE quotum.billing_events DROP CONSTRAINT jam")
    assert "1 selected, 1 changed, 0 failed." in (await quotum(*command, env=env)).succeeded()
