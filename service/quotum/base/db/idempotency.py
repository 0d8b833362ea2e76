"""Gives a repeated call one effect. Decisions keep their own keys, in SQL."""

import hashlib

from quotum.base import fields
from quotum.base.db.transactions import Transaction
from quotum.base.errors import Conflict


def fingerprint(request: object) -> bytes:
    """Stored, so the `repr` of a request must be the same in every release: use plain tuples."""
    return hashlib.blake2b(ascii(request).encode(), digest_size=16).digest()


def key_reused() -> Conflict:
    return Conflict(
        "IDEMPOTENCY_KEY_REUSED",
        "This idempotency_key was already used for a different request. Use a new key.",
    )


async def earlier_result(
    tx: Transaction, operation: str, key: str, request: object, new_id: str, tenant_id: str = ""
) -> str | None:
    """The id that an earlier call with this key made. If none did, the key now means `new_id`."""
    if not key:
        return None
    claimed = await tx.value(
        """
        INSERT INTO quotum.idempotent_calls
        VALUES (:tenant_id, :operation, :key, :fingerprint, :new_id, :now)
        ON CONFLICT DO NOTHING RETURNING true
        """,
        **_call(tenant_id, operation, key),
        fingerprint=fingerprint(request),
        new_id=new_id,
        now=tx.now,
    )
    return None if claimed else await recall(tx, operation, key, request, tenant_id)


async def recall(
    tx: Transaction, operation: str, key: str, request: object, tenant_id: str = ""
) -> str | None:
    """The id that an earlier call with this key made, without claiming the key."""
    if not key:
        return None
    row = await tx.row(
        """
        SELECT resource_id, fingerprint FROM quotum.idempotent_calls
        WHERE (tenant_id, operation, idempotency_key) = (:tenant_id, :operation, :key)
        """,
        **_call(tenant_id, operation, key),
    )
    if row is not None and row["fingerprint"] != fingerprint(request):
        raise key_reused()
    return None if row is None else str(row["resource_id"])


async def results(tx: Transaction, operation: str, tenant_id: str) -> dict[str, str]:
    """The id that each of the tenant's keys made."""
    rows = await tx.rows(
        "SELECT idempotency_key, resource_id FROM quotum.idempotent_calls"
        " WHERE (tenant_id, operation) = (:tenant_id, :operation)",
        tenant_id=tenant_id,
        operation=operation,
    )
    return {row["idempotency_key"]: row["resource_id"] for row in rows}


def _call(tenant_id: str, operation: str, key: str) -> dict[str, str]:
    fields.identifier("idempotency_key", key, fields.MAX_KEY_LENGTH)
    return {"tenant_id": tenant_id, "operation": operation, "key": key}
