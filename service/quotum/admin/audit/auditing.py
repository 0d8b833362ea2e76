"""Runs the checks. One that breaks is listed as not run, and stops no other."""

from collections.abc import AsyncIterator, Callable, Collection, Sequence
from contextlib import AbstractContextManager, AsyncExitStack, asynccontextmanager, nullcontext
from datetime import UTC, datetime
from pathlib import Path

from quotum.admin.audit import (
    backlog,
    catalog,
    counters,
    deployment,
    durability,
    enforcement,
    guards,
    isolation,
    purchases,
    roles,
    secrets,
    state,
    subscriptions,
    sweeps,
)
from quotum.admin.audit.checks import Check, Concern
from quotum.admin.audit.model import (
    CannotRun,
    Finding,
    Flaw,
    NotApplicable,
    Outcome,
    Report,
    Status,
    Tally,
)
from quotum.admin.audit.redacting import Redactor
from quotum.admin.audit.site import Inspector, Site
from quotum.base.db.diagnosis import diagnosis
from quotum.base.db.failures import LOCK_NOT_AVAILABLE, driver_error, is_away, sqlstate
from quotum.base.db.revision import require_schema
from quotum.base.errors import Invalid, QuotumError
from quotum.base.settings import Environment, Settings, load_settings
from quotum.billing.gateways.apis import open_apis

TIMEOUT_SECONDS = 120

CHECKS: Sequence[Check] = (
    *deployment.CHECKS,
    *enforcement.CHECKS,
    *roles.CHECKS,
    *guards.CHECKS,
    *counters.CHECKS,
    *catalog.CHECKS,
    *subscriptions.CHECKS,
    *purchases.CHECKS,
    *sweeps.CHECKS,
    *backlog.CHECKS,
    *isolation.CHECKS,
    *durability.CHECKS,
    *secrets.CHECKS,
)

_UNUSABLE = ("INVALID_SETTING", "SCHEMA_TOO_OLD", "SCHEMA_TOO_NEW", "SCHEMA_UNREADABLE")
_IDENTITY = "SELECT current_database(), environment, installed_at FROM quotum.deployment"
_TIMED_OUT, _NO_PRIVILEGE = "57014", "42501"

Progress = Callable[[str], AbstractContextManager[Callable[[int], None]]]


def chosen(names: Collection[str]) -> set[str]:
    """The ids of the checks that have these ids or pillars. All of them, if none is named."""
    pillars = {each.id: each.pillar for each, _ in CHECKS}
    for name in names:
        if name not in pillars and name not in pillars.values():
            raise Invalid(
                "UNKNOWN_CHECK",
                f"There is no check {name!r}. Name one from a report, or a pillar:"
                f" {', '.join(dict.fromkeys(pillars.values()))}.",
            )
    return {each for each, pillar in pillars.items() if not names or {each, pillar} & set(names)}


async def report(
    scripts: tuple[Path, ...], only: Collection[str], timeout_seconds: float, progress: Progress
) -> Report:
    """Of the deployment that the environment names. A database that is away is an error."""
    try:
        async with visiting(load_settings(), scripts, timeout_seconds) as site:
            return await audit(site, only, progress)
    except QuotumError as error:
        if error.reason not in _UNUSABLE:
            raise
        return _unusable(error)


def _unusable(error: QuotumError) -> Report:
    concern, flaws = deployment.usable.concern, list(map(Flaw, error.message.splitlines()))
    finding = _finding(concern, Tally(flaws), Redactor(Settings.model_construct()))
    outcomes = [
        _outcome(each, Status.FAILED, "", finding)
        if each is concern
        else _outcome(each, Status.NOT_RUN, f"Mend {concern.id} first.")
        for each, _ in CHECKS
    ]
    return Report(datetime.now(UTC), dict.fromkeys(state.READERS, "unknown"), outcomes)


