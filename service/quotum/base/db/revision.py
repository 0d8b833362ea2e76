"""Decides whether this release may work on a database, from what the last migration recorded."""

import asyncio
from contextlib import closing, suppress
from dataclasses import dataclass

from asyncpg import PostgresError

from quotum.base.db.connections import CONNECT_TIMEOUT_SECONDS
from quotum.base.db.link import Link
from quotum.base.errors import Refused

# The newest Alembic revision. A release that changes only functions adds an empty one.
SCHEMA_REVISION = "0002"
# The oldest revision whose code still works on this one's tables and functions.
OLDEST_SERVED_REVISION = "0002"

CHECK_EVERY_SECONDS = 1

# Every release asks these two of every later one's database, so their answers must never change.
HAS_SCHEMA = """
    SELECT to_regclass('quotum.deployment') IS NOT NULL FROM pg_namespace
    WHERE nspname = 'quotum' AND has_schema_privilege(oid, 'USAGE')
"""
READ_REVISIONS = """
    SELECT ARRAY[version_num::text, routines_revision, oldest_served_revision]
    FROM quotum.alembic_version, quotum.deployment
"""


@dataclass(frozen=True, slots=True)
class Revisions:
    """Four digits each, so that they compare as text."""

    tables: str
    routines: str
    oldest_served: str

    @property
    def are_later(self) -> bool:
        return max(self.tables, self.routines) > SCHEMA_REVISION

    def require_serving(self) -> None:
        if not self.are_later:
            if min(self.tables, self.routines) < SCHEMA_REVISION:
                raise Refused(
                    "SCHEMA_TOO_OLD",
                    f"The database's schema is too old: this release of Quotum needs revision"
                    f" {SCHEMA_REVISION}, and it has {min(self.tables, self.routines)}. Run"
                    " `quotum migrate`.",
                )
        # What is served was recorded with the routines, and says nothing of other tables.
        elif self.tables != self.routines or self.oldest_served > SCHEMA_REVISION:
            raise Refused(
                "SCHEMA_TOO_NEW",
                "The database's schema is too new: a later release of Quotum has migrated it to"
                f" revision {max(self.tables, self.routines)}, which does not serve this release"
                f" (revision {SCHEMA_REVISION}). Upgrade Quotum, or restore a backup from before.",
            )


async def require_schema(url: str) -> None:
    with closing(Link(url, CONNECT_TIMEOUT_SECONDS, may_be_read_only=True)) as link:
        try:
            revisions = await _read(link)
        except PostgresError as error:
            raise Refused(
                "SCHEMA_UNREADABLE",
                f"This role cannot read the schema's revision: {error}. Run `quotum migrate`.",
            ) from None
    if revisions is None:
        raise Refused(
            "SCHEMA_TOO_OLD",
            "The database is not set up for Quotum and this role. Run `quotum migrate`.",
        )
    revisions.require_serving()


async def wait_while_served(url: str, stop: asyncio.Event) -> None:
    """Returns when `stop` is set. Raises if, before that, the schema stops serving this release."""
    with closing(Link(url, CONNECT_TIMEOUT_SECONDS)) as link:
        checking = asyncio.create_task(_keep_checking(link))
        stopping = asyncio.create_task(stop.wait())
        try:
            await asyncio.wait([checking, stopping], return_when=asyncio.FIRST_COMPLETED)
            if checking.done():
                checking.result()
        finally:
            checking.cancel()
            stopping.cancel()


async def _keep_checking(link: Link) -> None:
    while True:
        await asyncio.sleep(CHECK_EVERY_SECONDS)
        # A database that is away, or being restored, is no reason to stop.
        revisions = None
        with suppress(Exception):
            revisions = await _read(link)
        if revisions:
            revisions.require_serving()


async def _read(link: Link) -> Revisions | None:
    row = await link.value(HAS_SCHEMA) and await link.value(READ_REVISIONS)
    return Revisions(*row) if row else None
