"""Makes, lists and revokes API keys."""

import hashlib
import re
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from quotum.accounts.events import log
from quotum.accounts.events.model import Event, EventType
from quotum.accounts.keys.scopes import BINDABLE, parse_scopes
from quotum.accounts.tenants.store import get_tenant
from quotum.base import fields
from quotum.base.caller import Caller
from quotum.base.db.idempotency import earlier_result
from quotum.base.db.pages import Cursor, Page
from quotum.base.db.transactions import Database, Transaction
from quotum.base.errors import Invalid, NotFound
from quotum.base.ids import new_id

SECRET_FORMAT = re.compile(r"qk_[0-9a-f]{64}")

_COLUMNS = "id, name, scopes, coalesce(tenant_id, '') AS tenant_id, created_at, revoked_at"


@dataclass(frozen=True, slots=True)
class ApiKey:
    id: str
    name: str
    scopes: Sequence[str]
    tenant_id: str
    created_at: datetime
    revoked_at: datetime | None


@dataclass(frozen=True, slots=True)
class NewKey:
    id: str
    secret: str = field(repr=False)
    """Empty when an idempotency key is replayed, since it was never stored."""


def _digest(secret: str) -> bytes:
    # A secret of 256 random bits cannot be guessed, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode()).digest()


async def create_key(
    tx: Transaction,
    scope_names: Iterable[str],
    tenant_id: str = "",
    name: str = "",
    idempotency_key: str = "",
) -> NewKey:
    scopes = [scope.value for scope in parse_scopes(scope_names)]
    fields.line("name", name)
    if tenant_id:
        if not set(scopes) <= set(BINDABLE):
            raise Invalid(
                "SCOPE_NOT_BINDABLE",
                f"A key bound to a tenant can only have these scopes: {', '.join(BINDABLE)}.",
            )
        await get_tenant(tx, tenant_id)
    key = NewKey(new_id("key"), f"qk_{secrets.token_hex(32)}")
    request = (scopes, tenant_id, name)
    if earlier := await earlier_result(
        tx, "create_key", idempotency_key, request, key.id, tenant_id
    ):
        return NewKey(earlier, "")
    await tx.execute(
        """
        INSERT INTO quotum.api_keys
        VALUES (:id, :digest, :name, :scopes, nullif(:tenant_id, ''), :now)
        """,
        id=key.id,
        digest=_digest(key.secret),
        name=name,
        scopes=scopes,
        tenant_id=tenant_id,
        now=tx.now,
    )
    data = {"key_id": key.id, "scopes": scopes}
    await log.append(tx, Event(EventType.API_KEY_CREATED, tenant_id, data=data))
    return key


async def find_live_key(tx: Transaction, secret: str) -> ApiKey | None:
    row = await tx.row(
        f"SELECT {_COLUMNS} FROM quotum.api_keys"
        " WHERE secret_sha256 = :digest AND revoked_at IS NULL",
        digest=_digest(secret),
    )
    return None if row is None else ApiKey(**row)


async def get_key(tx: Transaction, key_id: str) -> ApiKey:
    row = await tx.row(
        f"SELECT {_COLUMNS} FROM quotum.api_keys WHERE id = :id",
        id=fields.identifier("key_id", key_id),
    )
    if row is None:
        # Not quoted, in case the caller sent the secret by mistake.
        raise NotFound("API_KEY_NOT_FOUND", "No API key has that id. Ids begin with key_.")
    return ApiKey(**row)


async def list_keys(
    tx: Transaction, tenant_id: str, page_size: int, page_token: str
) -> Page[ApiKey]:
    cursor = Cursor(page_size, page_token, "")
    rows = await tx.rows(
        f"""
        SELECT {_COLUMNS} FROM quotum.api_keys
        WHERE id > :after {"AND tenant_id = :tenant_id" if tenant_id else ""}
        ORDER BY id LIMIT :limit
        """,
        tenant_id=tenant_id,
        after=cursor.after,
        limit=cursor.limit,
    )
    return cursor.page([ApiKey(**row) for row in rows], lambda key: key.id)


async def revoke_key(database: Database, caller: Caller, key_id: str) -> ApiKey:
    async with database.reading(caller) as tx:
        tenant_id = (await get_key(tx, key_id)).tenant_id
    async with database.writing(caller, [tenant_id]) as tx:
        revoked = await tx.execute(
            "UPDATE quotum.api_keys SET revoked_at = :now WHERE id = :id AND revoked_at IS NULL",
            id=key_id,
            now=tx.now,
        )
        if revoked.rowcount:
            data = {"key_id": key_id}
            await log.append(tx, Event(EventType.API_KEY_REVOKED, tenant_id, data=data))
        return await get_key(tx, key_id)
