"""Whether the sweeps run. Their schedule follows the real clock, so only that can kill one."""

from datetime import timedelta
from typing import NamedTuple

from quotum.admin.audit.checks import Concern, Flaws
from quotum.admin.audit.model import P0, P1, P2, Flaw
from quotum.admin.audit.site import Site
from quotum.base.sweeps import runs
from quotum.base.sweeps.runs import Run
from quotum.base.sweeps.schedule import Sweep, period

# For a turn to be taken up and carried out.
SLACK = timedelta(minutes=5)

_TIMES = """
    SELECT clock_timestamp() AS now, least(installed_at, min(queued_at)) AS expected_since,
        min(started_at) FILTER (WHERE status = 'running' AND leased_until > clock_timestamp())
            AS running_since
    FROM quotum.deployment LEFT JOIN quotum.sweep_runs ON sweep = :sweep GROUP BY installed_at
"""
# A run records only real times. The rows' transaction ids tell whether the clock was set after it.
_BEHIND_TEST_CLOCK = """
    SELECT frozen_at - ended_at FROM quotum.deployment, quotum.sweep_runs
    WHERE id = :id AND age(sweep_runs.xmin) > age(deployment.xmin)
"""
_ADVICE = (
    "Check that a worker runs and reaches Redis, and that `quotum worker --schedule` or a cron"
    " starts the sweeps. Then catch up."
)


class Pulse(NamedTuple):
    sweep: Sweep
    last_run: Run | None
    has_succeeded: bool
    silence: timedelta
    """Since its last success or, with none, since installation."""
    running_for: timedelta | None
    behind: timedelta | None
    """How far past its last success the test clock has since been set."""

    @property
    def missed_turns(self) -> int:
        """Counting in periods needs no word of the zone in which the cron runs."""
        return max((self.silence - SLACK) // period(self.sweep), 0)

    @property
    def is_left_behind(self) -> bool:
        return self.behind is not None and self.behind > period(self.sweep) + SLACK

    @property
    def is_dead(self) -> bool:
        """A run that a worker has in hand may be long, but one that takes a day has hung."""
        is_at_work = self.running_for is not None and self.running_for < timedelta(days=1)
        return self.missed_turns >= 2 and not is_at_work

    def in_words(self) -> str:
        ago = in_words(self.silence)
        words = f"last succeeded {ago} ago" if self.has_succeeded else f"no success yet in {ago}"
        if self.behind and self.is_left_behind:
            words += f", {in_words(self.behind)} behind the test clock"
        if self.running_for is not None:
            words += f", running for {in_words(self.running_for)}"
        return f"{words}; due every {in_words(period(self.sweep))}"

    def flaw(self) -> Flaw:
        return Flaw(f"{self.sweep}: {self.in_words()}.", f"quotum sweep {self.sweep} --wait")


def in_words(span: timedelta) -> str:
    seconds = max(int(span.total_seconds()), 0)
    for unit, size, least in (("d", 86400, 3), ("h", 3600, 1), ("min", 60, 1)):
        if seconds >= size * least:
            return f"{seconds / size:.1f}".removesuffix(".0") + f" {unit}"
    return f"{seconds} s"


async def pulses(site: Site) -> list[Pulse]:
    async def take() -> list[Pulse]:
        found = []
        async with site.runtime.reading() as tx:
            for sweep in Sweep:
                (times,) = await tx.rows(_TIMES, sweep=sweep)
                success = await runs.latest(tx, sweep, succeeded=True)
                since = success.ended_at if success else times["expected_since"]
                running_for = times["running_since"] and times["now"] - times["running_since"]
                last = await runs.latest(tx, sweep)
                behind = await tx.value(_BEHIND_TEST_CLOCK, id=success.id) if success else None
                silence = times["now"] - since
                found.append(Pulse(sweep, last, bool(success), silence, running_for, behind))
        return found

    return await site.once(Pulse, take)


@Concern(
    id="sweeps.dead",
    priority=P0,
    expects="No sweep has missed two turns",
    problem="Sweeps are dead",
    location="`quotum.sweep_runs`",
    impact="Usage is not invoiced, notices and orders are not sent, and drift is not repaired.",
    advice=_ADVICE,
)
async def dead(site: Site) -> Flaws:
    for pulse in await pulses(site):
        if pulse.is_dead:
            yield pulse.flaw()


@Concern(
    id="sweeps.stale",
    priority=P2,
    confidence="medium",
    expects="Every sweep has run, and made its last turn",
    problem="Sweeps have missed a turn, or have yet to run",
    location="`quotum.sweep_runs`",
    impact="Nothing shows that they are being started. After two missed turns they count as dead.",
    advice=_ADVICE,
)
async def stale(site: Site) -> Flaws:
    for pulse in await pulses(site):
        is_late = pulse.missed_turns or pulse.is_left_behind or not pulse.has_succeeded
        if is_late and not pulse.is_dead:
            yield pulse.flaw()


@Concern(
    id="sweeps.failing",
    priority=P1,
    effort="medium",
    expects="The last run of each sweep ended with no failure",
    problem="Sweeps fail, or leave failed items",
    location="`error` and `findings` in `quotum.sweep_runs`, and the worker's log",
    impact="The work that failed is not done until a run succeeds at it.",
    advice="Remove the cause, and run the sweep again.",
)
async def failing(site: Site) -> Flaws:
    for sweep, run, *_ in await pulses(site):
        if run and (run.error or run.failed or run.status is runs.RunStatus.FAILED):
            cause = run.error or "".join(run.findings[:1])
            state = f"left {run.failed} failed" if run.failed and not run.error else "failed"
            yield Flaw(
                f"{sweep}: {run.id} {state}. {cause}".strip(), f"quotum sweep {sweep} --wait"
            )


CHECKS = (dead, stale, failing)
