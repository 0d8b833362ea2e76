"""`quotum audit`."""

from typing import Annotated

import typer
import uvloop

from quotum.admin.audit import auditing
from quotum.admin.audit.model import Verdict
from quotum.admin.audit.rendering import Format, render
from quotum.base.errors import Invalid
from quotum.base.schema.scripts import ROUTINES
from quotum.cli.progress import progress


def audit(
    format: Annotated[Format, typer.Option(case_sensitive=False)] = Format.TEXT,
    only: Annotated[
        list[str] | None, typer.Option(metavar="CHECK", help="A check or a pillar. Repeatable.")
    ] = None,
    timeout: Annotated[
        int, typer.Option(min=1, max=86400, help="Seconds allowed for each SQL statement.")
    ] = auditing.TIMEOUT_SECONDS,
) -> None:
    """Say whether the deployment is ready to charge. It only reads. Exit 1 if it is not."""
    try:
        checks = auditing.chosen(only or ())
    except Invalid as error:
        raise typer.BadParameter(error.message, param_hint="--only") from None

    report = uvloop.run(
        auditing.report(ROUTINES, checks, timeout, lambda activity: progress(activity, None))
    )
    print(render(report, format))
    raise typer.Exit(int(report.verdict is Verdict.NOT_READY))