@asynccontextmanager
async def visiting(
    settings: Settings, scripts: tuple[Path, ...], timeout_seconds: float = TIMEOUT_SECONDS
) -> AsyncIterator[Site]:
    await require_schema(settings.runtime_url())
    async with AsyncExitStack() as stack:
        runtime, owner = Inspector(settings.runtime_url(), timeout_seconds), None
        stack.push_async_callback(runtime.close)
        identity = await _identity(runtime, "QUOTUM_DATABASE_URL")
        if settings.owner_database_url:
            owner = Inspector(settings.owner_url(), timeout_seconds, is_owner=True)
            stack.push_async_callback(owner.close)
            if await _identity(owner, "QUOTUM_OWNER_DATABASE_URL") != identity:
                raise Invalid(
                    "CANNOT_AUDIT",
                    "QUOTUM_OWNER_DATABASE_URL and QUOTUM_DATABASE_URL name different databases."
                    " Correct the first, or unset it.",
                )
        # The database's word counts, whatever the shell in which the audit runs.
        settings = settings.model_copy(update={"environment": Environment(identity[1])})
        yield Site(
            settings, scripts, runtime, owner, await stack.enter_async_context(open_apis(settings))
        )


async def _identity(database: Inspector, variable: str) -> tuple[str, ...]:
    try:
        async with database.reading() as tx:
            (row,) = await tx.rows(_IDENTITY)
    except Exception as error:
        raise Invalid(
            "CANNOT_AUDIT", f"{variable} cannot read quotum.deployment. {_explained(error)}"
        ) from None
    return tuple(map(str, row.values()))


async def audit(
    site: Site,
    only: Collection[str] = (),
    progress: Progress = lambda activity: nullcontext(lambda count: None),
) -> Report:
    wanted, redactor = chosen(only), Redactor(site.settings)
    if not site.owner:
        site.may_hide_rows = (await run(site, isolation.policies)).status is not Status.PASSED
    outcomes = []
    for check in CHECKS:
        if check.concern.id in wanted:
            with progress(f"Checking {check.concern.id}") as site.advance:
                outcomes.append(await run(site, check))
        else:
            outcomes.append(_outcome(check.concern, Status.NOT_RUN, "It was left out by --only."))
    described = {}
    for name, read in state.READERS.items():
        try:
            described[name] = redactor.line(await read(site))
        except Exception as error:
            described[name] = redactor.line(f"unknown. {_explained(error)}")
    return Report(datetime.now(UTC), described, outcomes)


async def run(site: Site, check: Check) -> Outcome:
    tally, status, reason = Tally(), Status.PASSED, ""
    try:
        async for flaw in check.search(site):
            tally.add(flaw)
    except NotApplicable as error:
        status, reason = Status.NOT_APPLICABLE, "" if tally.flaws else str(error)
    except Exception as error:
        status, reason = Status.NOT_RUN, _explained(error)
    redactor = Redactor(site.settings)
    finding = _finding(check.concern, tally, redactor) if tally.flaws else None
    return _outcome(
        check.concern, Status.FAILED if finding else status, redactor.line(reason), finding
    )


def _outcome(
    concern: Concern, status: Status, reason: str, finding: Finding | None = None
) -> Outcome:
    return Outcome(concern.id, concern.pillar, concern.expects, status, reason, finding)


def _finding(concern: Concern, tally: Tally, redactor: Redactor) -> Finding:
    commands = (redactor.whole(flaw.command) for flaw in tally.flaws if flaw.command)
    return Finding(
        id=concern.id,
        pillar=concern.pillar,
        title=concern.problem,
        priority=concern.priority,
        confidence=concern.confidence,
        effort=concern.effort,
        location=concern.location,
        count=sum(flaw.stands_for for flaw in tally.flaws),
        evidence=[redactor.line(flaw.evidence) for flaw in tally.flaws],
        impact=concern.impact,
        advice=concern.advice,
        commands=list(dict.fromkeys(commands)),
        verify=concern.verify or f"quotum audit --only {concern.id}",
    )


def _explained(error: Exception) -> str:
    """Never the text of an unknown error, which could quote anything."""
    if isinstance(error, CannotRun):
        return str(error)
    if isinstance(error, QuotumError):
        return diagnosis(error) or error.message
    code, message = sqlstate(error), getattr(driver_error(error), "message", "")
    if code == _TIMED_OUT:
        return "A statement ran out of time. Allow it more with --timeout."
    if code == LOCK_NOT_AVAILABLE:
        return "Another transaction has locked a table. Audit again when it has ended."
    if code == _NO_PRIVILEGE:
        return (
            f"Postgres said: {message}. Set QUOTUM_OWNER_DATABASE_URL to a role that may read it."
        )
    if is_away(error):
        return "The database did not answer. Audit again."
    if code:
        return f"Postgres said: {message}. Mend the other findings, and audit again."
    return (
        f"The check failed with {type(error).__name__}. Mend the other findings, and audit again."
    )
