"""Whether the triggers and functions that hold the limits are in place, and in force."""

from sqlalchemy import RowMapping

from quotum.admin.audit import release
from quotum.admin.audit.checks import MIGRATE, Concern, Flaws
from quotum.admin.audit.definitions import (
    definition_flaws,
    routine_flaws,
    trigger_flaws,
)
from quotum.admin.audit.model import P0, P1, P2, Flaw
from quotum.admin.audit.site import IN_PAGE, Site
from quotum.base.schema.installed import digest

_BARRIER = ("barrier", "refuse_usage_past_limit")
_CHECKED_ELSEWHERE = (*_BARRIER, "append_only", "refuse_event_change", "may_reach")

_RULES = """
    SELECT format('%I ON %s', rulename, CAST(ev_class AS regclass)) AS target
    FROM pg_rewrite JOIN pg_class ON pg_class.oid = ev_class
    WHERE relnamespace = to_regnamespace('quotum') AND rulename <> '_RETURN'
"""
# DISABLE TRIGGER ALL takes these too, and enabling Quotum's own leaves them off.
_UNCHECKED_KEYS = """
    SELECT relname, conname, array_agg(quote_ident(tgname) ORDER BY tgname) AS names
    FROM pg_trigger JOIN pg_class ON pg_class.oid = tgrelid
    JOIN pg_constraint ON pg_constraint.oid = tgconstraint
    WHERE relnamespace = to_regnamespace('quotum') AND tgisinternal AND tgenabled IN ('D', 'R')
    GROUP BY 1, 2 ORDER BY 1, 2
"""
_OBSERVED_TENANTS = f"""
    SELECT tenant_id, name, bool_and(entity <> '') AS is_for_entities
    FROM (
        SELECT DISTINCT tenant_id FROM quotum.overrides WHERE {IN_PAGE} AND kind = 'observe'
    ) AS observed, quotum.overrides_at(tenant_id, :now)
    WHERE kind = 'observe' AND value = 'true' GROUP BY tenant_id, name
"""


@Concern(
    id="enforcement.barrier",
    priority=P0,
    expects="The barrier on counters is on",
    problem="The barrier is off",
    location="The trigger `barrier` on `quotum.counters`",
    impact="SQL typed by hand can raise usage past a limit.",
    advice="Restore it as the owner, and find out who changed it.",
)
def barrier(site: Site) -> Flaws:
    return definition_flaws(site, _BARRIER, "quotum.is_guarding")


@Concern(
    id="enforcement.triggers",
    priority=P0,
    expects="Quotum's other triggers are on",
    problem="Triggers of Quotum's are missing, changed or off",
    location="`pg_trigger`, for the schema `quotum`",
    impact="Lowered limits may not take effect, rows may go uncounted, and webhooks unsent.",
    advice="Restore them as the owner, and find out who changed them.",
)
async def triggers(site: Site) -> Flaws:
    async for flaw in trigger_flaws(site, lambda name: name not in _CHECKED_ELSEWHERE):
        yield flaw
    for row in await site.shared_rows(_UNCHECKED_KEYS):
        enable = ", ".join(f"ENABLE TRIGGER {name}" for name in row["names"])
        yield Flaw(
            f"The constraint {row['conname']} is not checked on quotum.{row['relname']}.",
            f"ALTER TABLE quotum.{row['relname']} {enable}; -- As a superuser.",
        )
    (row,) = await site.shared_rows(
        "SELECT current_setting('session_replication_role'), quote_ident(current_user) AS role"
    )
    if row["current_setting"] == "replica":
        yield Flaw(
            "The runtime role's sessions skip triggers: session_replication_role is replica.",
            f"ALTER ROLE {row['role']} SET session_replication_role = origin;",
        )


@Concern(
    id="enforcement.functions",
    priority=P0,
    expects="The functions that decide are this release's",
    problem="Functions are missing, or are not this release's",
    location="`pg_proc`, for the schema `quotum`",
    impact="Every rule about rights and usage is in these functions, so none can be relied on.",
    advice="Audit with the release that last migrated the database. If this is it, restore them.",
)
async def functions(site: Site) -> Flaws:
    (scripts,) = await release.recorded(site, "scripts")
    if scripts["name"] != digest(site.scripts):
        yield Flaw("Another release of Quotum installed the functions.", MIGRATE)
    async for flaw in routine_flaws(site, lambda name: name not in _CHECKED_ELSEWHERE):
        yield flaw


@Concern(
    id="enforcement.additions",
    priority=P1,
    confidence="medium",
    expects="Nothing foreign acts on Quotum's tables",
    problem="Triggers, rules or privileged functions were added to Quotum's schema",
    location="The schema `quotum`",
    impact="They can change or swallow what Quotum writes, or lend the owner's rights to others.",
    advice="Read each one, and drop it unless you know it to be harmless.",
)
async def additions(site: Site) -> Flaws:
    ours, found = await release.wanted_and_found(site, "trigger")
    for identity, row in found.items():
        if identity not in ours:
            yield Flaw(f"The trigger {row['target']}.", f"DROP TRIGGER {row['target']};")
    for row in await site.shared_rows(_RULES):
        yield Flaw(f"The rule {row['target']}.", f"DROP RULE {row['target']};")
    ours, found = await release.wanted_and_found(site, "routine")
    for identity, row in found.items():
        if row["runs_as_owner"] and identity not in ours:
            name = row["target"]
            yield Flaw(f"{name} runs with its owner's rights.", f"DROP ROUTINE {name};")


@Concern(
    id="enforcement.observe_mode",
    priority=P2,
    expects="No limit is merely observed",
    problem="Limits are in observe mode",
    location="`observe` in the catalog, and overrides of kind `OBSERVE`",
    impact="Use past these limits is allowed.",
    advice=(
        "Once a rollout is over, take `observe: true` out of the catalog and run"
        " `quotum catalog apply FILE`. Remove a tenant's override in the console."
    ),
)
async def observe_mode(site: Site) -> Flaws:
    def describe(row: RowMapping) -> Flaw:
        observed = repr(row["name"]) if row["name"] else "every dimension"
        observed += " for some entities" if row["is_for_entities"] else ""
        return Flaw(f"Tenant {row['tenant_id']!r} has an override that observes {observed}.")

    for row in await site.shared_rows("SELECT id FROM quotum.dimensions WHERE observe ORDER BY id"):
        yield Flaw(f"The dimension {row['id']!r} is observed.")
    async for flaw in site.by_tenant(_OBSERVED_TENANTS, describe):
        yield flaw


CHECKS = (barrier, triggers, functions, additions, observe_mode)
