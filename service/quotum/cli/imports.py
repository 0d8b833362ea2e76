"""`quotum import`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from quotum.admin.imports.cells import Spelling
from quotum.admin.imports.dates import DateOrder
from quotum.admin.imports.importing import import_file
from quotum.admin.imports.stripe_account import AccountImport, AccountSummary
from quotum.admin.imports.summary import MAX_NOTES, Fate, Kind, Summary
from quotum.base.db.transactions import Database
from quotum.base.errors import Invalid
from quotum.base.settings import Settings, load_settings, revealed
from quotum.billing.gateways.stripe.api import StripeApi
from quotum.cli.progress import progress
from quotum.cli.running import with_database


def import_(
    file: Annotated[
        Path | None, typer.Argument(help="A CSV file with a tenant_id column, or Stripe's export.")
    ] = None,
    from_stripe: Annotated[
        bool, typer.Option("--from-stripe", help="Read the account of QUOTUM_STRIPE_API_KEY.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Check and count, but write nothing.")
    ] = False,
    date_order: Annotated[
        DateOrder | None,
        typer.Option(case_sensitive=False, help="How to read a date such as 01/02/2027."),
    ] = None,
    thousands_separator: Annotated[
        Literal[".", ","] | None, typer.Option(help="How to read a number such as 1.000.")
    ] = None,
    encoding: Annotated[str, typer.Option(help="The file's encoding, such as cp1252.")] = "utf-8",
) -> None:
    """Bring in tenants, subscriptions, memberships and usage. It is safe to run again."""
    if from_stripe == (file is not None):
        raise typer.BadParameter("Name a file, or give --from-stripe.")
    settings = load_settings()
    if file is None:
        _show_account(with_database(lambda database, _: _account(database, settings, dry_run)))
    else:
        spelling = Spelling(encoding, date_order, thousands_separator)
        production = settings.is_production
        summary = with_database(
            lambda database, _: import_file(
                database, file, spelling, progress, production=production, dry_run=dry_run
            )
        )
        _show(summary)
    print("This was a dry run: nothing was written." if dry_run else "Imported.")


async def _account(database: Database, settings: Settings, dry_run: bool) -> AccountSummary:
    if not (key := revealed(settings.stripe_api_key)):
        raise Invalid(
            "MISSING_SETTING", "Set QUOTUM_STRIPE_API_KEY to a key that reads subscriptions."
        )
    api = StripeApi(key, settings.stripe_api_base, settings.is_production)
    try:
        with progress("Importing subscriptions", None) as advance:
            return await AccountImport(database, settings.is_production, dry_run).run(api, advance)
    finally:
        await api.close()


def _show_account(summary: AccountSummary) -> None:
    print(f"Tenants: {len(summary.tenants_made)} made")
    print(
        f"Subscriptions: {summary.made} made, {summary.changed} changed,"
        f" {summary.unchanged} left alone, {summary.skipped.total()} skipped"
    )
    for cause, count in summary.skipped.most_common(MAX_NOTES):
        print(f"  {count} skipped: {cause}")


def _show(summary: Summary) -> None:
    for kind in Kind:
        fates = [fate for fate in Fate if fate is not Fate.CHANGED or kind is Kind.TENANTS]
        print(f"{kind}: {', '.join(f'{summary.counts[kind, fate]} {fate}' for fate in fates)}")
    if summary.notes:
        print("Left alone, though the file differs:", *summary.notes, sep="\n  ")
    if unlisted := summary.differences - len(summary.notes):
        print(f"  and {unlisted} more")
