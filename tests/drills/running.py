"""Runs drills one after another on one stack, lets the work finish, and has it all checked."""

import asyncio
import sys
import time
from dataclasses import dataclass

from tests.drills import checker
from tests.drills.checker import Claim, Violation
from tests.drills.drill import Drill
from tests.drills.sending import sender
from tests.drills.stack import running_stack
from tests.drills.sweeps import finish_work, keep_handing_over
from tests.drills.waiting import Stuck

_STARTED = time.monotonic()


@dataclass(frozen=True)
class Results:
    calls: dict
    """By drill."""
    violations: list
    summary: str
    totals: dict
    """Of the races, by tenant."""

    def violations_of(self, drill):
        return [each for each in self.violations if each.tenant.rpartition("-")[0] == drill.name]


def progress(text):
    print(f"[{time.monotonic() - _STARTED:5.1f} s] {text}", file=sys.stderr, flush=True)


async def run(keeper, faults, seed, is_full):
    drills, stuck = [], []
    progress("Starting two servers, two workers, Postgres, its standby and Valkey")
    async with running_stack(keeper) as stack, sender(stack.addresses, stack.key) as callers:
        try:
            async with asyncio.TaskGroup() as tasks:
                cron = tasks.create_task(keep_handing_over(stack))
                for name, fault in faults.items():
                    progress(f"{len(drills) + 1} of {len(faults)}: {name}")
                    answered = drills[-1].answered() if drills else 0
                    drills.append(Drill(stack, callers, name, seed, is_full, answered))
                    await drills[-1].run(fault)
                cron.cancel()
            progress("Waiting for the deliveries and the settlement")
            await finish_work(stack)
            await drills[-1].until_recovered()
        except* Stuck as group:
            evidence = f"in or after {drills[-1].name}, {_first(group)}"
            stuck.append(Violation(Claim.SERVING, "", evidence))
            progress(f"Stopped {evidence}")

        progress("Checking")
        calls = {drill: drill.calls() for drill in drills}
        journal = [call for each in calls.values() for call in each]
        races = [drill.race for drill in drills if drill.race]
        webhooks, meters = stack.partners.accepted, stack.partners.stripe.meters
        async with stack.postgres.connected() as connection:
            found, totals = await checker.check(connection, journal, races, webhooks, meters.events)
    distinct = len({webhook_id for webhook_id, _ in webhooks})
    summary = (
        f"Checked {len(journal):,} calls of {len({call.tenant for call in journal}):,} tenants,"
        f" {distinct:,} webhooks ({len(webhooks) - distinct:,} repeats) and"
        f" {len(meters.events):,} meter events ({len(meters.sent) - len(meters.events):,} repeats)."
    )
    return Results(calls, stuck + found, summary, totals)


def _first(error):
    return _first(error.exceptions[0]) if isinstance(error, ExceptionGroup) else error
