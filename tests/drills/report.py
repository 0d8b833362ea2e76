"""Prints the figures as Markdown, and says whether the run has passed."""

from collections import Counter
from dataclasses import astuple, fields

from tests.drills.checker import Totals
from tests.drills.journal import Outcome
from tests.drills.sabotage import SABOTAGES

VIOLATIONS_SHOWN = 20


def report_faults(results):
    outcomes = [each.title() for each in Outcome]
    _heading("Fault", *outcomes, "Longest gap", "Servers back", "Workers back", "Violations")
    for drill, calls in results.calls.items():
        counts = Counter(call.outcome for call in calls)
        times = drill.gap_seconds, drill.servers_back_seconds, drill.workers_back_seconds
        _row(
            f"`{drill.name}`",
            *(f"{counts[each]:,}" for each in Outcome),
            *("never" if seconds is None else f"{seconds:.1f} s" for seconds in times),
            len(results.violations_of(drill)),
        )
    if results.totals:
        _heading("Fault", *(each.name.title() for each in fields(Totals)))
    for drill in results.calls:
        if drill.race:
            totals = astuple(results.totals[drill.race.tenant])
            _row(f"`{drill.name}`", *(f"{each:,}" for each in totals))
    print(f"\n{results.summary}")
    for drill in results.calls:
        if drill.note:
            print(f"In `{drill.name}`, {drill.note}.")
    _list(results.violations)
    return not results.violations


def report_sabotage(results):
    _heading("Removed", "Claim", "Violations of it", "For example")
    problems = [f"- {each.evidence}" for each in results.violations if not each.tenant]
    for drill in results.calls:
        carry_out, claim = SABOTAGES[drill.name]
        found = [each for each in results.violations_of(drill) if claim in (None, each.claim)]
        example = found[0].evidence if found else ""
        _row(carry_out.__doc__, (claim or "all").capitalize(), len(found), example)
        if bool(found) != bool(claim):
            problems.append(f"- The checker was wrong about `{drill.name}`.")
    print("", *problems, sep="\n")
    return not problems


def _list(violations):
    for each in violations[:VIOLATIONS_SHOWN]:
        print(f"- Violated: {each.claim}. {each.tenant or 'The run'}: {each.evidence}")
    if len(violations) > VIOLATIONS_SHOWN:
        print(f"- And {len(violations) - VIOLATIONS_SHOWN:,} more.")


def _heading(*names):
    print()
    _row(*names)
    print("|" + "---|" * len(names))


def _row(*cells):
    print("|", " | ".join(map(str, cells)), "|")
