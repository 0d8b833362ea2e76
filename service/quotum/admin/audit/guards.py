"""Whether the guards on the application's tables are on, and have counted right."""

import re
import shlex

from sqlalchemy import RowMapping

from quotum.admin.audit.checks import Concern, Flaws
from quotum.admin.audit.model import P0, P1, Flaw, NotApplicable
from quotum.admin.audit.site import Site
from quotum.base.db.connections import driver_connection
from quotum.limits.guards import managing
from quotum.limits.guards.managing import Binding, Guard

# What `guard verify` takes on trust: that a trigger which is on is still the one installed.
_DEFINITIONS = """
    SELECT CAST(relation AS text), dimension, CAST(member AS text), wanted.name,
        format('CREATE TRIGGER %s %s', wanted.name, definition) AS wanted,
        pg_get_triggerdef(pg_trigger.oid) AS found
    FROM quotum.guards, quotum.guard_triggers(guards) AS wanted
    JOIN pg_trigger ON (tgrelid, tgname) = (member, wanted.name)
"""
_BARE_PARTITIONS = """
    SELECT CAST(relation AS text), dimension, CAST(member AS text), step
    FROM quotum.guards, unnest(quotum.family_of(relation)) AS member,
        unnest(ARRAY['partition', 'merge']) AS step
    WHERE (SELECT relkind FROM pg_class WHERE oid = relation) = 'p' AND NOT EXISTS (
        SELECT FROM pg_trigger
        WHERE (tgrelid, tgname) = (member, format('quotum_guard_%s_%s', id, step))
            AND tgenabled IN ('O', 'A')
    )
"""
_LOST_COLUMNS = """
    SELECT CAST(relation AS text), dimension, wanted
    FROM quotum.guards, unnest(
        ARRAY[tenant_column, amount_column]
            || ARRAY(SELECT value FROM jsonb_each_text(entity_columns))
    ) AS wanted
    WHERE wanted IS NOT NULL
        AND NOT EXISTS (SELECT FROM pg_attribute WHERE (attrelid, attname) = (relation, wanted))
"""
_CHANGED_SUMS = """
    SELECT CAST(relation AS text), dimension FROM quotum.guards
    WHERE quotum.summing_body(guards) IS DISTINCT FROM (
        SELECT prosrc FROM pg_proc
        WHERE oid = to_regprocedure(format('quotum.sum_for_guard_%s()', id))
    ) AND quotum.family_of(relation) <> '{}'
"""
_MISMARKED = """
    SELECT id, is_guarded, quote_literal(id) AS literal FROM quotum.dimensions
    WHERE is_guarded <> (id IN (SELECT dimension FROM quotum.guards))
"""


@Concern(
    id="enforcement.guards",
    priority=P0,
    expects="Every guard is on",
    problem="Guards are off",
    location="The tables that `quotum guard list` names",
    impact="Rows can be written past a limit, and go uncounted.",
    advice="Install each again, which also counts its rows anew, or remove it.",
)
async def guards(site: Site) -> Flaws:
    mismarked = await site.shared_rows(_MISMARKED)
    for row in mismarked:
        state = (
            "has no guard, but is marked" if row["is_guarded"] else "has a guard, but is not marked"
        )
        yield Flaw(
            f"The dimension {row['id']!r} {state} as guarded.",
            f"UPDATE quotum.dimensions SET is_guarded = {str(not row['is_guarded']).lower()}"
            f" WHERE id = {row['literal']};",
        )
    installed = await _installed(site)
    troubles = {(each.table, each.dimension): trouble for each, trouble in installed}

    def note(row: RowMapping, trouble: str) -> None:
        key = row["relation"], row["dimension"]
        troubles[key] = troubles.get(key) or trouble

    for row in await site.shared_rows(_LOST_COLUMNS):
        note(row, f"its column {row['wanted']} was renamed or dropped")
    for row in await site.shared_rows(_DEFINITIONS):
        if _words(row["found"]) != _words(row["wanted"]):
            note(row, f"the trigger {row['name']} on {row['member']} was changed")
    for row in await site.shared_rows(_BARE_PARTITIONS):
        note(row, f"a trigger on {row['member']} is missing or disabled")
    for row in await site.shared_rows(_CHANGED_SUMS):
        note(row, "the function that sums its rows was changed")
    for each, _ in installed:
        if trouble := troubles[each.table, each.dimension]:
            yield Flaw(
                f"The guard on {each.table} for {each.dimension} is off: {trouble}.",
                _mending(each, trouble),
            )


@Concern(
    id="enforcement.guarded_rows",
    priority=P1,
    expects="Guarded counters equal the rows",
    problem="Counters differ from the guarded rows",
    location="`quotum.counters`, and the tables that `quotum guard list` names",
    impact="Tenants can hold more rows than they pay for, or are refused rows that they may have.",
    advice="Count the rows anew. If `enforcement.counters` fails too, mend that first.",
    verify="quotum guard verify",
)
async def guarded_rows(site: Site) -> Flaws:
    for dimension in dict.fromkeys(each.dimension for each, _ in await _installed(site)):
        async with site.data.reading() as tx:
            found = await managing.differences(await driver_connection(tx.connection), dimension)
        for each in found:
            yield Flaw(
                f"Tenant {each.counter}, {dimension}: the counter is {each.used}, and the rows"
                f" make {each.in_rows}.",
                "quotum guard verify --repair",
            )
        site.advance(1)


async def _installed(site: Site) -> list[Guard]:
    async with site.runtime.reading() as tx:
        if not await tx.value("SELECT EXISTS (TABLE quotum.guards)"):
            raise NotApplicable("No guard is installed.")
        return await managing.list_guards(await driver_connection(tx.connection))


def _words(definition: str) -> list[str]:
    """Postgres prints a trigger's events in an order of its own."""
    return sorted(re.findall(r"\w+", definition))


def _mending(binding: Binding, trouble: str) -> str:
    verb = "remove" if trouble == "its table is gone" else "install"
    options: dict[str, str | None] = {"--table": binding.table, "--dimension": binding.dimension}
    if verb == "install":
        options["--tenant-column"] = binding.tenant_column
        options |= {"--where": binding.condition, "--amount-column": binding.amount_column}
    given = [word for name, value in options.items() if value for word in (name, value)]
    if verb == "install":
        given += [word for each in binding.entity_options() for word in ("--entity-column", each)]
    return shlex.join(["quotum", "guard", verb, *given])


CHECKS = (guards, guarded_rows)
