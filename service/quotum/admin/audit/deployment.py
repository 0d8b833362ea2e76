"""Whether this release can work at all with these settings and this database."""

from quotum.admin.audit import release
from quotum.admin.audit.checks import MIGRATE, Concern, Flaws
from quotum.admin.audit.model import P0, Flaw
from quotum.admin.audit.site import Site

_TABLES = """
    SELECT relname, has_table_privilege(oid, 'SELECT') AS is_readable FROM pg_class
    WHERE relnamespace = to_regnamespace('quotum') AND relkind IN ('r', 'p')
"""


@Concern(
    id="deployment.usable",
    priority=P0,
    effort="medium",
    expects="The settings are valid, and the schema is whole and serves this release",
    problem="This release cannot work with these settings or this database",
    location="The `QUOTUM_*` settings, and the schema `quotum`",
    impact="Servers and workers do not start, or fail their calls.",
    advice="Do what the evidence asks. A table that was dropped must come from a backup.",
)
async def usable(site: Site) -> Flaws:
    """Faults that keep the audit itself from starting are reported under this check too."""
    is_readable = {row["relname"]: row["is_readable"] for row in await site.shared_rows(_TABLES)}
    tables = ["installed"]
    if is_readable.get("installed"):
        tables = [row["name"] for row in await release.recorded(site, "table")]
    for table in tables:
        if table not in is_readable:
            yield Flaw(f"The table quotum.{table} is missing.")
        elif not is_readable[table]:
            yield Flaw(f"The runtime role may not read quotum.{table}.", MIGRATE)


CHECKS = (usable,)
