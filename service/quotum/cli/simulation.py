"""`quotum catalog simulate`."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Literal, TypeVar

import typer

from quotum.admin.simulation import simulating
from quotum.admin.simulation.model import Denied, FeatureChange, Overage, OverLimit, Report
from quotum.base.money import format_money
from quotum.base.settings import load_settings
from quotum.cli.printing import instant, of, say
from quotum.cli.progress import progress
from quotum.cli.running import with_database
from quotum.plans.catalog.reading import read_catalog

MAX_LINES = 20

Row = TypeVar("Row")


def simulate(
    file: Annotated[Path, typer.Argument(help="A catalog in YAML.")],
    days: Annotated[
        int, typer.Option(help=f"How many days to replay, up to {simulating.MAX_DAYS}.")
    ] = simulating.DEFAULT_DAYS,
    format: Annotated[
        Literal["text", "json"],
        typer.Option(case_sensitive=False, help="A summary for people, or all of it for programs."),
    ] = "text",
) -> None:
    """Replay recent usage against a catalog, and report whom it would hurt. Changes nothing."""
    catalog = read_catalog(file)
    report = with_database(
        lambda database, caller: simulating.simulate(
            database, load_settings().runtime_url(), caller, catalog, days, progress
        )
    )
    if format == "json":
        print(json.dumps(asdict(report), indent=2, default=_rfc3339))
    else:
        _show(report)


def _rfc3339(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat().replace("+00:00", "Z")


def _show(report: Report) -> None:
    say(
        f"Replayed {report.requests:,} call(s) of {report.tenants:,} tenant(s), from"
        f" {instant(report.start_time)} to {instant(report.end_time)}. Nothing was changed."
    )
    if report.obstacles:
        _section("Applying it would be refused", report.obstacles, str)
    _section("Would have been denied", report.denied, _denied)
    _section("Over a stock's limit now", report.over_limit, _over_limit)
    _section("Would lose a feature", report.lost_features, _feature)
    if report.changed_features:
        _section("Would get another value of a feature", report.changed_features, _feature)
    _section("Overage revenue", report.overage, _overage)
    if moved := report.overage_by_tenant:
        _section("Overage by tenant", moved, lambda each: f"{each.tenant_id}: {_overage(each)}")
    _section("What this cannot know", report.unknowns, str)


def _section(title: str, rows: Sequence[Row], line: Callable[[Row], str]) -> None:
    print(f"\n{title}:{'' if rows else ' none.'}")
    for row in rows[:MAX_LINES]:
        say(f"  {line(row)}")
    if len(rows) > MAX_LINES:
        print(f"  and {len(rows) - MAX_LINES:,} more, which --format json lists.")


def _denied(each: Denied) -> str:
    return (
        f"{each.tenant_id}: {each.dimension}, {each.count:,} time(s) from"
        f" {instant(each.first_at)} ({', '.join(each.reasons)})"
    )


def _over_limit(each: OverLimit) -> str:
    already = ", and is over its present limit too" if each.is_over_already else ""
    return (
        f"{each.tenant_id}: {each.dimension}{of(each.entity)}, holds {each.used:,} of"
        f" {each.limit:,}{already}"
    )


def _feature(each: FeatureChange) -> str:
    change = f", from {each.before} to {each.after}" if each.after else ""
    return f"{each.tenant_id}: {each.feature}{change}"


def _overage(each: Overage) -> str:
    change = each.after_minor - each.before_minor
    before, after, moved = (
        format_money(amount, each.currency)
        for amount in (each.before_minor, each.after_minor, abs(change))
    )
    return f"{each.currency} from {before} to {after} ({'-' if change < 0 else '+'}{moved})"
