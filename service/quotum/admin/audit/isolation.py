"""Whether one tenant's credential can reach another's rows."""

from quotum.admin.audit.checks import Concern, Flaws
from quotum.admin.audit.definitions import routine_flaws
from quotum.admin.audit.model import P0, Flaw
from quotum.admin.audit.site import Site

_PROBED_UP_TO = "(64,0)"

_CONFINED = """
    SELECT pg_class.oid, CAST(CAST(pg_class.oid AS regclass) AS text) AS relation, attname,
        relrowsecurity
    FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid
    WHERE relnamespace = to_regnamespace('quotum') AND relkind IN ('r', 'p')
        AND (attname = 'tenant_id' OR relname = 'tenants' AND attname = 'id')
    ORDER BY 2
"""
# Those that bind the runtime role.
_POLICIES = """
    SELECT CAST(CAST(polrelid AS regclass) AS text) AS relation, quote_ident(polname) AS name,
        pg_get_expr(polqual, polrelid) AS condition,
        polpermissive AND polcmd = '*' AND polwithcheck IS NULL AS is_plain
    FROM pg_policy JOIN pg_class ON pg_class.oid = polrelid
    WHERE relnamespace = to_regnamespace('quotum') AND EXISTS (
        SELECT FROM unnest(polroles) AS role
        WHERE CASE role WHEN 0 THEN true ELSE pg_has_role(role, 'MEMBER') END
    )
    ORDER BY 1, 2
"""


@Concern(
    id="isolation.policies",
    priority=P0,
    expects="Row security confines every table of tenants' rows",
    problem="Row security is off or changed",
    location="`pg_policy` for the schema `quotum`, and the function `quotum.may_reach`",
    impact="A key that is bound to one tenant may reach another's data, or be kept from its own.",
    advice="Restore it as the owner, and find out who changed it.",
)
async def policies(site: Site) -> Flaws:
    async for flaw in routine_flaws(site, "may_reach".__eq__):
        yield flaw
    found = await site.shared_rows(_POLICIES)
    for table in await site.shared_rows(_CONFINED):
        name, wanted = table["relation"], f"quotum.may_reach({table['attname']})"
        if not table["relrowsecurity"]:
            yield Flaw(
                f"Row security is off on {name}.", f"ALTER TABLE {name} ENABLE ROW LEVEL SECURITY;"
            )
        own = {each["name"]: each for each in found if each["relation"] == name}
        ours = own.pop("bound_tenant", None)
        if not (ours and ours["is_plain"] and ours["condition"] == wanted):
            yield Flaw(
                f"The policy bound_tenant on {name} {'was changed' if ours else 'is missing'}.",
                f"BEGIN; DROP POLICY IF EXISTS bound_tenant ON {name};"
                f" CREATE POLICY bound_tenant ON {name} USING ({wanted}); COMMIT;",
            )
        for added in own:
            yield Flaw(
                f"The policy {added} was added to {name}.", f"DROP POLICY {added} ON {name};"
            )


@Concern(
    id="isolation.leak",
    priority=P0,
    expects="A transaction bound to one tenant sees no other's rows",
    problem="A transaction bound to one tenant sees other tenants' rows",
    location="The role in `QUOTUM_DATABASE_URL`",
    impact="Only the servers' own checks keep one tenant's data from another.",
    advice="Mend `isolation.policies` and `enforcement.runtime_role`: one of them names the cause.",
)
async def leak(site: Site) -> Flaws:
    """Where nothing leaks, looking for a row reads a whole table. So it tries the first pages."""
    async with site.runtime.reading() as tx:
        tables = [row["relation"] for row in await tx.rows(_CONFINED)]
        await tx.execute("SELECT set_config('quotum.bound_tenant', 'no such tenant', true)")
        await tx.execute("SET LOCAL enable_seqscan = off")
        leaking = await tx.values(
            " UNION ALL ".join(
                f"SELECT {place} WHERE EXISTS (SELECT FROM {name} WHERE ctid < '{_PROBED_UP_TO}')"
                for place, name in enumerate(tables)
            )
        )
    for place in leaking:
        yield Flaw(f"Bound to a tenant that does not exist, it read rows of {tables[place]}.")


CHECKS = (policies, leak)
