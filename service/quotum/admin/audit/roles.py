"""Who can get around the barrier."""

from quotum.admin.audit import release
from quotum.admin.audit.checks import MIGRATE, Concern, Flaws
from quotum.admin.audit.model import P0, P2, Flaw
from quotum.admin.audit.site import Site
from quotum.base.db.connections import driver_connection
from quotum.base.db.powers import bypasses

# What PUBLIC has, and what the runtime role has itself or by a group. `bypasses` covers owners.
_TABLE_GRANTS = """
    SELECT relname, privilege_type, attname, grantee = 0 AS is_public,
        grantee IN (0, to_regrole(quote_ident(current_user))) AS is_reset_by_migrate,
        CAST(CAST(pg_class.oid AS regclass) AS text) AS relation,
        CASE grantee WHEN 0 THEN 'PUBLIC' ELSE CAST(CAST(grantee AS regrole) AS text) END AS holder
    FROM pg_class, LATERAL (
        SELECT '' AS attname, relacl AS acl
        UNION ALL SELECT quote_ident(attname), attacl FROM pg_attribute
        WHERE attrelid = pg_class.oid AND NOT attisdropped
    ) AS lists, aclexplode(acl)
    WHERE relnamespace = to_regnamespace('quotum') AND relkind IN ('r', 'p', 'v')
        AND grantee <> relowner
        AND CASE grantee WHEN 0 THEN true ELSE pg_has_role(grantee, 'MEMBER') END
    ORDER BY 1, 2, 3
"""
_OPEN_ROUTINES = """
    SELECT CAST(CAST(oid AS regprocedure) AS text) AS signature FROM pg_proc
    WHERE pronamespace = to_regnamespace('quotum') AND prosecdef
        AND has_function_privilege('public', oid, 'EXECUTE')
    ORDER BY 1
"""
# Every cluster has its first superuser, and every deployment its owner.
_OTHER_LOGINS = """
    SELECT rolname FROM pg_roles
    WHERE rolcanlogin AND oid <> 10 AND rolname <> current_user
        AND oid <> (SELECT nspowner FROM pg_namespace WHERE nspname = 'quotum')
        AND has_database_privilege(oid, current_database(), 'CONNECT')
    ORDER BY 1
"""


@Concern(
    id="enforcement.runtime_role",
    priority=P0,
    expects="The runtime role cannot bypass the barrier",
    problem="The runtime role can bypass the barrier",
    location="The role in `QUOTUM_DATABASE_URL`",
    impact="Whoever has a server's credentials can pass any limit and rewrite history.",
    advice=(
        "If it is the owner or an administrator, name a plain login role there instead and run"
        " `quotum migrate`. Otherwise take these powers away."
    ),
)
async def runtime_role(site: Site) -> Flaws:
    async with site.runtime.reading() as tx:
        role = await tx.value("SELECT current_user")
        found = await bypasses(await driver_connection(tx.connection), role)
    for each in found:
        yield Flaw(f"{each.power}.", each.fix)


@Concern(
    id="enforcement.privileges",
    priority=P0,
    expects="PUBLIC has no privilege, and the runtime role only those that `migrate` grants",
    problem="PUBLIC or the runtime role has privileges that `migrate` did not grant",
    location="The privileges on the tables and functions of the schema `quotum`",
    impact="Usage, credit and history can be read or written past the functions that check them.",
    advice="Revoke them as the owner.",
)
async def privileges(site: Site) -> Flaws:
    granted = {
        (row["name"], row["definition"], row["detail"])
        for row in await release.recorded(site, "privilege")
        if row["name"] != "installed"  # A role that can write the record could put that in it.
    }
    extras: dict[tuple[str, str, bool], list[str]] = {}
    for row in await site.shared_rows(_TABLE_GRANTS):
        table, kind, column = row["relname"], row["privilege_type"], row["attname"]
        is_expected = kind == "SELECT" or granted & {(table, kind, ""), (table, kind, column)}
        if row["is_public"] or not is_expected:
            key = row["holder"], row["relation"], row["is_reset_by_migrate"]
            extras.setdefault(key, []).append(f"{kind} ({column})" if column else kind)
    for (holder, relation, is_reset), kinds in extras.items():
        what = f"{', '.join(kinds)} ON {relation}"
        yield Flaw(
            f"{holder} has {what}.", MIGRATE if is_reset else f"REVOKE {what} FROM {holder};"
        )
    for row in await site.shared_rows(_OPEN_ROUTINES):
        yield Flaw(
            f"PUBLIC can run {row['signature']} with its owner's rights.",
            f"REVOKE ALL ON ROUTINE {row['signature']} FROM PUBLIC;",
        )


@Concern(
    id="enforcement.other_roles",
    priority=P2,
    confidence="medium",
    expects="No login but the owner and the first superuser can bypass the barrier",
    problem="Other logins can bypass the barrier",
    location="`pg_roles`",
    impact="Each is one more credential with which usage can be changed unseen.",
    advice="Keep those that administrators and migrations need. Take the powers from the rest.",
)
async def other_roles(site: Site) -> Flaws:
    async with site.runtime.reading() as tx:
        connection = await driver_connection(tx.connection)
        found = [await bypasses(connection, role) for role in await tx.values(_OTHER_LOGINS)]
    for powers in filter(None, found):
        yield Flaw("; ".join(each.power for each in powers) + ".")


CHECKS = (runtime_role, privileges, other_roles)
