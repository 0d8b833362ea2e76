"""The runtime role, which must have less power than the owner for the barrier to hold."""

from contextlib import suppress

import structlog
from asyncpg import InsufficientPrivilegeError

from quotum.base.database_urls import parse_url
from quotum.base.db.connections import DriverConnection, connect
from quotum.base.errors import Refused, Unavailable

_log = structlog.get_logger()


async def ensure_runtime_role(owner: DriverConnection, owner_url: str, runtime_url: str) -> str:
    """Create the role that the runtime URL names, if it is missing, and return its name."""
    url = parse_url(runtime_url)
    if not url.login:
        raise Refused(
            "NO_RUNTIME_ROLE",
            "QUOTUM_DATABASE_URL names no user. Write postgresql://USER:PASSWORD@HOST/DATABASE.",
        )
    role = await _role_behind_login(owner, owner_url, runtime_url)
    has_owners_power = await owner.fetchval(
        "SELECT rolbypassrls OR pg_has_role(oid, current_user, 'MEMBER')"
        " FROM pg_roles WHERE rolname = $1",
        role,
    )
    if has_owners_power:
        raise Refused(
            "RUNTIME_ROLE_TOO_STRONG",
            f"The role {role!r} in QUOTUM_DATABASE_URL could bypass Quotum's limits: it is"
            " the owner, a member of it, a superuser or exempt from row security. Name another"
            " role there; `quotum migrate` creates it if it is missing.",
        )
    if has_owners_power is None:
        await _create(owner, role, url.password)
    return role


async def _role_behind_login(owner: DriverConnection, owner_url: str, runtime_url: str) -> str:
    """Some poolers take ROLE.PROJECT as the login, but a role's own name may have a dot too."""
    owners, runtime = parse_url(owner_url), parse_url(runtime_url)
    role, _, project = runtime.login.rpartition(".")
    if not role:
        return runtime.login
    if owners.login == f"{await owner.fetchval('SELECT session_user')}.{project}":
        return role
    if await owner.fetchval(
        "SELECT true FROM pg_roles WHERE rolname IN ($1, $2)", role, runtime.login
    ):
        with suppress(Unavailable):
            connection = await connect(runtime_url)
            try:
                return str(await connection.fetchval("SELECT session_user"))
            finally:
                connection.terminate()
    if runtime.hosts == owners.hosts:
        return runtime.login
    _log.warning(
        "took the login for a pooler's ROLE.PROJECT. If the dot is part of the role's name, create"
        " that role and migrate again",
        role=role,
    )
    return role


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
