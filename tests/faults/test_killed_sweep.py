import signal

from quotum.base.sweeps.schedule import Sweep
from quotum_jobs.dispatch import hand_over
from tests.base.sweeps.scenes import downgrades, numbered, seed_overdue, stalled
from tests.support.patience import PATIENT
from tests.support.processes import running
from tests.support.workers import reaching_workers, working


async def test_a_sweep_killed_halfway_and_run_again_handles_each_item_once(
    deployment, redis_url, owner
):
    env = deployment.env | {"QUOTUM_REDIS_URL": redis_url}
    async with (
        running("worker", env=env, limits=PATIENT) as victim,
        reaching_workers(deployment, redis_url) as way,
    ):
        await seed_overdue(owner, 10_000)
        async with stalled(deployment, numbered(5001)) as held_up:
            killed = await hand_over(way.database, way.broker, Sweep.DOWNGRADE)
            await held_up()
            victim.send(signal.SIGKILL)
            await victim.finished()
    assert await downgrades(owner) == (5000, 5000, 5000)

    # The next worker takes up the killed run, while cron starts another beside it.
    await owner.execute("UPDATE quotum.sweep_runs SET leased_until = now()")
    async with working(deployment, redis_url) as worker:
        runs = await worker.sweep("downgrade"), await worker.ended(killed)

    assert await downgrades(owner) == (10_000, 10_000, 10_000)
    assert [(run.status, run.failed) for run in runs] == [("succeeded", 0)] * 2
    assert sum({run.id: run.changed for run in runs}.values()) == 10_000
    assert runs[1].starts == 2
