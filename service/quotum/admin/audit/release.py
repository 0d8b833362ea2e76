"""What `migrate` recorded that it installed, and what the database holds now."""

from collections.abc import Sequence

from sqlalchemy import RowMapping

from quotum.admin.audit.model import CannotRun
from quotum.admin.audit.site import Site
from quotum.base.schema.installed import DEFINITIONS, PIN_PRINTING

Objects = dict[tuple[str, str], RowMapping]
"""By name and detail."""


async def recorded(site: Site, kind: str) -> Sequence[RowMapping]:
    rows = await site.shared_rows("SELECT * FROM quotum.installed ORDER BY name, detail")
    if not any(row["kind"] == "scripts" for row in rows):
        raise CannotRun("The record in quotum.installed was deleted. Run `quotum migrate`.")
    return [row for row in rows if row["kind"] == kind]


async def wanted_and_found(site: Site, kind: str) -> tuple[Objects, Objects]:
    async with site.runtime.reading() as tx:
        await tx.execute(PIN_PRINTING)
        found = await tx.rows(
            f"SELECT * FROM ({DEFINITIONS}) AS found WHERE kind = :kind ORDER BY name, detail",
            kind=kind,
        )
    return _by_identity(await recorded(site, kind)), _by_identity(found)


def _by_identity(rows: Sequence[RowMapping]) -> Objects:
    return {(row["name"], row["detail"]): row for row in rows}
