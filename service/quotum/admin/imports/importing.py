"""Imports a CSV file: reads it, checks all of it, and then writes it batch by batch."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy.exc import DBAPIError

from quotum.admin.imports.cells import Spelling
from quotum.admin.imports.entries import Entry, read_entries
from quotum.admin.imports.planning import plan_work
from quotum.admin.imports.problems import Problems
from quotum.admin.imports.records import ACTOR, load_owners_of, load_vocabulary
from quotum.admin.imports.sheet import Sheet
from quotum.admin.imports.stripe_export import CUSTOMER, is_export, read_export
from quotum.admin.imports.summary import Summary
from quotum.admin.imports.writing import write_work
from quotum.base.caller import Caller
from quotum.base.db.failures import sqlstate
from quotum.base.db.transactions import Database
from quotum.base.errors import QuotumError, Unavailable
from quotum.billing.gateways.plans import PriceList
from quotum.plans.subscriptions.model import Gateway

# Tenants, subscriptions and usage counts. Few enough that decisions can wait for their gates.
RECORDS_PER_TRANSACTION = 500

_ATTEMPTS = 5
_UNIQUE_VIOLATION = "23505"

Progress = Callable[[str, int], AbstractContextManager[Callable[[int], None]]]


async def import_file(
    database: Database,
    path: Path,
    spelling: Spelling,
    progress: Progress,
    *,
    production: bool,
    dry_run: bool = False,
) -> Summary:
    run = _Run(database, Caller(ACTOR), Problems(str(path)), production)
    try:
        left_out, summary = Summary(), Summary()
        entries = await run.read(path, spelling, progress, left_out)
        summary.add(left_out)
        with progress("Checking tenants", len(entries)) as advance:
            for batch in _batches(entries):
                summary.add(await run.check(batch))
                advance(len(batch))
        run.problems.raise_any()
    except QuotumError as error:
        error.add_note("Nothing was imported.")
        raise
    if dry_run:
        return summary

    summary, done = left_out, 0
    try:
        with progress("Importing tenants", len(entries)) as advance:
            for batch in _batches(entries):
                summary.add(await run.write(batch))
                advance(len(batch))
                done += len(batch)
    except QuotumError as error:
        error.add_note(f"Stopped after {done} of {len(entries)} tenants. Run it again to go on.")
        raise
    return summary


@dataclass(frozen=True, slots=True)
class _Run:
    database: Database
    caller: Caller
    problems: Problems
    production: bool

    async def read(
        self, path: Path, spelling: Spelling, progress: Progress, left_out: Summary
    ) -> list[Entry]:
        sheet = Sheet(path, spelling.encoding, self.problems)
        async with self.database.reading(self.caller) as tx:
            vocabulary = await load_vocabulary(tx)
        with progress("Reading rows", sheet.line_count) as advance:
            if not is_export(sheet.header):
                return read_entries(sheet, vocabulary, spelling, self.problems, advance)
            export = read_export(sheet, vocabulary, spelling, self.problems, advance)
        async with self.database.reading(self.caller) as tx:
            price_list = await PriceList.load(tx, self.production)
            owners = await load_owners_of(tx, Gateway.STRIPE, CUSTOMER, list(export.customer_ids))
        return export.entries(price_list, owners, tx.now, left_out)

    async def check(self, batch: Sequence[Entry]) -> Summary:
        async with self.database.reading(self.caller) as tx:
            await tx.keep_to_indexes()
            return (await plan_work(tx, batch, self.problems, self.production)).summary

    async def write(self, batch: Sequence[Entry]) -> Summary:
        """A tenant yet to be made has no gate. If another writer makes it first, plan again."""
        for _ in range(_ATTEMPTS):
            try:
                async with self.database.writing(self.caller) as ungated:
                    await ungated.keep_to_indexes()
                    tx = await ungated.with_gates([entry.tenant_id for entry in batch])
                    work = await plan_work(tx, batch, self.problems, self.production)
                    self.problems.raise_any()
                    if work.existing == tx.gated:
                        await write_work(tx, work)
                        return work.summary
            except DBAPIError as error:
                if sqlstate(error) != _UNIQUE_VIOLATION:
                    raise
        raise Unavailable("IMPORT_OVERTAKEN", "Something else keeps making the same tenants.")


def _batches(entries: Sequence[Entry]) -> Iterator[list[Entry]]:
    """A tenant is never split, so it arrives whole or not at all."""
    batch, size = [], 0
    for entry in entries:
        batch.append(entry)
        size += 1 + len(entry.holdings) + len(entry.usage)
        if size >= RECORDS_PER_TRANSACTION:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
