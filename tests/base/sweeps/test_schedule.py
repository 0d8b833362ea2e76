from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from quotum.base.sweeps.schedule import SCHEDULE, Sweep, last_due
from quotum_jobs.dispatch import start_due_sweeps
from tests.support.api import at
from tests.support.examples import ROOT
from tests.support.processes import dev_stack, quotum
from tests.support.waiting import eventually
from tests.support.workers import reaching_workers


def zone_where_the_hour_is(hour):
    ahead = (hour - datetime.now(UTC).hour + 12) % 24 - 12
    return ZoneInfo(f"Etc/GMT{-ahead:+}")


def test_the_manual_gives_each_sweeps_schedule():
    page = (ROOT / "docs/operating/sweeps.md").read_text()
    for sweep in Sweep:
        assert f"| `{sweep}` | `{SCHEDULE[sweep]}` |" in page


def test_memberships_are_swept_at_eight_by_the_local_clock_when_it_changes_too():
    def last(moment):
        local = at(moment).astimezone(ZoneInfo("America/New_York"))
        return last_due(Sweep.MEMBERSHIP_EXPIRY, local).astimezone(UTC)

    assert last("2027-03-14T11:59:59") == at("2027-03-13T13:00:00")
    assert last("2027-03-14T12:00:01") == at("2027-03-14T12:00:00")


async def test_a_time_that_passed_in_the_schedules_zone_is_made_up_for_once(
    deployment, redis_url, owner
):
    await owner.execute(
        """
        INSERT INTO quotum.sweep_runs (id, sweep, status, queued_at, ended_at, leased_until)
        SELECT 'old', 'membership-expiry', 'succeeded', moment, moment, moment
        FROM (SELECT now() - interval '4 hours') AS last (moment)
        """
    )
    async with reaching_workers(deployment, redis_url) as away:
        for hour, runs in ((15, 1), (9, 2), (9, 2)):
            await start_due_sweeps(away.database, away.broker, zone_where_the_hour_is(hour))
            await owner.execute("UPDATE quotum.sweep_runs SET status = 'failed', ended_at = now()")
            assert runs == await owner.fetchval(
                "SELECT count(*) FROM quotum.sweep_runs WHERE sweep = 'membership-expiry'"
            )


async def test_dev_runs_every_sweep_unasked_unless_told_not_to(
    deployment, redis_url, owner, tmp_path
):
    env = deployment.env | {"QUOTUM_REDIS_URL": redis_url}

    async with dev_stack(tmp_path, "--no-schedule", env=env) as stack:
        (await quotum("sweep", "dunning", "--wait", env=stack.facts["env"])).succeeded()
        assert await owner.fetchval("SELECT array_agg(sweep) FROM quotum.sweep_runs") == ["dunning"]

    async with dev_stack(tmp_path, env=env):
        await eventually(
            lambda: owner.fetchval(
                "SELECT array_agg(sweep) @> $1 FROM quotum.sweep_runs WHERE status = 'succeeded'",
                list(Sweep),
            )
        )
