"""The runtime role, which must have less power than the owner for the barrier to hold."""

from asyncpg import InsufficientPrivilegeError
from sqlalchemy import make_url

from quotum.base.db.connections import DriverConnection
from quotum.base.errors import Refused


async def ensure_runtime_role(owner: DriverConnection, database_url: str) -> str:
    """Create the role that the runtime URL names, if it is missing, and return its name."""
    url = make_url(database_url)
    if not url.username:
        raise Refused(
            "NO_RUNTIME_ROLE",
            "QUOTUM_DATABASE_URL names no user. Write postgresql://USER:PASSWORD@HOST/DATABASE.",
        )
    has_owners_power = await owner.fetchval(
        "SELECT rolbypassrls OR pg_has_role(oid, current_user, 'MEMBER')"
        " FROM pg_roles WHERE rolname = $1",
        url.username,
    )
    if has_owners_power:
        raise Refused(
            "RUNTIME_ROLE_TOO_STRONG",
            f"The role {url.username!r} in QUOTUM_DATABASE_URL could bypass Quotum's limits: it is"
            " the owner, a member of it, a superuser or exempt from row security. Name another"
            " role there; `quotum migrate` creates it if it is missing.",
        )
    if has_owners_power is None:
        await _create(owner, url.username, url.password)
    return url.username


async def _create(owner: DriverConnection, name: str, password: str | None) -> None:
    statement = await owner.fetchval(
        "SELECT format('CREATE ROLE %I LOGIN PASSWORD %L', $1::text, $2::text)", name, password
    )
    try:
        await owner.execute(statement)
    except InsufficientPrivilegeError:
        raise Refused(
            "NO_RUNTIME_ROLE",
            f"The role {name!r} in QUOTUM_DATABASE_URL does not exist, and the owner may not create"
            " it. Give the owner CREATEROLE, or have an administrator create it as a plain LOGIN"
            " role, then run `quotum migrate` again.",
        ) from None
